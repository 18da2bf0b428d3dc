#include "formats/flatbuffer.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

namespace weebill::formats {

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

}  // namespace weebill::formats
