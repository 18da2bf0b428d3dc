#ifndef WEEBILL_FORMATS_TOSA_WINDOWS_H_
#define WEEBILL_FORMATS_TOSA_WINDOWS_H_

// The geometry of the convolutions, the pools and RESIZE, for floats and
// integers alike. It is checked here, so a lowering need not.

#include <cstdint>

#include "formats/tosa/block.h"
#include "schema/ops/window_generated.h"

namespace weebill::formats::tosa {

// An `axis` counts the spatial ones: height and width, after CONV3D's depth.
// TRANSPOSE_CONV2D's pads are its `out_pad`, which add to the output.
schema::Window WindowOf(const Operator& op, int axis);
// The extent of the filter or of the pool.
int TapsOf(const Operator& op, int axis);

// Output `o` lies at `(o * denominator + offset) / numerator` in the input.
struct ResizeAxis {
  int64_t numerator;
  int64_t denominator;
  int64_t offset;
  int64_t border;
};
ResizeAxis ResizeAxisOf(const Operator& op, int axis);

// These take operators whose signatures have been checked.
absl::Status CheckConvolution(const Operator& op);
absl::Status CheckPool(const Operator& op);
absl::Status CheckResize(const Operator& op);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_WINDOWS_H_
