#include "ops/product/stored_weights.h"

#include <algorithm>
#include <bit>
#include <utility>
#include <vector>

#include "ops/kernels/product/float_layouts.h"
#include "ops/product/conv.h"
#include "ops/product/float/weights.h"
#include "ops/product/matmul.h"
#include "ops/product/operands.h"
#include "ops/product/transpose_conv.h"
#include "ops/recurrent/gru.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/rnn.h"
#include "ops/recurrent/sequence.h"

namespace weebill::ops {
namespace {

using graph::Layout;

// Where the elements of a tensor lie, when it is seen as a matrix.
WeightMatrix MatrixOf(const TensorType& type, const void* data = nullptr,
                      bool transposed = false) {
  const int64_t channels = type.shape[0].value();
  const int64_t depth = ElementCount(std::span(type.shape).subspan(1)).value();
  return {static_cast<const int8_t*>(data), channels, depth,
          transposed ? 1 : depth, transposed ? channels : 1};
}

size_t PanelBytes(const TensorType& type, Layout layout) {
  const WeightMatrix matrix = MatrixOf(type);
  switch (layout) {
    case Layout::kInt8Panels:
      return Int8Panels{matrix.channels, matrix.depth}.bytes();
    case Layout::kInt4Panels:
      return Int4Panels{matrix.channels, matrix.depth}.bytes();
    default:
      return FloatWeightLayout{.channels = matrix.channels,
                               .depth = matrix.depth}
          .bytes();
  }
}

Layout PanelsFor(const TensorType& type) {
  if (type.rank() < 2 || ElementCount(type.shape) == 0)
    return Layout::kRowMajor;
  if (type.element == ElementType::kFloat32) return Layout::kFloatPanels;
  if (type.element == ElementType::kInt8) return Layout::kInt8Panels;
  if (type.element == ElementType::kInt4) return Layout::kInt4Panels;
  return Layout::kRowMajor;
}

bool IsProduct(const graph::Node& node) {
  return As<Conv>(node) || As<MatMul>(node) || As<TransposeConv>(node);
}

// The tuned integer kernels take int8 with one zero point for all weights.
bool SuitsIntegerKernels(const NodeView& in) {
  const TensorType& weights = in.type(kProductWeights);
  if (in.type(kProductInput).element != ElementType::kInt8) return false;
  if (!weights.quantized()) return true;
  const graph::Quantization& quantization = *weights.quantization;
  const auto [least, most] = std::ranges::minmax(quantization.zero_points);
  if (weights.element == ElementType::kInt4) {
    return least == 0 && most == 0 && quantization.block_size % 8 == 0;
  }
  return least == most && quantization.block_size == 0;
}

// Whether a transposed convolution's kernel visits the taps in their order.
bool KeepsTapOrder(const schema::TransposeConvT& attrs, const Shape& filters) {
  return (attrs.height.stride() == 1 && attrs.width.stride() == 1) ||
         (attrs.height.dilation() == 1 && attrs.width.dilation() == 1 &&
          filters[1].value() <= attrs.height.stride() &&
          filters[2].value() <= attrs.width.stride());
}

// The output channels that share their inputs, or 0 if the node's kernels have
// an order of their own.
int64_t ChannelsInPanels(const NodeView& in) {
  const TensorType& weights = in.type(kProductWeights);
  const Shape& shape = weights.shape;
  if (const auto* product = As<MatMul>(in.node())) {
    if (weights.rank() != 2) return 0;
    return shape[product->attrs.transpose_b ? 0 : 1].value();
  }
  const auto* transposed = As<TransposeConv>(in.node());
  if (weights.element == ElementType::kInt4 ||
      (transposed != nullptr &&
       !(IsFloatProduct(in) && KeepsTapOrder(transposed->attrs, shape)))) {
    return 0;
  }
  const int groups = transposed != nullptr ? transposed->attrs.groups
                                           : As<Conv>(in.node())->attrs.groups;
  const int64_t channels = shape[0].value() / groups;
  const bool whole_panels = channels % kFloatPanelWidth == 0 && shape[3] != 1;
  return groups == 1 || whole_panels ? channels : 0;
}

// Of one channel, from depth `begin` to `end`.
int32_t SumInt4(const WeightMatrix& matrix, int64_t channel, int64_t begin,
                int64_t end) {
  int64_t sum = 0;
  for (int64_t k = begin; k < end; ++k) {
    sum += HalfByteAt(
        matrix.data, channel * matrix.channel_stride + k * matrix.depth_stride);
  }
  return static_cast<int32_t>(sum);
}

}  // namespace

bool TakesPanels(const graph::Graph& graph, const graph::Node& node,
                 int input) {
  if (IsProduct(node)) return input == kProductWeights;
  return (As<Lstm>(node) || As<Gru>(node) || As<Rnn>(node)) &&
         input == kRecurrentWeights &&
         NodeView(graph, node).type(input).element == ElementType::kFloat32;
}

Layout BestLayout(const graph::Graph& graph, const graph::Node& node,
                  int input) {
  if (!TakesPanels(graph, node, input)) return Layout::kRowMajor;
  const NodeView in(graph, node);
  const Layout panels = PanelsFor(in.type(input));
  if (panels == Layout::kRowMajor || !IsProduct(node)) return panels;
  // A panel of one or two channels would be nearly all padding.
  const bool suits = ChannelsInPanels(in) > 2 &&
                     (IsFloatProduct(in) || SuitsIntegerKernels(in));
  return suits ? panels : Layout::kRowMajor;
}

std::optional<size_t> StoredBytes(const TensorType& type, Layout layout) {
  if (layout == Layout::kRowMajor) {
    return graph::ByteSize(type.element, ElementCount(type.shape).value());
  }
  if (layout != PanelsFor(type)) return std::nullopt;
  const size_t sums =
      layout == Layout::kFloatPanels ? 0 : type.shape[0].value();
  return PanelBytes(type, layout) + sums * sizeof(int32_t);
}

void PackToStore(const TensorType& type, const void* rows, bool transposed,
                 Layout layout, void* target) {
  const WeightMatrix matrix = MatrixOf(type, rows, transposed);
  const auto [data, channels, depth, channel_stride, depth_stride] = matrix;
  if (layout == Layout::kFloatPanels) {
    PackFloatPanels({static_cast<const float*>(rows), channels, depth,
                     channel_stride, depth_stride},
                    static_cast<float*>(target), depth * kFloatPanelWidth);
    return;
  }
  auto* panels = static_cast<int8_t*>(target);
  auto* sums = reinterpret_cast<int32_t*>(panels + PanelBytes(type, layout));
  if (layout == Layout::kInt8Panels) {
    const auto zero_point = static_cast<int8_t>(type.zero_point());
    Int8Panels{channels, depth}.Pack(matrix, zero_point, panels);
    SumWeights(matrix, zero_point, sums);
  } else {
    Int4Panels{channels, depth}.Pack(matrix, panels);
    SumInt4Weights(matrix, type, sums);
  }
}

Constant RowMajor(const graph::Value& value) {
  const Constant& stored = *value.constant;
  if (stored.layout == Layout::kRowMajor) return stored;
  const WeightMatrix matrix = MatrixOf(value.type, stored.data.get());
  const size_t bytes = *StoredBytes(value.type, Layout::kRowMajor);
  if (stored.layout == Layout::kFloatPanels) {
    std::vector<float> rows(bytes / sizeof(float));
    UnpackFloatPanels(stored.as<float>().data(), matrix.channels, matrix.depth,
                      rows.data());
    return Constant::From(std::move(rows));
  }
  std::vector<int8_t> rows(bytes);
  if (stored.layout == Layout::kInt8Panels) {
    Int8Panels{matrix.channels, matrix.depth}.Unpack(matrix.data, rows.data());
  } else {
    Int4Panels{matrix.channels, matrix.depth}.Unpack(matrix.data, rows.data());
  }
  return Constant::From(std::move(rows));
}

const int32_t* StoredSums(const graph::Value& value) {
  return value.constant->as<int32_t>().last(value.type.shape[0].value()).data();
}

void SumInt4Weights(const WeightMatrix& matrix, const Encoding& encoding,
                    int32_t* sums) {
  const int64_t size =
      encoding.quantized() ? encoding.quantization->block_size : 0;
  for (int64_t channel = 0; channel < matrix.channels; ++channel) {
    if (size == 0) {
      sums[channel] = SumInt4(matrix, channel, 0, matrix.depth);
      continue;
    }
    const float* scale =
        &encoding.quantization->scales[channel * (matrix.depth / size)];
    double sum = 0;
    for (int64_t k = 0; k < matrix.depth; k += size) {
      sum += double{*scale++} * SumInt4(matrix, channel, k, k + size);
    }
    sums[channel] = std::bit_cast<int32_t>(static_cast<float>(sum));
  }
}

}  // namespace weebill::ops
