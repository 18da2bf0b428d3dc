#ifndef WEEBILL_FORMATS_NATIVE_HEADER_H_
#define WEEBILL_FORMATS_NATIVE_HEADER_H_

#include <bit>
#include <cstddef>
#include <cstdint>

#include "schema/native/model_generated.h"

namespace weebill::formats::native {

namespace fb = schema::native;

// The version that this release writes, and the newest that it reads.
inline constexpr uint32_t kFormatVersion = 1;

// Of the end of the tables, and of each constant.
inline constexpr size_t kDataAlignment = 64;

// The start of a file. Its first two fields are those of any flatbuffer, and
// its first three are the same in all versions.
struct Header {
  uint32_t root_offset = 0;
  char identifier[4] = {'W', 'B', 'M', '1'};
  uint32_t version = kFormatVersion;
  uint32_t table_bytes = 0;  // With this header and the padding after them.
  uint64_t file_bytes = 0;
};

static_assert(sizeof(Header) == 24);
static_assert(std::endian::native == std::endian::little);

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_HEADER_H_
