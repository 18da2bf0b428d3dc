#ifndef WEEBILL_OPS_KERNELS_MOVEMENT_STRIDED_COPY_H_
#define WEEBILL_OPS_KERNELS_MOVEMENT_STRIDED_COPY_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "ops/kernels/movement/runs.h"
#include "ops/kernels/movement/transpose.h"

namespace weebill::ops {

// About what one tile of any copy writes. With what it reads, that fits in a
// first-level cache.
inline constexpr int64_t kCopyTileBytes = int64_t{16} << 10;

// Roughly the nanoseconds that it takes to copy `bytes` in runs of `run_bytes`.
inline int64_t CopyCost(int64_t bytes, int64_t run_bytes) {
  return run_bytes >= 16 ? bytes / 16 : run_bytes >= 4 ? bytes / 8 : bytes / 2;
}

// A copy between two strided layouts, cut into independent tiles.
//
// Axes that are contiguous on both sides are merged. The two innermost loops
// that remain form a plane, which is cut into blocks for a microkernel.
class StridedCopy {
 public:
  static constexpr int kMaxAxes = 8;

  // `axes` has the outermost first, and no extent of zero.
  void Plan(std::span<const CopyAxis> axes, int64_t element_bytes);

  int64_t tiles() const { return tiles_; }
  int64_t cost() const { return cost_; }

  void Run(const TransposeMicrokernel& microkernel, const std::byte* from,
           std::byte* to, int64_t begin_tile, int64_t end_tile) const;

 private:
  enum class Method {
    kRuns,
    kLongRuns,  // The columns are the bytes of one run.
    kFill,      // Each row repeats one element.
    kTranspose,
  };

  void MergeAxes(std::span<const CopyAxis> axes, int64_t element_bytes);
  CopyAxis TakeAxis(int axis);
  void ChoosePlane();
  void ChooseBlocks();
  void CopyBlock(const TransposeMicrokernel& microkernel, const std::byte* from,
                 std::byte* to, CopyAxis rows, CopyAxis columns) const;

  std::array<CopyAxis, kMaxAxes> outer_;
  int outer_count_;
  CopyAxis rows_;
  CopyAxis columns_;
  int64_t run_bytes_;
  Method method_;
  int64_t block_rows_;
  int64_t block_columns_;
  int64_t row_blocks_;
  int64_t column_blocks_;
  int64_t blocks_;
  int64_t blocks_per_tile_;
  int64_t tiles_;
  int64_t cost_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_MOVEMENT_STRIDED_COPY_H_
