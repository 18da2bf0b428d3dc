#include "ops/kernels/movement/strided_copy.h"

#include <algorithm>

namespace weebill::ops {
namespace {

// A block of a transpose uses at least this much of each input row that it
// touches: two cache lines.
constexpr int64_t kTransposeSideBytes = 128;

int64_t CeilDiv(int64_t a, int64_t b) { return a <= b ? 1 : (a + b - 1) / b; }

// A block size near `limit` that leaves no sliver at the end, and is a whole
// number of vectors where it can be.
int64_t EvenBlock(int64_t extent, int64_t limit) {
  if (extent <= limit) return extent;
  const int64_t block = CeilDiv(extent, CeilDiv(extent, limit));
  return block < 16 ? block : (block + 15) / 16 * 16;
}

}  // namespace

void StridedCopy::Plan(std::span<const CopyAxis> axes, int64_t element_bytes) {
  MergeAxes(axes, element_bytes);
  ChoosePlane();
  ChooseBlocks();
}

void StridedCopy::MergeAxes(std::span<const CopyAxis> axes,
                            int64_t element_bytes) {
  outer_count_ = 0;
  for (const CopyAxis& axis : axes) {
    if (axis.extent == 1) continue;
    if (outer_count_ > 0) {
      CopyAxis& last = outer_[outer_count_ - 1];
      if (last.from_stride == axis.from_stride * axis.extent &&
          last.to_stride == axis.to_stride * axis.extent) {
        last = {last.extent * axis.extent, axis.from_stride, axis.to_stride};
        continue;
      }
    }
    outer_[outer_count_++] = axis;
  }
  run_bytes_ = element_bytes;
  if (outer_count_ == 0) return;
  const CopyAxis& last = outer_[outer_count_ - 1];
  if (last.from_stride == element_bytes && last.to_stride == element_bytes) {
    run_bytes_ *= last.extent;
    --outer_count_;
  }
}

CopyAxis StridedCopy::TakeAxis(int axis) {
  if (axis < 0) return {};
  const CopyAxis taken = outer_[axis];
  --outer_count_;
  for (int i = axis; i < outer_count_; ++i) outer_[i] = outer_[i + 1];
  return taken;
}

void StridedCopy::ChoosePlane() {
  int row_axis = outer_count_ - 1;
  if (run_bytes_ > kShortRunBytes) {
    method_ = Method::kLongRuns;
    columns_ = {run_bytes_, 1, 1};
    run_bytes_ = 1;
    rows_ = TakeAxis(row_axis);
    return;
  }
  method_ = Method::kRuns;
  columns_ = TakeAxis(row_axis--);
  const bool small_unit = run_bytes_ == 1 || run_bytes_ == 2 || run_bytes_ == 4;
  if (columns_.from_stride == 0) {
    if (small_unit && columns_.to_stride == run_bytes_ &&
        columns_.extent >= 16) {
      method_ = Method::kFill;
    }
  } else {
    // With the input's contiguous axis as rows, a block reads whole lines.
    for (int axis = 0; axis < outer_count_; ++axis) {
      if (outer_[axis].from_stride != run_bytes_) continue;
      row_axis = axis;
      if (small_unit && columns_.to_stride == run_bytes_) {
        method_ = Method::kTranspose;
      }
    }
  }
  rows_ = TakeAxis(row_axis);
}

void StridedCopy::ChooseBlocks() {
  int64_t planes = 1;
  for (int axis = 0; axis < outer_count_; ++axis) planes *= outer_[axis].extent;
  const int64_t bytes = planes * rows_.extent * columns_.extent * run_bytes_;
  cost_ = CopyCost(bytes, method_ == Method::kRuns        ? run_bytes_
                          : method_ == Method::kTranspose ? 4
                                                          : kShortRunBytes);
  block_rows_ = rows_.extent;
  block_columns_ = columns_.extent;
  row_blocks_ = column_blocks_ = tiles_ = 1;
  blocks_ = blocks_per_tile_ = planes;
  if (bytes <= kCopyTileBytes) return;

  const int64_t tile_runs = kCopyTileBytes / run_bytes_;
  const int64_t fewest_rows =
      rows_.from_stride == run_bytes_
          ? std::min(rows_.extent, CeilDiv(kTransposeSideBytes, run_bytes_))
          : 1;
  block_columns_ = EvenBlock(columns_.extent, tile_runs / fewest_rows);
  block_rows_ = EvenBlock(rows_.extent,
                          std::max(fewest_rows, tile_runs / block_columns_));
  row_blocks_ = CeilDiv(rows_.extent, block_rows_);
  column_blocks_ = CeilDiv(columns_.extent, block_columns_);
  blocks_ = planes * row_blocks_ * column_blocks_;
  blocks_per_tile_ =
      std::max<int64_t>(1, tile_runs / (block_rows_ * block_columns_));
  tiles_ = CeilDiv(blocks_, blocks_per_tile_);
}

void StridedCopy::CopyBlock(const TransposeMicrokernel& microkernel,
                            const std::byte* from, std::byte* to, CopyAxis rows,
                            CopyAxis columns) const {
  switch (method_) {
    case Method::kRuns:
      return CopyRuns(from, to, run_bytes_, columns, rows);
    case Method::kLongRuns:
      return CopyRuns(from, to, columns.extent, rows);
    case Method::kFill:
      for (int64_t row = 0; row < rows.extent; ++row) {
        Filler(from + row * rows.from_stride, run_bytes_)
            .Fill(to + row * rows.to_stride, columns.extent * run_bytes_);
      }
      return;
    case Method::kTranspose:
      return microkernel.transpose({from, columns.from_stride, to,
                                    rows.to_stride, rows.extent, columns.extent,
                                    run_bytes_});
  }
}

void StridedCopy::Run(const TransposeMicrokernel& microkernel,
                      const std::byte* from, std::byte* to, int64_t begin_tile,
                      int64_t end_tile) const {
  // Blocks are counted by an odometer whose last two wheels cross the plane.
  std::array<CopyAxis, kMaxAxes + 2> wheels;
  std::copy_n(outer_.begin(), outer_count_, wheels.begin());
  const int row_wheel = outer_count_;
  const int column_wheel = outer_count_ + 1;
  wheels[row_wheel] = {row_blocks_, block_rows_ * rows_.from_stride,
                       block_rows_ * rows_.to_stride};
  wheels[column_wheel] = {column_blocks_, block_columns_ * columns_.from_stride,
                          block_columns_ * columns_.to_stride};

  std::array<int64_t, kMaxAxes + 2> index = {};
  const auto turn = [&](int wheel, int64_t steps) {
    index[wheel] += steps;
    from += steps * wheels[wheel].from_stride;
    to += steps * wheels[wheel].to_stride;
  };
  int64_t block = begin_tile * blocks_per_tile_;
  const int64_t end = std::min(blocks_, end_tile * blocks_per_tile_);
  for (int64_t rest = block, wheel = column_wheel; rest > 0; --wheel) {
    turn(wheel, rest % wheels[wheel].extent);
    rest /= wheels[wheel].extent;
  }
  while (true) {
    CopyAxis rows = rows_;
    CopyAxis columns = columns_;
    rows.extent =
        std::min(block_rows_, rows.extent - index[row_wheel] * block_rows_);
    columns.extent = std::min(
        block_columns_, columns.extent - index[column_wheel] * block_columns_);
    CopyBlock(microkernel, from, to, rows, columns);
    if (++block >= end) return;
    int wheel = column_wheel;
    for (; index[wheel] + 1 == wheels[wheel].extent; --wheel) {
      turn(wheel, -index[wheel]);
    }
    turn(wheel, 1);
  }
}

}  // namespace weebill::ops
