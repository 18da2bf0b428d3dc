// A convolution over volumes becomes one over images: each plane of the output
// is an image of the batch, and the input planes under the filter's depth are
// laid side by side as its channels.

#include "formats/volumes.h"

#include <memory>
#include <utility>

#include "formats/movement.h"
#include "ops/movement/concat.h"
#include "ops/movement/pad.h"
#include "ops/window.h"

namespace weebill::formats {
namespace {

using graph::Dim;
using graph::Shape;
using graph::ValueId;
using graph::ValueIds;

constexpr int kDepthAxis = 1;

// Which planes of the input make each plane of the output: `plane * step +
// first + tap * gap`, which may lie outside.
struct PlaneWindow {
  Dim planes;
  int64_t step;
  Dim first;
  int64_t taps;
  int64_t gap;
};

// Gives [batch * planes, height, width, groups * taps * group_size].
Term StackPlanes(ops::GraphBuilder& builder, ValueId volumes,
                 const PlaneWindow& window, int groups, const Dim& group_size) {
  const Shape shape = builder.shape(volumes);
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(shape[4], group_size * groups,
                                               "the input's channel count"));
  WEEBILL_ASSIGN_OR_RETURN(
      volumes,
      Reshaped(builder, volumes,
               {shape[0], shape[1], shape[2] * shape[3] * groups, group_size}));
  const Dim last_tap = window.first + (window.taps - 1) * window.gap;
  const Dim before = Max(-Min(window.first, last_tap), 0);
  const Dim end =
      Max(window.first, last_tap) + (window.planes - 1) * window.step + 1;
  WEEBILL_ASSIGN_OR_RETURN(volumes,
                           PadAxis(builder, volumes, kDepthAxis, before,
                                   Max(end - shape[kDepthAxis], 0)));
  ValueIds parts;
  for (int64_t tap = 0; tap < window.taps; ++tap) {
    const Dim start = before + window.first + tap * window.gap;
    WEEBILL_ASSIGN_OR_RETURN(parts.emplace_back(),
                             SliceAxis(builder, volumes, kDepthAxis, start,
                                       window.planes, window.step));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId stacked,
                           ops::AddConcat(builder, parts, 3));
  return Reshaped(builder, stacked,
                  {shape[0] * window.planes, shape[2], shape[3],
                   group_size * groups * window.taps});
}

// How a convolution slides along a depth of `extent`.
absl::StatusOr<PlaneWindow> DepthWindow(const schema::Window& window,
                                        const Dim& extent,
                                        const Shape& filter) {
  const int64_t taps = filter[3].value();
  WEEBILL_ASSIGN_OR_RETURN(const Dim planes,
                           ops::WindowOutput(window, extent, taps, "depth"));
  return PlaneWindow{planes, window.stride(),
                     -ops::PadBefore(window, extent, planes, taps), taps,
                     window.dilation()};
}

Term ConvolvePlanes(ops::GraphBuilder& builder,
                    std::shared_ptr<const ops::Op> conv, int groups,
                    const PlaneWindow& window, ValueIds inputs,
                    ops::NodeArgs args) {
  const Dim batch = ExtentOf(builder, inputs[0], 0);
  const Shape filter = builder.shape(inputs[1]);
  WEEBILL_ASSIGN_OR_RETURN(
      inputs[0], StackPlanes(builder, inputs[0], window, groups, filter[4]));
  WEEBILL_ASSIGN_OR_RETURN(inputs[1], Reshaped(builder, inputs[1],
                                               {filter[0], filter[1], filter[2],
                                                filter[3] * filter[4]}));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds images,
      builder.AddNode(
          ops::MakeNode(std::move(conv), std::move(inputs), std::move(args))));
  Shape shape = builder.shape(images[0]);
  shape[0] = window.planes;
  shape.insert(shape.begin(), batch);
  return Reshaped(builder, images[0], shape);
}

// Follows each plane with `stride - 1` planes of zeros.
Term SpreadPlanes(ops::GraphBuilder& builder, ValueId volumes, int64_t stride) {
  if (stride == 1) return volumes;
  Shape shape = builder.shape(volumes);
  Shape split = shape;
  split.insert(split.begin() + kDepthAxis + 1, 1);
  WEEBILL_ASSIGN_OR_RETURN(volumes, Reshaped(builder, volumes, split));
  WEEBILL_ASSIGN_OR_RETURN(
      volumes, PadAxis(builder, volumes, kDepthAxis + 1, 0, stride - 1));
  shape[kDepthAxis] *= stride;
  return Reshaped(builder, volumes, shape);
}

}  // namespace

Term AddVolumeConv(ops::GraphBuilder& builder, const ops::Conv& conv,
                   const schema::Window& depth, ValueIds inputs,
                   ops::NodeArgs args) {
  WEEBILL_ASSIGN_OR_RETURN(
      const PlaneWindow window,
      DepthWindow(depth, ExtentOf(builder, inputs[0], kDepthAxis),
                  builder.shape(inputs[1])));
  return ConvolvePlanes(builder, ops::MakeOp(conv), conv.attrs.groups, window,
                        std::move(inputs), std::move(args));
}

Term AddVolumeConv(ops::GraphBuilder& builder, const ops::TransposeConv& conv,
                   const schema::Window& depth, ValueIds inputs,
                   ops::NodeArgs args) {
  const Dim planes = args.dims[0];
  args.dims.erase(args.dims.begin());
  WEEBILL_ASSIGN_OR_RETURN(
      const PlaneWindow forward,
      DepthWindow(depth, planes, builder.shape(inputs[1])));
  WEEBILL_ASSIGN_OR_RETURN(inputs[0],
                           SpreadPlanes(builder, inputs[0], forward.step));
  const PlaneWindow backward = {planes, 1, -forward.first, forward.taps,
                                -forward.gap};
  return ConvolvePlanes(builder, ops::MakeOp(conv), conv.attrs.groups, backward,
                        std::move(inputs), std::move(args));
}

}  // namespace weebill::formats
