// Pools, resizing, and the normalisation that is a pool along the channels.

#include <algorithm>

#include "formats/arithmetic.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/image/pool.h"
#include "ops/image/resize.h"
#include "ops/window.h"

namespace weebill::formats::tflite {
namespace {

using enum schema::UnaryFunction;
using Binary = schema::BinaryFunction;

Term AddPool(const LowerContext& op, schema::PoolFunction function,
             const Term& input) {
  if (!input.ok()) return input;
  const auto& options = op.options<fb::Pool2DOptions>();
  ops::Pool pool;
  pool.attrs.function = function;
  pool.attrs.filter_height = options.filter_height();
  pool.attrs.filter_width = options.filter_width();
  WEEBILL_ASSIGN_OR_RETURN(pool.attrs.height,
                           MakeWindow(options.padding(), options.stride_h()));
  WEEBILL_ASSIGN_OR_RETURN(pool.attrs.width,
                           MakeWindow(options.padding(), options.stride_w()));
  return op.builder().Add(pool, {*input});
}

absl::Status SetPooled(LowerContext& op, const Term& pooled) {
  return op.SetActivatedOutput(
      pooled, op.options<fb::Pool2DOptions>().fused_activation_function());
}

// LiteRT pools the stored values, whatever their scale.
template <schema::PoolFunction kFunction>
absl::Status LowerPool(LowerContext& op) {
  return SetPooled(op, AddPool(op, kFunction, RelabelledInput(op, 0)));
}

absl::Status LowerL2Pool(LowerContext& op) {
  const Arithmetic math = op.math();
  const Term squares = math.Apply(kSquare, math.ToFloat(op.input(0)));
  const Term mean = AddPool(op, schema::PoolFunction::kAverage, squares);
  return SetPooled(op, math.Apply(kSqrt, mean, op.output_encoding()));
}

// For each channel, the sum over those within `radius` of it.
Term SumNearChannels(ops::GraphBuilder& builder, ValueId input, int radius) {
  const Shape shape = builder.shape(input);
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId sums,
      Reshaped(builder, input, {shape[0], shape[1] * shape[2], shape[3], 1}));
  ops::Pool pool;
  pool.attrs.function = schema::PoolFunction::kSum;
  pool.attrs.filter_height = 1;
  pool.attrs.filter_width = 2 * radius + 1;
  WEEBILL_ASSIGN_OR_RETURN(pool.attrs.height, MakeWindow(fb::Padding::SAME, 1));
  pool.attrs.width = pool.attrs.height;
  WEEBILL_ASSIGN_OR_RETURN(sums, builder.Add(pool, {sums}));
  return Reshaped(builder, sums, shape);
}

absl::Status LowerLocalResponseNormalization(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 4));
  const auto& options = op.options<fb::LocalResponseNormalizationOptions>();
  constexpr int kMaxRadius = (ops::kMaxWindowParameter - 1) / 2;
  if (options.radius() < 0 || options.radius() > kMaxRadius) {
    return Invalid("the radius is ", options.radius(),
                   ", but must be from 0 to ", kMaxRadius);
  }
  const Arithmetic math = op.math();
  const Term input = math.ToFloat(op.input(0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId squares, math.Apply(kSquare, input));
  Term factor = SumNearChannels(op.builder(), squares, options.radius());
  factor = math.Apply(Binary::kMultiply, factor, math.Scalar(options.alpha()));
  factor = math.Apply(Binary::kAdd, factor, math.Scalar(options.bias()));
  factor = math.Apply(Binary::kPower, factor, math.Scalar(-options.beta()));
  return op.SetOutput(math.Convert(math.Apply(Binary::kMultiply, factor, input),
                                   op.output_encoding()));
}

template <typename Options>
absl::Status LowerResize(LowerContext& op, ops::Resize resize) {
  resize.attrs.align_corners = op.options<Options>().align_corners();
  resize.attrs.half_pixel_centers = op.options<Options>().half_pixel_centers();
  WEEBILL_ASSIGN_OR_RETURN(Dims size, CountedDims(op, 1, 2, "the new size",
                                                  /*may_be_negative=*/false));
  return op.SetOutput(op.builder().Add(std::move(resize), {op.input(0)},
                                       {.dims = std::move(size)}));
}

absl::Status LowerResizeBilinear(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ElementType stored, op.StoredOutputElement());
  return LowerResize<fb::ResizeBilinearOptions>(
      op, {{.method = schema::ResizeMethod::kBilinear,
            .fixed_point_step = stored == ElementType::kInt8 ||
                                stored == ElementType::kInt16}});
}

absl::Status LowerResizeNearest(LowerContext& op) {
  return LowerResize<fb::ResizeNearestNeighborOptions>(
      op, {{.method = schema::ResizeMethod::kNearest}});
}

constexpr DocText kReals = "float, quantized";

constexpr Lowering kImageRows[] = {
    {Builtin::AVERAGE_POOL_2D,
     LowerPool<schema::PoolFunction::kAverage>,
     {1},
     kReals},
    {Builtin::L2_POOL_2D, LowerL2Pool, {1}, kReals},
    {Builtin::LOCAL_RESPONSE_NORMALIZATION,
     LowerLocalResponseNormalization,
     {1},
     kReals},
    {Builtin::MAX_POOL_2D,
     LowerPool<schema::PoolFunction::kMaximum>,
     {1},
     kReals},
    {Builtin::RESIZE_BILINEAR,
     LowerResizeBilinear,
     {2},
     "float32, float16, int8, uint8, int16"},
    {Builtin::RESIZE_NEAREST_NEIGHBOR, LowerResizeNearest, {2}, "all"},
};

}  // namespace

std::span<const Lowering> ImageLowerings() { return kImageRows; }

}  // namespace weebill::formats::tflite
