#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_SPATIAL_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_SPATIAL_H_

// What the operators on [batch, channels, spatial axes...] share. They move the
// channels last and back again, and a pass cancels those moves.

#include <cstdint>
#include <string_view>
#include <vector>

#include "formats/onnx/lowering.h"
#include "schema/ops/reduce_generated.h"
#include "schema/ops/window_generated.h"

namespace weebill::formats::onnx {

inline constexpr int kFirstSpatialAxis = 2;

// Distinct axes in 0..rank-1: those that are listed, or all if none is.
absl::StatusOr<std::vector<int>> AxesOrAll(
    const absl::StatusOr<std::vector<int64_t>>& listed, int rank);

// Over the axes from `begin` up to `end`.
Term ReduceSpan(ops::GraphBuilder& builder, schema::ReduceFunction function,
                TermRef x, int begin, int end, bool keep_dims = true);
// A vector, with axes of extent 1 after it, so that it broadcasts along `axis`
// of a tensor of this rank.
Term AlongAxis(ops::GraphBuilder& builder, TermRef x, int axis, int rank);
// A scalar.
Term AddExtent(ops::GraphBuilder& builder, DimRef extent,
               ElementType element = ElementType::kInt64);

// A single spatial axis becomes the width of an image whose height is 1.
Term ToChannelsLast(ops::GraphBuilder& builder, TermRef x);
// The inverse, for a tensor that had this rank.
Term ToChannelsFirst(ops::GraphBuilder& builder, TermRef x, int rank);

// The window along the height of such an image.
inline schema::Window UnitWindow() {
  return {1, 1, schema::Padding::kExplicit, 0, 0};
}

// A list of `count` numbers, each `least` if the node gives none.
absl::StatusOr<std::vector<int32_t>> WindowNumbers(LowerContext& op,
                                                   std::string_view name,
                                                   int count, int least);
// From `auto_pad`, `pads`, `strides`, and `dilations` if the opset has them.
absl::StatusOr<std::vector<schema::Window>> ReadWindows(LowerContext& op,
                                                        int count,
                                                        bool dilated = true);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_IMAGE_SPATIAL_H_
