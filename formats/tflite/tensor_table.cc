#include "formats/tflite/tensor_table.h"

#include <algorithm>
#include <cstring>

#include "formats/errors.h"
#include "formats/tflite/encoding.h"
#include "formats/tflite/sparse.h"

namespace weebill::formats::tflite {
namespace {

using graph::Constant;

// Converters leave scales on tensors of other types, where they mean nothing.
bool MayBeQuantized(ElementType element, bool scaled_int32) {
  if (element == ElementType::kInt32) return scaled_int32;
  return graph::IsInteger(element) && graph::ElementSize(element) <= 2;
}

// The file's own bytes if they will do, else a copy.
absl::StatusOr<Constant> ToGraphForm(const Constant& data,
                                     const Encoding& stored,
                                     ops::ModuleBuilder& module) {
  const std::span<const uint8_t> bytes = data.as<uint8_t>();
  if (IsQuantizedUint8(stored)) {
    return module.NewConstant(bytes.size(), [&](void* copy) {
      std::ranges::transform(bytes, static_cast<uint8_t*>(copy),
                             [](uint8_t byte) { return byte ^ 0x80; });
    });
  }
  const auto address = reinterpret_cast<uintptr_t>(bytes.data());
  if (address % graph::ElementSize(stored.element) == 0) return data;
  return module.NewConstant(bytes.size(), [&](void* copy) {
    std::ranges::copy(bytes, static_cast<uint8_t*>(copy));
  });
}

}  // namespace

Shape TensorInfo::StoredShape() const {
  const std::vector<int> extents = ToVector(table->shape());
  return {extents.begin(), extents.end()};
}

std::vector<int64_t> TensorInfo::Signature() const {
  const std::vector<int> extents = ToVector(table->shape());
  std::vector<int64_t> signature(extents.begin(), extents.end());
  if (SizeOf(table->shape_signature()) == SizeOf(table->shape())) {
    for (size_t axis = 0; axis < signature.size(); ++axis) {
      if (table->shape_signature()->Get(axis) == -1) signature[axis] = -1;
    }
  }
  return signature;
}

absl::Status TensorInfo::Blame(const absl::Status& error) const {
  return InNamed(error, "tensor", name);
}

std::string TensorName(const fb::Tensor& tensor, int index) {
  const std::string_view name = TextOf(tensor.name());
  return name.empty() ? Joined({"tensor_", index}) : std::string(name);
}

absl::StatusOr<TensorInfo*> TensorTable::Get(const fb::SubGraph& subgraph,
                                             int64_t index, bool scaled_int32) {
  WEEBILL_ASSIGN_OR_RETURN(const fb::Tensor* table, TensorAt(subgraph, index));
  WEEBILL_RETURN_IF_ERROR(file_.Charge(sizeof(int) + SizeOf(table->name())));
  if (const auto found = tensors_.find(table); found != tensors_.end()) {
    // Each use may check, compare or copy the scales.
    if (const Encoding& stored = found->second.stored; stored.quantized()) {
      WEEBILL_RETURN_IF_ERROR(file_.Charge(stored.quantization->scales.size()));
    }
    return &found->second;
  }
  TensorInfo tensor = {table, TensorName(*table, static_cast<int>(index))};
  WEEBILL_RETURN_IF_ERROR(tensor.Blame(Read(subgraph, scaled_int32, tensor)));
  return &tensors_.emplace(table, std::move(tensor)).first->second;
}

absl::Status TensorTable::Read(const fb::SubGraph& subgraph, bool scaled_int32,
                               TensorInfo& tensor) {
  if (SizeOf(tensor.table->shape()) > graph::kMaxRank) {
    return Unsupported("the rank is ", SizeOf(tensor.table->shape()),
                       ", but at most ", graph::kMaxRank, " is supported");
  }
  if (tensor.table->external_buffer() != 0) {
    return Unsupported("its data is in another file, which is not supported");
  }
  WEEBILL_ASSIGN_OR_RETURN(tensor.stored.element,
                           ReadElementType(*tensor.table));
  if (MayBeQuantized(tensor.stored.element, scaled_int32)) {
    const absl::StatusOr<Encoding> encoding =
        ReadEncoding(file_, subgraph, *tensor.table, tensor.stored.element);
    if (encoding.ok()) tensor.stored = *encoding;
    tensor.scale_error = tensor.Blame(encoding.status());
  }
  return ReadData(tensor);
}

absl::Status TensorTable::ReadData(TensorInfo& tensor) {
  WEEBILL_ASSIGN_OR_RETURN(Constant data, file_.Buffer(tensor.table->buffer()));
  const fb::SparsityParameters* sparsity = tensor.table->sparsity();
  // Most tensors that are not constants point at an empty buffer.
  if (data.bytes == 0 && sparsity == nullptr) return absl::OkStatus();
  if (tensor.table->is_variable()) {
    return Invalid("a variable tensor may not have data");
  }
  const TensorType type(tensor.stored, tensor.StoredShape());
  WEEBILL_RETURN_IF_ERROR(graph::Validate(type));
  if (sparsity != nullptr) {
    WEEBILL_ASSIGN_OR_RETURN(data,
                             Densify(*sparsity, type, data, file_, module_));
  }
  const size_t needed =
      graph::ByteSize(type.element, graph::ElementCount(type.shape).value());
  if (data.bytes < needed) {
    return Invalid("its buffer has ", data.bytes, " bytes, but ",
                   ToString(type), " needs ", needed);
  }
  data.bytes = needed;
  WEEBILL_ASSIGN_OR_RETURN(tensor.data,
                           ToGraphForm(data, tensor.stored, module_));
  return absl::OkStatus();
}

}  // namespace weebill::formats::tflite
