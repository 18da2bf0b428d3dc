#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_POOL_INDICES_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_POOL_INDICES_H_

#include <cstdint>
#include <vector>

#include "formats/onnx/lowering.h"
#include "schema/ops/window_generated.h"

namespace weebill::formats::onnx {

// Each list has an entry for each spatial axis.
struct PoolWindows {
  std::vector<int32_t> taps;
  std::vector<schema::Window> windows;
};

// Where each window's first maximum lies in the flattened input. With
// `column_major`, the spatial axes count in reverse order.
Term AddPoolIndices(ops::GraphBuilder& builder, ValueId input,
                    const PoolWindows& pool, bool column_major);

// Zeros of this shape, with `values` at such indices.
Term AddUnpool(ops::GraphBuilder& builder, ValueId values, ValueId indices,
               const Shape& shape);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_POOL_INDICES_H_
