#include "ops/product/bind_shapes.h"

#include "ops/window.h"

namespace weebill::ops {
namespace {

ConvAxis BindAxis(const schema::Window& window, const BoundNode& in, int index,
                  bool transposed) {
  const int64_t input = in.input(0).shape[index];
  const int64_t output = in.output().shape[index];
  const int64_t taps = in.input(1).shape[index];
  const int64_t stride = window.stride();
  const int64_t pad =
      transposed
          ? PadBefore(window, output, (output + stride - 1) / stride, taps)
          : PadBefore(window, input, output, taps);
  return {input, output, taps, stride, window.dilation(), pad};
}

template <typename Attrs>
ConvShape BindConv(const Attrs& attrs, const BoundNode& in, bool transposed) {
  return {.batch = in.output().shape[0],
          .height = BindAxis(attrs.height, in, 1, transposed),
          .width = BindAxis(attrs.width, in, 2, transposed),
          .input_channels = in.input(0).shape[3],
          .output_channels = in.output().shape[3],
          .groups = attrs.groups};
}

}  // namespace

ConvShape BindShape(const schema::ConvT& attrs, const BoundNode& in) {
  ConvShape shape = BindConv(attrs, in, /*transposed=*/false);
  if (!in.dims.empty()) shape.height.pad = in.dims[0];
  return shape;
}

ConvShape BindShape(const schema::TransposeConvT& attrs, const BoundNode& in) {
  return BindConv(attrs, in, /*transposed=*/true);
}

MatMulShape BindShape(const schema::MatMulT& attrs, const BoundNode& in) {
  return MatMulShape::Of(in.input(0).shape, in.input(1).shape,
                         attrs.transpose_a, attrs.transpose_b);
}

}  // namespace weebill::ops
