#include "formats/tflite/lowerings/conv3d.h"

#include <utility>
#include <vector>

#include "formats/volumes.h"
#include "ops/movement/transpose.h"

namespace weebill::formats::tflite {
namespace {

constexpr int kFilter = 1;

absl::Status CheckOperands(const LowerContext& op, int volumes) {
  for (const int input : {volumes, kFilter}) {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(input, 5));
    if (op.element(input) != ElementType::kFloat32) {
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
absl::Status ConvolveVolumes(LowerContext& op, ValueId volumes, ValueId bias,
                             std::vector<int> order, const Dims& dims = {}) {
  const auto& options = op.options<fb::Conv3DOptions>();
  Conv conv;
  WEEBILL_ASSIGN_OR_RETURN(const schema::Window depth,
                           MakeWindow(options.padding(), options.stride_d(),
                                      options.dilation_d_factor()));
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.height,
                           MakeWindow(options.padding(), options.stride_h(),
                                      options.dilation_h_factor()));
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.width,
                           MakeWindow(options.padding(), options.stride_w(),
                                      options.dilation_w_factor()));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId filter,
      ops::AddTranspose(op.builder(), op.input(kFilter), std::move(order)));
  return op.SetActivatedOutput(
      AddVolumeConv(op.builder(), conv, depth, {volumes, filter, bias},
                    {.dims = dims}),
      options.fused_activation_function());
}

}  // namespace

// Inputs: volumes, a filter [depth, height, width, inputs, outputs], and bias.
absl::Status LowerConv3d(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(CheckOperands(op, /*volumes=*/0));
  return ConvolveVolumes<ops::Conv>(op, op.input(0), op.input(2),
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
  return ConvolveVolumes<ops::TransposeConv>(op, op.input(2), op.input(3),
                                             {3, 1, 2, 0, 4},
                                             {shape[1], shape[2], shape[3]});
}

}  // namespace weebill::formats::tflite
