#ifndef WEEBILL_FORMATS_TOSA_WINDOWS_H_
#define WEEBILL_FORMATS_TOSA_WINDOWS_H_

// The geometry of the convolutions, the pools and RESIZE, for floats and
// integers alike. `checks/` has seen it before any lowering does.

#include <cstdint>

#include "formats/tosa/block.h"
#include "schema/ops/image_generated.h"
#include "schema/ops/window_generated.h"

namespace weebill::formats::tosa {

// An operator's lists. It has no dilation, or no kernel.
struct WindowLists {
  const flatbuffers::Vector<int>* pad;
  const flatbuffers::Vector<int>* stride;
  const flatbuffers::Vector<int>* dilation = nullptr;
  const flatbuffers::Vector<int>* kernel = nullptr;
};
WindowLists ListsOf(const Operator& op);
bool IsPool(const Operator& op);

// An `axis` counts the spatial ones: height and width, after CONV3D's depth.
// TRANSPOSE_CONV2D's pads are its `out_pad`, which add to the output.
schema::Window WindowOf(const Operator& op, int axis);
// The extent of the filter or of the pool.
int TapsOf(const Operator& op, int axis);
schema::PoolT PoolOf(const Operator& op, schema::PoolFunction function);

// Output `o` lies at `(o * denominator + offset) / numerator` in the input.
struct ResizeAxis {
  int64_t numerator;
  int64_t denominator;
  int64_t offset;
  int64_t border;
};
ResizeAxis ResizeAxisOf(const Operator& op, int axis);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_WINDOWS_H_
