#include "formats/flatbuffer.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "graph/status.h"

namespace weebill::formats {
namespace {

constexpr uint64_t kBaseBudget = uint64_t{1} << 22;
constexpr uint64_t kBudgetPerByte = 64;

}  // namespace

graph::Constant AlignFlatbuffer(const graph::Constant& bytes) {
  const size_t size =
      std::min<size_t>(bytes.bytes, FLATBUFFERS_MAX_BUFFER_SIZE - 1);
  if (reinterpret_cast<uintptr_t>(bytes.data.get()) % alignof(uint64_t) == 0) {
    return {bytes.data, size};
  }
  std::vector<uint64_t> words(size / sizeof(uint64_t) + 1);
  std::memcpy(words.data(), bytes.data.get(), size);
  return {graph::Constant::From(std::move(words)).data, size};
}

PartBudget::PartBudget(size_t file_bytes)
    : file_bytes_(file_bytes),
      left_(kBaseBudget + kBudgetPerByte * file_bytes) {}

absl::Status PartBudget::Charge(size_t bytes) {
  if (bytes > left_) {
    left_ = 0;  // A caller may put this error aside, and read on.
    return graph::TooLarge(
        "the model repeats its parts too often for a file of ", file_bytes_,
        " bytes");
  }
  left_ -= bytes;
  return absl::OkStatus();
}

}  // namespace weebill::formats
