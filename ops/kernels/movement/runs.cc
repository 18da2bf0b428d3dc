#include "ops/kernels/movement/runs.h"

#include <utility>

namespace weebill::ops {
namespace {

constexpr uint64_t kEveryByte = 0x0101010101010101;

template <typename T>
uint64_t Repeat(const void* element) {
  T value;
  std::memcpy(&value, element, sizeof(T));
  return value * (~uint64_t{0} / static_cast<T>(~T{0}));
}

}  // namespace

void CopyRuns(const std::byte* from, std::byte* to, int64_t run_bytes,
              CopyAxis inner, CopyAxis outer) {
  if (run_bytes == 0) return;
  // A loop of a few turns costs more to enter than to run.
  if (inner.extent < 8 && outer.extent > inner.extent) std::swap(inner, outer);
  WithRunCopier(run_bytes, [&](auto copy) {
    for (int64_t i = 0; i < outer.extent; ++i) {
      const std::byte* from_row = from + i * outer.from_stride;
      std::byte* to_row = to + i * outer.to_stride;
      for (int64_t j = 0; j < inner.extent; ++j) {
        copy(from_row + j * inner.from_stride, to_row + j * inner.to_stride,
             run_bytes);
      }
    }
  });
}

Filler::Filler(const void* element, int64_t element_bytes)
    : pattern_(element_bytes == 1   ? Repeat<uint8_t>(element)
               : element_bytes == 2 ? Repeat<uint16_t>(element)
               : element_bytes == 4 ? Repeat<uint32_t>(element)
                                    : Repeat<uint64_t>(element)) {}

void Filler::Fill(std::byte* to, int64_t bytes) const {
  if (bytes == 0) return;
  const uint8_t first = pattern_ & 0xff;
  if (bytes > kShortRunBytes && pattern_ == first * kEveryByte) {
    std::memset(to, first, bytes);
    return;
  }
  const uint64_t block[4] = {pattern_, pattern_, pattern_, pattern_};
  if (bytes < 32) {
    WithRunCopier(bytes, [&](auto copy) {
      copy(reinterpret_cast<const std::byte*>(block), to, bytes);
    });
    return;
  }
  const int64_t last = bytes - 32;
  for (int64_t i = 0; i < last; i += 32) std::memcpy(to + i, block, 32);
  std::memcpy(to + last, block, 32);
}

}  // namespace weebill::ops
