#include "ops/image/pool.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/average_pool.h"
#include "formats/onnx/lowerings/image/pool_indices.h"
#include "formats/onnx/lowerings/image/spatial.h"
#include "ops/movement/pad.h"
#include "ops/window.h"

namespace weebill::formats::onnx {
namespace {

using schema::PoolFunction;

absl::StatusOr<PoolWindows> ReadPoolWindows(LowerContext& op, bool dilated) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3, graph::kMaxRank));
  const int count = op.rank(0) - kFirstSpatialAxis;
  PoolWindows pool;
  WEEBILL_ASSIGN_OR_RETURN(pool.taps,
                           WindowNumbers(op, "kernel_shape", count, 1));
  WEEBILL_ASSIGN_OR_RETURN(pool.windows, ReadWindows(op, count, dilated));
  return pool;
}

// `ceil_mode` adds a window that hangs over the end, unless it would start past
// the input. That is the same as more padding, whatever the input's extent.
PoolWindows RoundedUp(PoolWindows pool) {
  for (size_t i = 0; i < pool.windows.size(); ++i) {
    schema::Window& window = pool.windows[i];
    if (window.padding() != schema::Padding::kExplicit) continue;
    const int64_t after = window.pad_after();
    const int64_t widened = std::min(
        after + window.stride() - 1,
        std::max(int64_t{pool.taps[i] - 1} * window.dilation(), after));
    window = {window.stride(), window.dilation(), window.padding(),
              window.pad_before(), static_cast<int32_t>(widened)};
  }
  return pool;
}

// Pools along one axis, and keeps the others.
Term PoolAlong(ops::GraphBuilder& builder, PoolFunction function, ValueId x,
               int axis, const schema::Window& window, int32_t taps) {
  Shape shape = builder.shape(x);
  WEEBILL_ASSIGN_OR_RETURN(
      x,
      Reshaped(builder, x,
               {graph::ElementCount(std::span(shape).first(axis)), shape[axis],
                1, graph::ElementCount(std::span(shape).subspan(axis + 1))}));
  const ops::Pool pool = {{.function = function,
                           .height = window,
                           .width = UnitWindow(),
                           .filter_height = taps,
                           .filter_width = 1}};
  WEEBILL_ASSIGN_OR_RETURN(x, builder.Add(pool, {x}));
  shape[axis] = ExtentOf(builder, x, 1);
  return Reshaped(builder, x, shape);
}

Term AddPool(ops::GraphBuilder& builder, PoolFunction function,
             const Term& input, const PoolWindows& pool) {
  const int count = static_cast<int>(pool.taps.size());
  WEEBILL_ASSIGN_OR_RETURN(ValueId x, ToChannelsLast(builder, input));
  if (count <= 2) {
    const ops::Pool image = {
        {.function = function,
         .height = count == 1 ? UnitWindow() : pool.windows[0],
         .width = pool.windows.back(),
         .filter_height = count == 1 ? 1 : pool.taps[0],
         .filter_width = pool.taps.back()}};
    WEEBILL_ASSIGN_OR_RETURN(x, builder.Add(image, {x}));
  } else {
    // Every function gives the same one axis at a time.
    for (int i = 0; i < count; ++i) {
      WEEBILL_ASSIGN_OR_RETURN(x, PoolAlong(builder, function, x, i + 1,
                                            pool.windows[i], pool.taps[i]));
    }
  }
  return ToChannelsFirst(builder, x, count + kFirstSpatialAxis);
}

// The kernels take bytes as quantized int8.
Term MaxPoolBytes(const LowerContext& op, const PoolWindows& pool) {
  ops::GraphBuilder& builder = op.builder();
  const ElementType element = op.element(0);
  const Encoding own = graph::PerTensor(element, 1, 0);
  Term x = op.math().Convert(
      Reinterpret(builder, op.input(0), own),
      graph::PerTensor(ElementType::kInt8, 1,
                       element == ElementType::kUint8 ? -128 : 0));
  x = AddPool(builder, PoolFunction::kMaximum, x, pool);
  return Reinterpret(builder, op.math().Convert(x, own), {element});
}

absl::Status LowerMaxPool(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(PoolWindows pool,
                           ReadPoolWindows(op, op.opset() >= 10));
  if (op.opset() >= 10 && op.Flag("ceil_mode")) pool = RoundedUp(pool);
  const bool column_major = op.opset() >= 8 && op.Flag("storage_order");
  const ElementType element = op.element(0);
  WEEBILL_RETURN_IF_ERROR(op.SetOutput(
      element == ElementType::kInt8 || element == ElementType::kUint8
          ? MaxPoolBytes(op, pool)
          : AddPool(op.builder(), PoolFunction::kMaximum, op.input(0), pool)));
  if (!op.needs_output(1)) return absl::OkStatus();
  return op.SetOutput(
      AddPoolIndices(op.builder(), op.input(0), pool, column_major), 1);
}

// For an average that counts the padding, but not what `ceil_mode` adds to it.
Term AverageOverPadding(const LowerContext& op, ValueId input,
                        const PoolWindows& stated, PoolWindows pool) {
  const int rank = op.rank(0);
  Dims counts(2 * rank);
  for (int axis = kFirstSpatialAxis; axis < rank; ++axis) {
    const schema::Window& own = stated.windows[axis - kFirstSpatialAxis];
    schema::Window& window = pool.windows[axis - kFirstSpatialAxis];
    counts[axis] = own.pad_before();
    counts[rank + axis] = own.pad_after();
    window = {own.stride(), own.dilation(), own.padding(), 0,
              window.pad_after() - own.pad_after()};
  }
  ops::GraphBuilder& builder = op.builder();
  return AddPool(builder, PoolFunction::kAverage,
                 builder.Add(ops::Pad{}, {input}, {.dims = std::move(counts)}),
                 pool);
}

absl::Status LowerAveragePool(LowerContext& op) {
  return op.SetOutput(AddAveragePool(op, op.input(0), op.opset() >= 10));
}

// The p-norm of the input, where `sum` gathers the powers.
absl::Status SetNorm(LowerContext& op,
                     absl::FunctionRef<Term(const Term&)> sum) {
  using enum schema::UnaryFunction;
  const int64_t p = op.Int("p", 2);
  if (p < 1) return Invalid("'p' is ", p, ", but must be positive");
  const Arithmetic math = op.math();
  if (p == 2) {
    return op.SetOutput(
        math.Apply(kSqrt, sum(math.Apply(kSquare, op.input(0)))));
  }
  const auto power = [&](const Term& x, double exponent) {
    return p == 1 ? x
                  : math.Apply(schema::BinaryFunction::kPower, x,
                               math.Scalar(exponent, op.element(0)));
  };
  const auto exponent = static_cast<double>(p);
  return op.SetOutput(
      power(sum(power(math.Apply(kAbs, op.input(0)), exponent)), 1 / exponent));
}

absl::Status LowerLpPool(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(PoolWindows pool,
                           ReadPoolWindows(op, op.opset() >= 18));
  if (op.opset() >= 18 && op.Flag("ceil_mode")) pool = RoundedUp(pool);
  return SetNorm(op, [&](const Term& x) {
    return AddPool(op.builder(), PoolFunction::kSum, x, pool);
  });
}

Term ReduceSpatial(const LowerContext& op, schema::ReduceFunction function,
                   const Term& x) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  return ReduceSpan(op.builder(), function, x, kFirstSpatialAxis, op.rank(0));
}

absl::Status LowerGlobalAveragePool(LowerContext& op) {
  return op.SetOutput(
      ReduceSpatial(op, schema::ReduceFunction::kMean, op.input(0)));
}

absl::Status LowerGlobalMaxPool(LowerContext& op) {
  return op.SetOutput(
      ReduceSpatial(op, schema::ReduceFunction::kMaximum, op.input(0)));
}

absl::Status LowerGlobalLpPool(LowerContext& op) {
  return SetNorm(op, [&](const Term& x) {
    return ReduceSpatial(op, schema::ReduceFunction::kSum, x);
  });
}

absl::Status LowerMaxUnpool(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3, graph::kMaxRank));
  Shape shape = op.shape(0);
  const int count = op.rank(0) - kFirstSpatialAxis;
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int32_t> taps,
                           WindowNumbers(op, "kernel_shape", count, 1));
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int32_t> strides,
                           WindowNumbers(op, "strides", count, 1));
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int32_t> pads,
                           WindowNumbers(op, "pads", 2 * count, 0));
  for (int i = 0; i < count; ++i) {
    Dim& extent = shape[kFirstSpatialAxis + i];
    extent = (extent - 1) * strides[i] + taps[i] - pads[i] - pads[count + i];
  }
  if (op.has_input(2)) {
    WEEBILL_ASSIGN_OR_RETURN(
        shape, op.builder().DimsOf(op.input(2), /*may_be_negative=*/false));
  }
  return op.SetOutput(AddUnpool(op.builder(), op.input(0), op.input(1), shape));
}

// Its sums are a pool along the channels.
absl::Status LowerLrn(LowerContext& op) {
  using enum schema::BinaryFunction;
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  const int64_t size = op.Int("size");
  if (size < 1 || size > ops::kMaxWindowParameter) {
    return Invalid("'size' is ", size, ", but must be from 1 to ",
                   ops::kMaxWindowParameter);
  }
  const Arithmetic math = op.math();
  const auto number = [&](double x) { return math.Scalar(x, op.element(0)); };
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId squares,
      math.Apply(schema::UnaryFunction::kSquare, op.input(0)));
  Term factor = PoolAlong(op.builder(), PoolFunction::kSum, squares, 1,
                          {1, 1, schema::Padding::kSameUpper, 0, 0},
                          static_cast<int32_t>(size));
  factor =
      math.Apply(kMultiply, factor,
                 number(op.Float("alpha", 1e-4F) / static_cast<double>(size)));
  factor = math.Apply(kAdd, factor, number(op.Float("bias", 1)));
  factor = math.Apply(kPower, factor, number(-op.Float("beta", 0.75F)));
  return op.SetOutput(math.Apply(kMultiply, factor, op.input(0)));
}

constexpr Lowering kPoolRows[] = {
    {"AveragePool",
     LowerAveragePool,
     {7},
     {1},
     "auto_pad ceil_mode count_include_pad dilations kernel_shape! pads "
     "strides"},
    {"GlobalAveragePool", LowerGlobalAveragePool, {1}, {1}},
    {"GlobalLpPool", LowerGlobalLpPool, {2}, {1}, "p"},
    {"GlobalMaxPool", LowerGlobalMaxPool, {1}, {1}},
    {"LRN", LowerLrn, {1}, {1}, "alpha beta bias size!"},
    {"LpPool",
     LowerLpPool,
     {2},
     {1},
     "auto_pad ceil_mode dilations kernel_shape! p pads strides"},
    {"MaxPool",
     LowerMaxPool,
     {1},
     {1, 0, 2},
     "auto_pad ceil_mode dilations kernel_shape! pads storage_order strides",
     "Indices are for up to three spatial axes."},
    {"MaxUnpool",
     LowerMaxUnpool,
     {9},
     {2, 1},
     "kernel_shape! pads strides",
     "Indices count within `output_shape`, as in ONNX Runtime."},
};

}  // namespace

Term AddAveragePool(LowerContext& op, ValueId input, bool has_ceil_mode) {
  WEEBILL_ASSIGN_OR_RETURN(const PoolWindows stated,
                           ReadPoolWindows(op, op.opset() >= 19));
  const PoolWindows pool =
      has_ceil_mode && op.Flag("ceil_mode") ? RoundedUp(stated) : stated;
  bool padded = false;
  bool overhangs = false;
  double taps = 1;
  for (size_t i = 0; i < pool.taps.size(); ++i) {
    const schema::Window& window = stated.windows[i];
    padded |= window.padding() != schema::Padding::kExplicit ||
              window.pad_before() + window.pad_after() > 0;
    overhangs |= pool.windows[i].pad_after() > window.pad_after();
    taps *= pool.taps[i];
  }
  ops::GraphBuilder& builder = op.builder();
  if (!op.Flag("count_include_pad") || !padded) {
    return AddPool(builder, PoolFunction::kAverage, input, pool);
  }
  if (overhangs) return AverageOverPadding(op, input, stated, pool);
  const Term sums = AddPool(builder, PoolFunction::kSum, input, pool);
  return op.math().Apply(schema::BinaryFunction::kMultiply, sums,
                         op.math().Scalar(1 / taps, ElementOf(builder, input)));
}

std::span<const Lowering> PoolLowerings() { return kPoolRows; }

}  // namespace weebill::formats::onnx
