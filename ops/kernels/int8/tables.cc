#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/table_rows.h"

namespace weebill::ops {

std::span<const Int8GemmKernel> Int8GemmKernels() {
  static const Int8GemmKernel kTable[] = {
#if defined(__x86_64__)
      kInt8GemmAvx512Vnni,
      kInt8GemmAvx512,
      kInt8GemmAvx2,
#elif defined(__aarch64__)
      kInt8GemmNeonI8mm,
      kInt8GemmNeonDot,
      kInt8GemmNeonPairs,
      kInt8GemmNeon,
#endif
#ifndef WEEBILL_NEON_ONLY
      kInt8GemmPortable,
#endif
  };
  return kTable;
}

std::span<const Int8DepthwiseKernel> Int8DepthwiseKernels() {
  static const Int8DepthwiseKernel kTable[] = {
#if defined(__x86_64__)
      kInt8DepthwiseAvx512Vnni,
      kInt8DepthwiseAvx512,
      kInt8DepthwiseAvx2,
#elif defined(__aarch64__)
      kInt8DepthwiseNeonDot,
      kInt8DepthwiseNeon,
#endif
#ifndef WEEBILL_NEON_ONLY
      kInt8DepthwisePortable,
#endif
  };
  return kTable;
}

std::span<const Int4GemmKernel> Int4GemmKernels() {
  static const Int4GemmKernel kTable[] = {
#if defined(__x86_64__)
      kInt4GemmAvx2,
#elif defined(__aarch64__)
      kInt4GemmNeonDot,
      kInt4GemmNeon,
#endif
#ifndef WEEBILL_NEON_ONLY
      kInt4GemmPortable,
#endif
  };
  return kTable;
}

// The portable row's 128-bit vectors are NEON's.
std::span<const DynamicRangeKernel> DynamicRangeKernels() {
  static const DynamicRangeKernel kTable[] = {
#if defined(__x86_64__)
      kDynamicRangeAvx2,
#endif
      kDynamicRangePortable};
  return kTable;
}

std::span<const RescaleKernel> RescaleKernels() {
  static const RescaleKernel kTable[] = {
#if defined(__x86_64__)
      kRescaleAvx512,
      kRescaleAvx2,
#elif defined(__aarch64__)
      kRescaleNeon,
#endif
#ifndef WEEBILL_NEON_ONLY
      kRescalePortable,
#endif
  };
  return kTable;
}

const Int8GemmKernel& ChooseInt8Gemm(Isa isa, bool pairs_fit_16_bits) {
  const std::span table = Int8GemmKernels();
  const Int8GemmKernel& best = ChooseRow(table, isa);
  if (pairs_fit_16_bits || !best.adds_pairs) return best;
  return ChooseRow(table.subspan(&best - table.data() + 1), isa);
}

const Int8DepthwiseKernel& ChooseInt8Depthwise(Isa isa, bool weights_fit_int8) {
  const std::span table = Int8DepthwiseKernels();
  const Int8DepthwiseKernel& best = ChooseRow(table, isa);
  if (weights_fit_int8 || best.bytes_per_tap == 2) return best;
  return ChooseRow(table.subspan(&best - table.data() + 1), isa);
}

Int8GemmScratch Int8GemmScratchFor(const Int8GemmKernel& kernel, int64_t rows,
                                   int64_t depth) {
  // Staging may round rows up to pairs and the depth to 8, and stores whole
  // vectors past the end.
  const size_t input =
      RoundUpTo((RoundUpTo(rows, 2) * RoundUpTo(depth, 8) + 64) *
                    kernel.staged_input_bytes,
                64);
  const size_t row_offsets = input + depth * kernel.staged_weight_bytes;
  return {input, row_offsets, row_offsets + (rows + 1) * sizeof(int32_t)};
}

}  // namespace weebill::ops
