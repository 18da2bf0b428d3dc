#include "ops/indexing/argmax_pool.h"

#include "ops/movement/checks.h"
#include "ops/reference/indexing/argmax_pool.h"
#include "ops/serial_kernel.h"
#include "ops/window.h"

namespace weebill::ops {
namespace {

// Checks input 0 and the window, and gives the shape that pooling it has.
absl::StatusOr<Shape> PooledShape(const InferContext& in,
                                  const schema::ArgMaxWindowT& attrs) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {ElementType::kFloat32}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 4));
  if (attrs.height.dilation() != 1 || attrs.width.dilation() != 1) {
    return Unsupported("the dilations are ", attrs.height.dilation(), " and ",
                       attrs.width.dilation(), ", but must be 1");
  }
  Shape shape = in.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(
      shape[1],
      WindowOutput(attrs.height, shape[1], attrs.filter_height, "height"));
  WEEBILL_ASSIGN_OR_RETURN(shape[2], WindowOutput(attrs.width, shape[2],
                                                  attrs.filter_width, "width"));
  return shape;
}

reference::ArgMaxPoolAxis BindAxis(const schema::ArgMaxWindowT& attrs, int axis,
                                   const Tensor& large, const Tensor& small) {
  const schema::Window& window = axis == 1 ? attrs.height : attrs.width;
  const int taps = axis == 1 ? attrs.filter_height : attrs.filter_width;
  return {taps, window.stride(),
          PadBefore(window, large.shape[axis], small.shape[axis], taps)};
}

}  // namespace

absl::StatusOr<TensorTypes> ArgMaxPool::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, PooledShape(in, attrs));
  return TensorTypes(2, {ElementType::kFloat32, std::move(shape)});
}

KernelOr ArgMaxPool::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([window = attrs](const RunContext& run) {
    const Tensor& input = run.input(0);
    const Tensor& values = run.output(0);
    reference::ArgMaxPool(input, BindAxis(window, 1, input, values),
                          BindAxis(window, 2, input, values), values,
                          run.output(1), run.stopper);
    return absl::OkStatus();
  });
}

absl::StatusOr<TensorTypes> MaxUnpool::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2));
  WEEBILL_RETURN_IF_ERROR(PooledShape(in, attrs).status());
  WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in, 1, 0));
  WEEBILL_RETURN_IF_ERROR(ExpectShape(in, 1, in.shape(0), "the places"));
  TensorType result = in.type(0);
  result.shape[1] *= attrs.filter_height;
  result.shape[2] *= attrs.filter_width;
  return TensorTypes{std::move(result)};
}

KernelOr MaxUnpool::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([window = attrs](const RunContext& run) {
    const Tensor& values = run.input(0);
    const Tensor& output = run.output();
    return reference::MaxUnpool(values, run.input(1),
                                BindAxis(window, 1, output, values),
                                BindAxis(window, 2, output, values), output);
  });
}

}  // namespace weebill::ops
