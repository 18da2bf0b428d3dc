#include <algorithm>
#include <utility>

#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/conv3d.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/quantized/add_product.h"
#include "ops/product/transpose_conv.h"

namespace weebill::formats::tflite {
namespace {

struct Operands {
  ValueId input;
  ValueId weights;
  ValueId bias = kNoValue;
  // Counts only where a float input meets integer weights.
  ops::DynamicRange range = ops::DynamicRange::kAsymmetric;
};

ops::DynamicRange RangeOf(bool asymmetric) {
  return asymmetric ? ops::DynamicRange::kAsymmetric
                    : ops::DynamicRange::kSymmetric;
}

// Every product is added here.
template <typename Product>
absl::StatusOr<ValueId> AddProduct(LowerContext& op, Product product,
                                   Operands operands, const Dims& dims = {}) {
  ops::GraphBuilder& builder = op.builder();
  const TensorType weights = builder.type(operands.weights);
  if (graph::IsInteger(weights.element) && !weights.quantized() &&
      op.output_encoding().element != ElementType::kInt32) {
    return Invalid("the weights are ", graph::ToString(weights),
                   ", so they must have a scale");
  }
  if (operands.bias != kNoValue) {
    // LiteRT only counts a bias's elements, so it may have any rank.
    const Dim count = graph::ElementCount(builder.shape(operands.bias));
    WEEBILL_ASSIGN_OR_RETURN(operands.bias,
                             Reshaped(builder, operands.bias, {count}));
  }
  return ops::AddProduct(builder, std::move(product),
                         {operands.input, operands.weights, operands.bias},
                         {.dims = dims, .result = op.output_encoding()},
                         operands.range);
}

// The input's channels over those that each filter reads.
absl::StatusOr<int> GroupCount(const Dim& channels, const Dim& per_group) {
  if (!channels.is_static() || !per_group.is_static()) return 1;
  if (per_group.value() == 0 || channels.value() % per_group.value() != 0 ||
      !std::in_range<int>(channels.value())) {
    return Invalid("the input has ", channels.value(),
                   " channels, but must have a multiple of the filter's ",
                   per_group.value(), ", below 2^31");
  }
  return static_cast<int>(channels.value() / per_group.value());
}

template <typename Options>
absl::Status LowerConvWith(LowerContext& op, ValueId weights,
                           const Dim& channels, ops::DynamicRange range) {
  const auto& options = op.options<Options>();
  ops::Conv conv;
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.height,
                           MakeWindow(options.padding(), options.stride_h(),
                                      options.dilation_h_factor()));
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.width,
                           MakeWindow(options.padding(), options.stride_w(),
                                      options.dilation_w_factor()));
  WEEBILL_ASSIGN_OR_RETURN(
      conv.attrs.groups,
      GroupCount(channels, ExtentOf(op.builder(), weights, 3)));
  return op.SetActivatedOutput(
      AddProduct(op, std::move(conv),
                 {op.input(0), weights, op.input(2), range}),
      options.fused_activation_function());
}

absl::Status LowerConv(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 4));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 4));

  // LiteRT quantizes symmetrically for one group whose scales are all the same.
  const TensorType& type = op.type(1);
  const bool scales_differ =
      type.quantized() && std::ranges::min(type.quantization->scales) !=
                              std::ranges::max(type.quantization->scales);
  const bool grouped =
      op.shape(0)[3].is_static() && op.shape(0)[3] != type.shape[3];
  return LowerConvWith<fb::Conv2DOptions>(op, op.input(1), op.shape(0)[3],
                                          RangeOf(scales_differ || grouped));
}

// As in LiteRT, the shapes settle the multiplier. Old files misstate it, so the
// option counts only where the input's channels are dynamic.
absl::Status LowerDepthwiseConv(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 4));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 4));
  WEEBILL_RETURN_IF_ERROR(op.builder().RequireEqual(
      op.shape(1)[0], 1, "the first extent of the filter"));
  Dim channels = op.shape(0)[3];
  if (!channels.is_static()) {
    const auto& options = op.options<fb::DepthwiseConv2DOptions>();
    channels =
        FloorDiv(op.shape(1)[3], std::max(options.depth_multiplier(), 1));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId weights,
      ops::AddTranspose(op.builder(), op.input(1), {3, 1, 2, 0}));
  return LowerConvWith<fb::DepthwiseConv2DOptions>(
      op, weights, channels, ops::DynamicRange::kAsymmetric);
}

absl::Status LowerFullyConnected(LowerContext& op) {
  const auto& options = op.options<fb::FullyConnectedOptions>();
  if (options.weights_format() !=
      fb::FullyConnectedOptionsWeightsFormat::DEFAULT) {
    return Unsupported("the weights format is ",
                       static_cast<int>(options.weights_format()),
                       ", but must be 0 (DEFAULT)");
  }
  if (flatbuffers::VectorLength(options.quant_spec()) != 0) {
    return Unsupported("it has a quant_spec, which must be empty");
  }
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 2));
  ops::GraphBuilder& builder = op.builder();
  const Dim& depth = op.shape(1)[1];
  const bool keeps_axes = options.keep_num_dims();

  Shape rows = op.shape(0);
  if (keeps_axes) WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 1, graph::kMaxRank));
  if (keeps_axes && rows.size() == 1) rows.insert(rows.begin(), 1);
  if (!keeps_axes) rows = {FloorDiv(graph::ElementCount(rows), depth), depth};
  WEEBILL_ASSIGN_OR_RETURN(const ValueId input,
                           Reshaped(builder, op.input(0), rows));

  ops::MatMul product;
  product.attrs.transpose_b = true;

  // With scales in blocks, LiteRT is asymmetric whatever the option says.
  const bool in_blocks =
      op.type(1).quantized() && op.type(1).quantization->block_size != 0;
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId result,
      AddProduct(op, std::move(product),
                 {input, op.input(1), op.input(2),
                  RangeOf(in_blocks || options.asymmetric_quantize_inputs())}));
  WEEBILL_ASSIGN_OR_RETURN(
      result,
      AddActivation(builder, result, options.fused_activation_function()));
  if (!keeps_axes || op.rank(0) > 1) return op.SetOutput(result);
  return op.SetOutput(Reshaped(builder, result, {op.shape(1)[0]}));
}

absl::Status LowerBatchMatMul(LowerContext& op) {
  const auto& options = op.options<fb::BatchMatMulOptions>();
  ops::MatMul product;
  product.attrs.transpose_a = options.adj_x();
  product.attrs.transpose_b = options.adj_y();
  Operands operands = {op.input(0), op.input(1), kNoValue,
                       RangeOf(options.asymmetric_quantize_inputs())};
  if (op.output_encoding().element == ElementType::kInt32) {
    // LiteRT then multiplies the stored numbers, whatever their zero points.
    WEEBILL_ASSIGN_OR_RETURN(operands.input, op.StoredInput(0));
    WEEBILL_ASSIGN_OR_RETURN(operands.weights, op.StoredInput(1));
  }
  return op.SetOutput(AddProduct(op, std::move(product), operands));
}

absl::StatusOr<ops::TransposeConv> MakeTransposeConv(fb::Padding padding,
                                                     int stride_h,
                                                     int stride_w) {
  ops::TransposeConv conv;
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.height, MakeWindow(padding, stride_h));
  WEEBILL_ASSIGN_OR_RETURN(conv.attrs.width, MakeWindow(padding, stride_w));
  return conv;
}

// Inputs: the output's shape, weights, images and bias.
absl::Status LowerTransposeConv(LowerContext& op) {
  const auto& options = op.options<fb::TransposeConvOptions>();
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(const Dims shape, builder.DimsOf(op.input(0)));
  if (shape.size() != 4) {
    return Invalid("the output's shape has ", shape.size(),
                   " entries, but must have 4");
  }
  WEEBILL_ASSIGN_OR_RETURN(
      ops::TransposeConv conv,
      MakeTransposeConv(options.padding(), options.stride_h(),
                        options.stride_w()));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId result,
      AddProduct(op, std::move(conv), {op.input(2), op.input(1), op.input(3)},
                 {shape[1], shape[2]}));
  // The batch follows the input, so that a fixed shape does not pin it.
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(shape[3], op.shape(1)[0],
                                               "the output's channel count"));
  return op.SetActivatedOutput(result, options.fused_activation_function());
}

// The options of MediaPipe's operator are this struct, or its first fields.
struct MediaPipeTransposeConvOptions {
  static constexpr int32_t kSame = 1;
  static constexpr int32_t kValid = 2;

  int32_t padding;
  int32_t stride_w;
  int32_t stride_h;
  int32_t activation;
};

absl::Status LowerMediaPipeTransposeConv(LowerContext& op) {
  using Options = MediaPipeTransposeConvOptions;
  Options options = {};
  const std::span<const uint8_t> bytes = op.custom_options();
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof options),
              reinterpret_cast<uint8_t*>(&options));
  const bool same = options.padding == Options::kSame;
  if (!same && options.padding != Options::kValid) {
    return Invalid("the padding is ", options.padding,
                   ", but must be 1 (same) or 2 (valid)");
  }
  if (options.activation != 0) {
    return Unsupported("the activation is ", options.activation,
                       ", but must be 0 (none)");
  }
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 4));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 4));
  WEEBILL_ASSIGN_OR_RETURN(
      ops::TransposeConv conv,
      MakeTransposeConv(same ? fb::Padding::SAME : fb::Padding::VALID,
                        options.stride_h, options.stride_w));
  const auto extent = [&](int axis, int stride) {
    const Dim& input = op.shape(0)[axis];
    return same ? input * stride : (input - 1) * stride + op.shape(1)[axis];
  };
  return op.SetOutput(
      AddProduct(op, std::move(conv), {op.input(0), op.input(1), op.input(2)},
                 {extent(1, options.stride_h), extent(2, options.stride_w)}));
}

constexpr Lowering kProductRows[] = {
    {Builtin::BATCH_MATMUL,
     LowerBatchMatMul,
     {2},
     "float32, int8, int16, dynamic range"},
    {Builtin::CONV_2D,
     LowerConv,
     {2, 1},
     "float32, int8, uint8, int16, dynamic range"},
    {Builtin::CONV_3D, LowerConv3d, {2, 1}, "float32"},
    {Builtin::CONV_3D_TRANSPOSE, LowerTransposeConv3d, {3, 1}, "float32"},
    {Builtin::DEPTHWISE_CONV_2D,
     LowerDepthwiseConv,
     {2, 1},
     "float32, int8, uint8, int16, dynamic range"},
    {Builtin::FULLY_CONNECTED,
     LowerFullyConnected,
     {2, 1},
     "float32, int8, uint8, int16, dynamic range",
     "Weights may be int4, with scales in blocks too. None are shuffled."},
    {Builtin::TRANSPOSE_CONV,
     LowerTransposeConv,
     {3, 1},
     "float32, int8, uint8, int16, dynamic range"},
    {"Convolution2DTransposeBias",
     LowerMediaPipeTransposeConv,
     {2, 1},
     "float32"},
};

}  // namespace

std::span<const Lowering> ProductLowerings() { return kProductRows; }

}  // namespace weebill::formats::tflite
