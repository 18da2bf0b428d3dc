#include "ops/kernels/elementwise/unary.h"

#include "ops/kernels/simd_table.h"

namespace weebill::ops {

ByteTable ByteTable::Of(const std::array<uint8_t, kSize>& entries) {
  ByteTable table = {.flips_sign = true};
  for (int i = 0; i < kSize; ++i) {
    table.entries[i] = entries[i];
    table.differences[i] = entries[i] ^ (i % 128 < 16 ? 0 : entries[i - 16]);
    if (entries[i] != (i ^ 0x80)) table.flips_sign = false;
  }
  return table;
}

WEEBILL_DEFINE_SIMD_TABLE(UnaryKernels, UnaryKernelTable, kUnaryKernels)

}  // namespace weebill::ops
