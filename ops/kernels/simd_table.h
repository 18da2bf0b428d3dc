#ifndef WEEBILL_OPS_KERNELS_SIMD_TABLE_H_
#define WEEBILL_OPS_KERNELS_SIMD_TABLE_H_

#include <span>

#include "ops/kernels/isa.h"

// A `_simd.cc` file defines one row of its family's table for each Highway
// target, as `<target>::<row>`. This gathers them, best first, and defines
// `std::span<const Row> table()`. Use it in a file built for the baseline CPU.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names.
#define WEEBILL_DEFINE_SIMD_TABLE(Row, table, row)      \
  namespace portable {                                  \
  extern const Row row;                                 \
  }                                                     \
  namespace neon {                                      \
  extern const Row row;                                 \
  }                                                     \
  namespace avx2 {                                      \
  extern const Row row;                                 \
  }                                                     \
  namespace avx512 {                                    \
  extern const Row row;                                 \
  }                                                     \
  std::span<const Row> table() {                        \
    static const Row rows[] = {WEEBILL_SIMD_ROWS(row)}; \
    return rows;                                        \
  }
// NOLINTEND(bugprone-macro-parentheses)

#if defined(__x86_64__)
#define WEEBILL_SIMD_ROWS(row) avx512::row, avx2::row, portable::row
#elif defined(WEEBILL_NEON_ONLY)
#define WEEBILL_SIMD_ROWS(row) neon::row
#elif defined(__aarch64__)
#define WEEBILL_SIMD_ROWS(row) neon::row, portable::row
#else
#define WEEBILL_SIMD_ROWS(row) portable::row
#endif

#endif  // WEEBILL_OPS_KERNELS_SIMD_TABLE_H_
