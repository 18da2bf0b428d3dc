#include "formats/onnx/file/tensors.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <vector>

#include "formats/onnx/file/external_data.h"
#include "formats/onnx/file/wire.h"
#include "memory/block.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::onnx {
namespace {

using graph::Constant;
using graph::ElementType;
using graph::Invalid;

struct TensorMessage {
  DataType type = DataType::kUndefined;
  std::vector<int64_t> extents;
  // Raw data, or the parts of a list of floats or doubles: the same bytes.
  std::vector<std::string_view> parts;
  std::vector<int64_t> integers;
  bool is_external = false;
  ExternalKeys external;
};

absl::Status ParseExternalKey(std::string_view message, ExternalKeys& keys) {
  std::string_view pair[2];
  WEEBILL_RETURN_IF_ERROR(ForEachField(message, [&](const Field& field) {
    if (field.number <= 2) pair[field.number - 1] = field.bytes;
    return absl::OkStatus();
  }));
  keys[pair[0]] = pair[1];
  return absl::OkStatus();
}

absl::Status ParseTensor(std::string_view message, TensorMessage& tensor) {
  enum : uint8_t {
    kExtents = 1,
    kType = 2,
    kFloats = 4,
    kInt32s = 5,
    kInt64s = 7,
    kRaw = 9,
    kDoubles = 10,
    kUint64s = 11,
    kExternalKey = 13,
    kLocation = 14,
  };
  return ForEachField(message, [&](const Field& field) {
    switch (field.number) {
      case kExtents:
        return field.AppendTo(tensor.extents);
      case kType:
        tensor.type = static_cast<DataType>(field.integer);
        break;
      case kInt32s:
      case kInt64s:
      case kUint64s:
        return field.AppendTo(tensor.integers);
      case kFloats:
      case kDoubles:
      case kRaw:
        if (!field.bytes.empty()) tensor.parts.push_back(field.bytes);
        break;
      case kExternalKey:
        return ParseExternalKey(field.bytes, tensor.external);
      case kLocation:
        tensor.is_external = field.integer != 0;
        break;
      default:
        break;
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<graph::TensorType> TypeOfTensor(DataType data_type,
                                               graph::Extents extents) {
  WEEBILL_ASSIGN_OR_RETURN(const ElementType element, InnerElement(data_type));
  graph::TensorType type = {element, graph::ToDims(extents)};
  WEEBILL_RETURN_IF_ERROR(Validate(type));
  return type;
}

// An element type with as many bits as the file gives each element.
ElementType StoredWidth(DataType type, ElementType inner) {
  if (type == DataType::kFloat16 || type == DataType::kBfloat16) {
    return ElementType::kUint16;
  }
  return type == DataType::kUint4 ? ElementType::kInt4 : inner;
}

// The bytes that raw data would have, from whichever field holds them.
absl::StatusOr<Constant> InlineBytes(const TensorMessage& tensor,
                                     ElementType stored, const Constant& file) {
  if (tensor.parts.size() == 1 && tensor.integers.empty()) {
    return Constant{{file.data, tensor.parts[0].data()},
                    tensor.parts[0].size()};
  }
  if (!tensor.integers.empty() &&
      (graph::IsFloat(stored) || !tensor.parts.empty())) {
    return Invalid("its data is in a field that does not suit its type");
  }
  std::vector<char> bytes;
  for (const std::string_view part : tensor.parts) {
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  for (const int64_t& integer : tensor.integers) {
    const char* low = reinterpret_cast<const char*>(&integer);
    bytes.insert(bytes.end(), low, low + graph::ElementSize(stored));
  }
  return Constant::From(std::move(bytes));
}

// Writes `bytes` of inner elements. `from` may have any alignment.
void WidenElements(DataType type, const uint8_t* from, void* to, size_t bytes) {
  if (type == DataType::kUint4) {
    for (size_t i = 0; i < bytes; ++i) {
      static_cast<uint8_t*>(to)[i] = (from[i / 2] >> (i % 2 * 4)) & 15;
    }
  } else if (type == DataType::kFloat16 || type == DataType::kBfloat16) {
    for (size_t i = 0; i < bytes / sizeof(float); ++i) {
      const auto bits =
          static_cast<uint16_t>(from[2 * i] | from[2 * i + 1] << 8);
      static_cast<float*>(to)[i] =
          type == DataType::kFloat16
              ? ops::reference::HalfToFloat(bits)
              : std::bit_cast<float>(uint32_t{bits} << 16);
    }
  } else {
    std::copy_n(from, bytes, static_cast<uint8_t*>(to));
  }
}

// The place of each value of a sparse tensor, from a list of places or one of
// coordinates.
absl::StatusOr<std::vector<int64_t>> SparsePlaces(const DecodedTensor& indices,
                                                  int64_t count,
                                                  graph::Extents extents) {
  const bool flat = indices.type.shape == graph::Shape{count};
  if (indices.data_type != DataType::kInt64 ||
      (!flat &&
       indices.type.shape != graph::Shape{count, std::ssize(extents)})) {
    return Invalid("the indices of its ", count, " values are ",
                   ToString(indices.type), ", but must be int64[", count,
                   "] or int64[", count, ", ", extents.size(), "]");
  }
  const int64_t total = graph::ElementCount(extents);
  const graph::Extents limits = flat ? graph::Extents(&total, 1) : extents;
  const int64_t* next = indices.data.as<int64_t>().data();
  std::vector<int64_t> places(count);
  for (int64_t& place : places) {
    for (const int64_t limit : limits) {
      const int64_t index = *next++;
      if (index < 0 || index >= limit) {
        return Invalid("it has the index ", index, ", which must be 0 to ",
                       limit - 1);
      }
      place = place * limit + index;
    }
  }
  return places;
}

}  // namespace

absl::StatusOr<DecodedTensor> TensorDecoder::DecodeDense(
    std::string_view message, ops::ModuleBuilder& module) {
  TensorMessage tensor;
  WEEBILL_RETURN_IF_ERROR(ParseTensor(message, tensor));
  DecodedTensor result = {tensor.type};
  WEEBILL_ASSIGN_OR_RETURN(result.type,
                           TypeOfTensor(tensor.type, tensor.extents));
  const ElementType inner = result.type.element;
  const ElementType width = StoredWidth(tensor.type, inner);
  const int64_t count = graph::ElementCount(graph::Extents(tensor.extents));
  const size_t stored_bytes = graph::ByteSize(width, count);
  WEEBILL_ASSIGN_OR_RETURN(
      const Constant stored,
      tensor.is_external ? MapExternalData(path_, tensor.external, stored_bytes)
                         : InlineBytes(tensor, width, file_));
  if (tensor.is_external) {
    module.AddModelBytes(stored.bytes);
    external_bytes_ += stored.bytes;
  }
  if (tensor.is_external && external_files_ != nullptr) {
    external_files_->insert(path_.substr(0, path_.rfind('/') + 1)
                                .append(tensor.external.at("location")));
  }
  if (stored.bytes != stored_bytes) {
    return Invalid(DataTypeName(tensor.type), graph::ToString(tensor.extents),
                   " needs ", stored_bytes, " bytes, but has ", stored.bytes);
  }

  // Small external tensors are copied, because each mapping takes whole pages.
  constexpr size_t kLeastMapped = size_t{1} << 16;
  const auto address = reinterpret_cast<uintptr_t>(stored.data.get());
  if (width == inner && address % graph::ElementSize(inner) == 0 &&
      (!tensor.is_external || stored_bytes >= kLeastMapped)) {
    result.data = stored;
    return result;
  }
  const size_t bytes = graph::ByteSize(inner, count);
  const auto fill = [&](void* to) {
    WidenElements(tensor.type, stored.as<uint8_t>().data(), to, bytes);
  };
  if (tensor.is_external) {
    WEEBILL_ASSIGN_OR_RETURN(result.data, module.NewConstant(bytes, fill));
    return result;
  }
  WEEBILL_ASSIGN_OR_RETURN(memory::Block block, memory::Block::Allocate(bytes));
  fill(block.data());
  const auto owner = std::make_shared<memory::Block>(std::move(block));
  result.data = {{owner, owner->data()}, bytes};
  return result;
}

absl::StatusOr<DecodedTensor> TensorDecoder::DecodeSparse(
    std::string_view message, ops::ModuleBuilder& module) {
  enum : uint8_t { kValues = 1, kIndices = 2, kExtents = 3 };
  std::string_view values_message;
  std::string_view indices_message;
  std::vector<int64_t> extents;
  WEEBILL_RETURN_IF_ERROR(ForEachField(message, [&](const Field& field) {
    if (field.number == kValues) values_message = field.bytes;
    if (field.number == kIndices) indices_message = field.bytes;
    return field.number == kExtents ? field.AppendTo(extents)
                                    : absl::OkStatus();
  }));
  WEEBILL_ASSIGN_OR_RETURN(const DecodedTensor values,
                           DecodeDense(values_message, module));
  WEEBILL_ASSIGN_OR_RETURN(const DecodedTensor indices,
                           DecodeDense(indices_message, module));
  const ElementType element = values.type.element;
  if (element == ElementType::kInt4) {
    return graph::Unsupported("a sparse tensor cannot be int4");
  }
  DecodedTensor result = {values.data_type};
  WEEBILL_ASSIGN_OR_RETURN(result.type,
                           TypeOfTensor(values.data_type, extents));
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> places,
      SparsePlaces(indices, ElementCount(values.type.shape).value(), extents));
  const size_t size = graph::ElementSize(element);
  const auto scatter = [&](void* dense) {
    for (size_t i = 0; i < places.size(); ++i) {
      std::memcpy(static_cast<char*>(dense) + places[i] * size,
                  &values.data.as<char>()[i * size], size);
    }
  };
  WEEBILL_ASSIGN_OR_RETURN(
      result.data,
      module.NewConstant(ElementCount(result.type.shape).value() * size,
                         scatter));
  return result;
}

absl::StatusOr<DecodedTensor> TensorDecoder::Decode(
    const StoredTensor& tensor, ops::ModuleBuilder& module) {
  const auto found = decoded_.find(tensor.message.data());
  if (found != decoded_.end()) return found->second;
  return decoded_[tensor.message.data()] =
             tensor.sparse ? DecodeSparse(tensor.message, module)
                           : DecodeDense(tensor.message, module);
}

}  // namespace weebill::formats::onnx
