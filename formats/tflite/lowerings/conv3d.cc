// A convolution over volumes becomes one over images: each plane of the output
// is an image of the batch, and the input planes under the filter's depth are
// laid side by side as its channels.

#include "formats/tflite/lowerings/conv3d.h"

#include <utility>
#include <vector>

#include "ops/movement/concat.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/transpose_conv.h"
#include "ops/window.h"

namespace weebill::formats::tflite {
namespace {

constexpr int kDepthAxis = 1;
constexpr int kFilter = 1;

// Which planes of the input make each plane of the output: `plane * step +
// first + tap * gap`, which may lie outside.
struct PlaneWindow {
  Dim planes;
  int64_t step;
  Dim first;
  int64_t taps;
  int64_t gap;
};

absl::StatusOr<ValueId> PadAxis(ops::GraphBuilder& builder, ValueId input,
                                int axis, const Dim& before, const Dim& after) {
  const int rank = builder.rank(input);
  Dims counts(2 * rank);
  counts[axis] = before;
  counts[rank + axis] = after;
  return builder.Add(ops::Pad{}, {input}, {.dims = std::move(counts)});
}

// From [batch, depth, height, width, channels] to
// [batch * planes, height, width, taps * channels].
absl::StatusOr<ValueId> StackPlanes(ops::GraphBuilder& builder, ValueId volumes,
                                    const PlaneWindow& window) {
  const Shape shape = builder.shape(volumes);
  const Dim last_tap = window.first + (window.taps - 1) * window.gap;
  const Dim before = Max(-Min(window.first, last_tap), 0);
  const Dim end =
      Max(window.first, last_tap) + (window.planes - 1) * window.step + 1;
  WEEBILL_ASSIGN_OR_RETURN(volumes,
                           PadAxis(builder, volumes, kDepthAxis, before,
                                   Max(end - shape[kDepthAxis], 0)));
  ValueIds parts(window.taps);
  for (int64_t tap = 0; tap < window.taps; ++tap) {
    const Dim start = before + window.first + tap * window.gap;
    WEEBILL_ASSIGN_OR_RETURN(
        parts[tap], ops::AddSlice(builder, volumes, kDepthAxis,
                                  {start, window.planes, window.step}));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId stacked,
                           ops::AddConcat(builder, std::move(parts), 4));
  return ops::AddReshape(
      builder, stacked,
      {shape[0] * window.planes, shape[2], shape[3], shape[4] * window.taps});
}

// How a convolution slides along a depth of `extent`.
absl::StatusOr<PlaneWindow> DepthWindow(const LowerContext& op,
                                        const Dim& extent) {
  const auto& options = op.options<fb::Conv3DOptions>();
  WEEBILL_ASSIGN_OR_RETURN(const schema::Window window,
                           MakeWindow(options.padding(), options.stride_d(),
                                      options.dilation_d_factor()));
  const int64_t taps = op.shape(kFilter)[0].value();
  WEEBILL_ASSIGN_OR_RETURN(const Dim planes,
                           ops::WindowOutput(window, extent, taps, "depth"));
  const Dim covered =
      (planes - 1) * window.stride() + (taps - 1) * window.dilation() + 1;
  const Dim pad = options.padding() == fb::Padding::SAME
                      ? FloorDiv(Max(covered - extent, 0), 2)
                      : 0;
  return PlaneWindow{planes, window.stride(), -pad, taps, window.dilation()};
}

absl::Status CheckOperands(const LowerContext& op, int volumes) {
  for (const int input : {volumes, kFilter}) {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(input, 5));
    if (op.type(input).element != ElementType::kFloat32) {
      return Unsupported("input ", input, " is ",
                         graph::ToString(op.type(input)),
                         ", but must be float32");
    }
  }
  if (graph::IsStatic(op.shape(kFilter))) return absl::OkStatus();
  return Unsupported("the filter has the shape ",
                     graph::ToString(op.shape(kFilter)),
                     ", but it must be static");
}

// `order` takes the filter to [outputs, height, width, depth, inputs].
template <typename Conv>
absl::Status ConvolvePlanes(LowerContext& op, ValueId volumes, ValueId bias,
                            const PlaneWindow& window, std::vector<int> order,
                            const Dims& dims = {}) {
  const auto& options = op.options<fb::Conv3DOptions>();
  ops::GraphBuilder& builder = op.builder();
  Conv conv;
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.height,
                           MakeWindow(options.padding(), options.stride_h(),
                                      options.dilation_h_factor()));
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.width,
                           MakeWindow(options.padding(), options.stride_w(),
                                      options.dilation_w_factor()));
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId filter,
      ops::AddTranspose(builder, op.input(kFilter), std::move(order)));
  const Shape taps = builder.shape(filter);
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(
      builder.shape(volumes)[4], taps[4], "the input's channel count"));
  WEEBILL_ASSIGN_OR_RETURN(
      filter, ops::AddReshape(builder, filter,
                              {taps[0], taps[1], taps[2], taps[3] * taps[4]}));
  WEEBILL_ASSIGN_OR_RETURN(ValueId images,
                           StackPlanes(builder, volumes, window));
  WEEBILL_ASSIGN_OR_RETURN(
      images,
      builder.Add(std::move(conv), {images, filter, bias}, {.dims = dims}));
  WEEBILL_ASSIGN_OR_RETURN(
      images,
      AddActivation(builder, images, options.fused_activation_function()));
  Shape shape = builder.shape(images);
  shape[0] = window.planes;
  shape.insert(shape.begin(), builder.shape(volumes)[0]);
  return op.SetOutput(ops::AddReshape(builder, images, std::move(shape)));
}

// Follows each plane with `stride - 1` planes of zeros.
absl::StatusOr<ValueId> SpreadPlanes(ops::GraphBuilder& builder,
                                     ValueId volumes, int64_t stride) {
  if (stride == 1) return volumes;
  Shape shape = builder.shape(volumes);
  Shape split = shape;
  split.insert(split.begin() + kDepthAxis + 1, 1);
  WEEBILL_ASSIGN_OR_RETURN(volumes, ops::AddReshape(builder, volumes, split));
  WEEBILL_ASSIGN_OR_RETURN(
      volumes, PadAxis(builder, volumes, kDepthAxis + 1, 0, stride - 1));
  shape[kDepthAxis] *= stride;
  return ops::AddReshape(builder, volumes, std::move(shape));
}

}  // namespace

// Inputs: volumes, a filter [depth, height, width, inputs, outputs], and bias.
absl::Status LowerConv3d(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(CheckOperands(op, /*volumes=*/0));
  WEEBILL_ASSIGN_OR_RETURN(const PlaneWindow window,
                           DepthWindow(op, op.shape(0)[kDepthAxis]));
  return ConvolvePlanes<ops::Conv>(op, op.input(0), op.input(2), window,
                                   {4, 1, 2, 0, 3});
}

// Inputs: the output's shape, a filter [depth, height, width, outputs, inputs],
// volumes, and bias.
absl::Status LowerTransposeConv3d(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(CheckOperands(op, /*volumes=*/2));
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(const Dims shape, builder.DimsOf(op.input(0)));
  if (shape.size() != 5) {
    return Invalid("the output's shape has ", shape.size(),
                   " entries, but must have 5");
  }
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(shape[4], op.shape(kFilter)[3],
                                               "the output's channel count"));
  WEEBILL_ASSIGN_OR_RETURN(const PlaneWindow forward,
                           DepthWindow(op, shape[kDepthAxis]));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId volumes,
                           SpreadPlanes(builder, op.input(2), forward.step));
  const PlaneWindow backward = {shape[kDepthAxis], 1, -forward.first,
                                forward.taps, -forward.gap};
  return ConvolvePlanes<ops::TransposeConv>(op, volumes, op.input(3), backward,
                                            {3, 1, 2, 0, 4},
                                            {shape[2], shape[3]});
}

}  // namespace weebill::formats::tflite
