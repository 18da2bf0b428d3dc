#ifndef WEEBILL_OPS_PRODUCT_WINDOW_RUNS_H_
#define WEEBILL_OPS_PRODUCT_WINDOW_RUNS_H_

// Finds the input under a convolution's windows, whatever its element type.
// Pointers are made for one tile at a time, so nothing is kept for a shape.

#include <cstddef>
#include <cstdint>

#include "ops/reference/product/shapes.h"

namespace weebill::ops {

// Whether each output pixel reads just the input pixel in its own place, so
// that the images are a plain matrix.
bool IsPointwise(const ConvShape& shape);

// The outputs along an axis whose windows touch no padding.
struct Interior {
  int64_t begin;
  int64_t end;
};
Interior InteriorOf(const ConvAxis& axis);

// Sees each window as runs of elements that lie together in memory, in the
// order of the weights. A run is a whole row of the filter, or a single tap
// where dilation or groups part the taps.
class WindowRuns {
 public:
  WindowRuns() = default;
  WindowRuns(const ConvShape& shape, size_t element_size);

  int64_t runs() const { return shape_.height.taps * runs_per_row_; }
  // In elements. With groups, each has its own such stretch of every run.
  int64_t run_length() const { return taps_per_run_ * shape_.group_inputs(); }

  size_t ScratchBytes(int64_t pixels) const;

  // A table in `scratch`, whose entry `run * pixels + i` points to that run of
  // output pixel `first_pixel + i`. Runs that touch the padding are copies,
  // with the byte `fill` in its place.
  const void* const* Gather(const void* images, int64_t first_pixel,
                            int64_t pixels, uint8_t fill, void* scratch) const;

 private:
  class Gatherer;

  ConvShape shape_;
  int64_t pixel_bytes_ = 0;
  int64_t taps_per_run_ = 1;
  int64_t runs_per_row_ = 1;
  Interior interior_ = {};
};

// For each of `count` output lines from `first_line` on, counted through the
// batch, writes a pointer to the input line under each row of the filter, or
// null for padding.
void GatherLines(const ConvShape& shape, const void* images, size_t line_bytes,
                 int64_t first_line, int64_t count, const void** lines);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_WINDOW_RUNS_H_
