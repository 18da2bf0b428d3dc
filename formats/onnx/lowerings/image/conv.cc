#include <limits>
#include <utility>
#include <vector>

#include "absl/strings/str_join.h"
#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/product.h"
#include "formats/onnx/lowerings/image/spatial.h"
#include "formats/volumes.h"
#include "ops/movement/transpose.h"
#include "ops/product/quantized/quantized_product.h"
#include "ops/window.h"

namespace weebill::formats::onnx {
namespace {

// What both directions read. The lists have an entry for each spatial axis.
struct ConvOptions {
  int groups;
  std::vector<int64_t> taps;
  std::vector<schema::Window> windows;
};

absl::StatusOr<ConvOptions> ReadConvOptions(LowerContext& op, ValueId input,
                                            ValueId weights) {
  const int rank = op.builder().rank(input);
  const Shape filter = op.builder().shape(weights);
  if (rank < 3 || rank > 5 || filter.size() != rank) {
    return Invalid("the input has rank ", rank, " and the weights rank ",
                   filter.size(), ", but they must both have 3, 4 or 5");
  }
  if (!graph::IsStatic(filter)) {
    return Unsupported("the weights have the shape ", graph::ToString(filter),
                       ", but it must be static");
  }
  const int64_t groups = op.Int("group", 1);
  if (groups < 1 || groups > std::numeric_limits<int32_t>::max() ||
      filter[0].value() % groups != 0) {
    return Invalid("'group' is ", groups,
                   ", but must be positive and divide the weights' first "
                   "extent, which is ",
                   filter[0].value());
  }
  ConvOptions options = {
      static_cast<int>(groups),
      *graph::StaticValues(std::span(filter).subspan(kFirstSpatialAxis))};
  const std::vector<int64_t> stated = op.Ints("kernel_shape");
  if (!stated.empty() && stated != options.taps) {
    return Invalid("'kernel_shape' is [", absl::StrJoin(stated, ", "),
                   "], but the weights have the shape ",
                   graph::ToString(filter));
  }
  WEEBILL_ASSIGN_OR_RETURN(options.windows,
                           ReadWindows(op, rank - kFirstSpatialAxis));
  return options;
}

// The weights have their outputs first, and then their inputs. Any dims have an
// entry for each spatial axis.
template <typename Conv>
Term Convolve(ops::GraphBuilder& builder, const ConvOptions& options,
              ValueIds inputs, ops::NodeArgs args) {
  const std::vector<schema::Window>& windows = options.windows;
  const int rank = builder.rank(inputs[0]);
  Conv conv;
  conv.attrs.groups = options.groups;
  conv.attrs.height = rank == 3 ? UnitWindow() : windows[windows.size() - 2];
  conv.attrs.width = windows.back();
  if (rank == 3 && !args.dims.empty()) args.dims.insert(args.dims.begin(), 1);
  WEEBILL_ASSIGN_OR_RETURN(inputs[0], ToChannelsLast(builder, inputs[0]));
  WEEBILL_ASSIGN_OR_RETURN(
      inputs[1], rank == 5
                     ? ops::AddTranspose(builder, inputs[1], {0, 3, 4, 2, 1})
                     : ToChannelsLast(builder, inputs[1]));
  return ToChannelsFirst(builder,
                         rank == 5
                             ? AddVolumeConv(builder, conv, windows[0],
                                             std::move(inputs), std::move(args))
                             : builder.Add(conv, inputs, std::move(args)),
                         rank);
}

absl::Status LowerConv(LowerContext& op) {
  return op.SetOutput(AddConv(op, op.inputs()));
}

// From [inputs, outputs / groups, ...] to [outputs, inputs / groups, ...].
Term OutputsFirst(ops::GraphBuilder& builder, ValueId weights, int groups) {
  Shape shape = builder.shape(weights);
  const Dim inputs = FloorDiv(shape[0], groups);
  WEEBILL_ASSIGN_OR_RETURN(
      weights, Reshaped(builder, weights,
                        {groups, inputs, shape[1],
                         graph::ElementCount(std::span(shape).subspan(2))}));
  WEEBILL_ASSIGN_OR_RETURN(weights,
                           ops::AddTranspose(builder, weights, {0, 2, 1, 3}));
  shape[0] = shape[1] * groups;
  shape[1] = inputs;
  return Reshaped(builder, weights, shape);
}

// Makes the window's padding explicit, and gives the output's extent. `spread`
// is that extent without padding.
absl::StatusOr<Dim> CropSpread(const Dim& input, const Dim& spread,
                               std::optional<int64_t> wanted,
                               schema::Window& window) {
  if (!wanted && window.padding() == schema::Padding::kExplicit) {
    return spread - window.pad_before() - window.pad_after();
  }
  const Dim total =
      Max(spread - (wanted ? Dim(*wanted) : input * window.stride()), 0);
  if (!total.is_static() || total.value() > ops::kMaxWindowParameter) {
    return Unsupported("the output's shape needs a padding of ",
                       total.ToString(), ", but that must be a number up to ",
                       ops::kMaxWindowParameter);
  }
  const auto half = static_cast<int32_t>(total.value() / 2);
  const auto rest = static_cast<int32_t>(total.value() - half);
  const bool upper = window.padding() == schema::Padding::kSameUpper;
  window = {window.stride(), window.dilation(), schema::Padding::kExplicit,
            upper ? half : rest, upper ? rest : half};
  return wanted ? Dim(*wanted) : spread - total;
}

absl::Status LowerConvTranspose(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ConvOptions options,
                           ReadConvOptions(op, op.input(0), op.input(1)));
  const int count = op.rank(0) - kFirstSpatialAxis;
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int32_t> extra,
                           WindowNumbers(op, "output_padding", count, 0));
  // Some exporters put the batch and the channels before the rest.
  const std::vector<int64_t> wanted = op.Ints("output_shape");
  if (!wanted.empty() && wanted.size() != count &&
      wanted.size() != op.rank(0)) {
    return Invalid("'output_shape' has ", wanted.size(),
                   " entries, but must have ", count);
  }
  Dims size(count);
  for (int i = 0; i < count; ++i) {
    schema::Window& window = options.windows[i];
    const Dim& input = op.shape(0)[kFirstSpatialAxis + i];
    const Dim spread = (input - 1) * window.stride() + extra[i] + 1 +
                       Dim(options.taps[i] - 1) * window.dilation();
    std::optional<int64_t> extent;
    if (!wanted.empty()) extent = wanted[wanted.size() - count + i];
    WEEBILL_ASSIGN_OR_RETURN(size[i],
                             CropSpread(input, spread, extent, window));
  }
  ValueIds inputs = op.inputs();
  WEEBILL_ASSIGN_OR_RETURN(
      inputs[1], OutputsFirst(op.builder(), inputs[1], options.groups));
  return op.SetOutput(Convolve<ops::TransposeConv>(
      op.builder(), options, std::move(inputs), {.dims = std::move(size)}));
}

constexpr Lowering kConvRows[] = {
    {"Conv",
     LowerConv,
     {1},
     {2, 1},
     kConvAttributes,
     "Up to three spatial axes. Not double."},
    {"ConvTranspose",
     LowerConvTranspose,
     {1},
     {2, 1},
     "auto_pad dilations group kernel_shape output_padding output_shape pads "
     "strides",
     "Up to three spatial axes, which are static if `output_shape` is given. "
     "Not double."},
};

}  // namespace

Term AddConv(LowerContext& op, ValueIds inputs,
             std::optional<Encoding> result) {
  WEEBILL_ASSIGN_OR_RETURN(const ConvOptions options,
                           ReadConvOptions(op, inputs[0], inputs[1]));
  if (options.windows.size() == 3 && inputs.size() > ops::kProductInputScales) {
    return Unsupported(
        "over three spatial axes, the input's scale and zero point must be "
        "constants");
  }
  return Convolve<ops::Conv>(op.builder(), options, std::move(inputs),
                             {.result = std::move(result)});
}

std::span<const Lowering> ConvLowerings() { return kConvRows; }

}  // namespace weebill::formats::onnx
