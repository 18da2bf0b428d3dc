#include "formats/tflite/encoding.h"

#include <cstring>
#include <utility>

#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::tflite {
namespace {

using graph::Quantization;

constexpr std::pair<fb::TensorType, ElementType> kElementTypes[] = {
    {fb::TensorType::FLOAT32, ElementType::kFloat32},
    {fb::TensorType::FLOAT16, ElementType::kFloat16},
    {fb::TensorType::FLOAT64, ElementType::kFloat64},
    {fb::TensorType::INT4, ElementType::kInt4},
    {fb::TensorType::INT8, ElementType::kInt8},
    {fb::TensorType::UINT8, ElementType::kUint8},
    {fb::TensorType::INT16, ElementType::kInt16},
    {fb::TensorType::UINT16, ElementType::kUint16},
    {fb::TensorType::INT32, ElementType::kInt32},
    {fb::TensorType::UINT32, ElementType::kUint32},
    {fb::TensorType::INT64, ElementType::kInt64},
    {fb::TensorType::UINT64, ElementType::kUint64},
    {fb::TensorType::BOOL, ElementType::kBool},
    {fb::TensorType::COMPLEX64, ElementType::kComplex64},
    {fb::TensorType::RESOURCE, ElementType::kInt32},
};

// The elements of a constant tensor that holds scales or zero points.
template <typename Stored>
absl::StatusOr<std::vector<Stored>> ReadElements(File& file,
                                                 const fb::Tensor& tensor) {
  WEEBILL_ASSIGN_OR_RETURN(const graph::Constant data,
                           file.Buffer(tensor.buffer()));
  WEEBILL_RETURN_IF_ERROR(file.Charge(data.bytes));
  std::vector<Stored> elements(data.bytes / sizeof(Stored));
  if (!elements.empty()) {
    std::memcpy(elements.data(), data.data.get(),
                elements.size() * sizeof(Stored));
  }
  return elements;
}

absl::StatusOr<std::vector<float>> ReadBlockScales(File& file,
                                                   const fb::Tensor& tensor) {
  if (tensor.type() == fb::TensorType::FLOAT32) {
    return ReadElements<float>(file, tensor);
  }
  if (tensor.type() != fb::TensorType::FLOAT16) {
    return Unsupported("the blocks' scales must be float16 or float32");
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<uint16_t> halves,
                           ReadElements<uint16_t>(file, tensor));
  std::vector<float> scales;
  scales.reserve(halves.size());
  for (const uint16_t half : halves)
    scales.push_back(ops::reference::HalfToFloat(half));
  return scales;
}

absl::StatusOr<Quantization> ReadBlocks(
    File& file, const fb::SubGraph& subgraph,
    const fb::BlockwiseQuantization& blocks) {
  // A writer that leaves the field out seems to name tensor 0.
  const bool has_zero_points =
      flatbuffers::IsFieldPresent(&blocks,
                                  fb::BlockwiseQuantization::VT_ZERO_POINTS) &&
      blocks.zero_points() >= 0;
  if (has_zero_points || SizeOf(blocks.block_shape()) > 0) {
    return Unsupported(
        "quantized blocks must lie along the last axis, without zero points");
  }
  if (blocks.block_size() < 1) {
    return Invalid("the block size is ", blocks.block_size(),
                   ", but must be positive");
  }
  WEEBILL_ASSIGN_OR_RETURN(const fb::Tensor* scales,
                           TensorAt(subgraph, blocks.scales()));
  Quantization quantization = {.block_size = blocks.block_size()};
  WEEBILL_ASSIGN_OR_RETURN(quantization.scales, ReadBlockScales(file, *scales));
  quantization.zero_points.resize(quantization.scales.size());
  return quantization;
}

absl::StatusOr<Quantization> ReadScales(
    File& file, const fb::QuantizationParameters& parameters, int rank) {
  Quantization quantization = {.scales = ToVector(parameters.scale())};
  const size_t count = quantization.scales.size();
  WEEBILL_RETURN_IF_ERROR(
      file.Charge(sizeof(float) * (count + SizeOf(parameters.zero_point()))));
  for (const int64_t zero_point : ToVector(parameters.zero_point())) {
    if (!std::in_range<int32_t>(zero_point)) {
      return Invalid("a zero point is ", zero_point, ", which is out of range");
    }
    quantization.zero_points.push_back(static_cast<int32_t>(zero_point));
  }
  if (quantization.zero_points.size() <= 1) {  // One for all, or 0 for all.
    quantization.zero_points.resize(1);
    const int32_t shared = quantization.zero_points[0];
    quantization.zero_points.assign(count, shared);
  }
  // Some old files give a vector the axis of the filter that it belongs to.
  if (count > 1 && rank != 1) {
    quantization.axis = parameters.quantized_dimension();
  }
  return quantization;
}

// The shape that the scales must fit. A result need not declare one.
Shape ShapeForScales(const fb::Tensor& tensor, const Quantization& scales) {
  if (scales.per_tensor()) return {};
  const std::vector<int> extents = ToVector(tensor.shape());
  Shape shape(extents.begin(), extents.end());
  if (shape.empty() && scales.axis >= 0 && scales.axis < graph::kMaxRank) {
    shape.resize(scales.axis, 1);
    shape.emplace_back(std::ssize(scales.scales));
  }
  return shape;
}

Encoding Shifted(const Encoding& encoding, ElementType element, int shift) {
  auto quantization = std::make_shared<Quantization>(*encoding.quantization);
  for (int32_t& zero_point : quantization->zero_points) zero_point += shift;
  return {element, std::move(quantization)};
}

}  // namespace

absl::StatusOr<ElementType> ReadElementType(const fb::Tensor& tensor) {
  for (const auto& [theirs, ours] : kElementTypes) {
    if (theirs == tensor.type()) return ours;
  }
  const std::string_view name = fb::EnumNameTensorType(tensor.type());
  if (name.empty()) {
    return Unsupported("the element type ", static_cast<int>(tensor.type()),
                       " is unknown");
  }
  return Unsupported("the element type ", name, " is not supported");
}

absl::StatusOr<Encoding> ReadEncoding(File& file, const fb::SubGraph& subgraph,
                                      const fb::Tensor& tensor,
                                      ElementType element) {
  const fb::QuantizationParameters* parameters = tensor.quantization();
  if (parameters == nullptr) return Encoding{element};
  Quantization quantization;
  if (const auto* blocks = parameters->details_as_BlockwiseQuantization()) {
    WEEBILL_ASSIGN_OR_RETURN(quantization, ReadBlocks(file, subgraph, *blocks));
  } else if (parameters->details_type() != fb::QuantizationDetails::NONE) {
    return Unsupported(
        "scales must be per tensor, along one axis or in blocks, but are of "
        "kind ",
        static_cast<int>(parameters->details_type()));
  } else if (SizeOf(parameters->scale()) == 0) {
    return Encoding{element};
  } else {
    WEEBILL_ASSIGN_OR_RETURN(
        quantization, ReadScales(file, *parameters, SizeOf(tensor.shape())));
  }
  const Shape shape = ShapeForScales(tensor, quantization);
  Encoding encoding = {element,
                       std::make_shared<Quantization>(std::move(quantization))};
  WEEBILL_RETURN_IF_ERROR(graph::Validate(TensorType(encoding, shape)));
  return encoding;
}

Encoding InGraph(const Encoding& stored) {
  return IsQuantizedUint8(stored) ? Shifted(stored, ElementType::kInt8, -128)
                                  : stored;
}

absl::StatusOr<ValueId> ToUint8(ops::GraphBuilder& builder, ValueId value) {
  const TensorType type = builder.type(value);
  if (type.element != ElementType::kInt8 || !type.quantized()) return value;
  return Arithmetic(builder).Convert(value,
                                     Shifted(type, ElementType::kUint8, 128));
}

absl::StatusOr<ValueId> Conform(ops::GraphBuilder& builder, ValueId value,
                                const Encoding& stored) {
  const Encoding wanted = InGraph(stored);
  if (wanted.element == ElementType::kUint8) {
    WEEBILL_ASSIGN_OR_RETURN(value, ToUint8(builder, value));
  }
  const ElementType element = ElementOf(builder, value);
  if (element == wanted.element) return Reinterpret(builder, value, wanted);
  if (element != stored.element) {
    return Invalid("the file declares ", graph::ElementName(stored.element),
                   ", but the value is ", graph::ElementName(element));
  }
  WEEBILL_ASSIGN_OR_RETURN(value, Reinterpret(builder, value, stored));
  return Arithmetic(builder).Convert(value, wanted);
}

}  // namespace weebill::formats::tflite
