#include "formats/tosa/block.h"

#include <bit>
#include <cstring>

#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::tosa {
namespace {

int64_t SignedBitsAt(const void* stored, DType type) {
  const int bytes = StoredSize(type);
  uint64_t bits = 0;
  std::memcpy(&bits, stored, bytes);
  const int spare = 64 - 8 * bytes;
  return static_cast<int64_t>(bits << spare) >> spare;
}

}  // namespace

int64_t Tensor::Integer(int64_t index) const {
  return SignedBitsAt(data.as<uint8_t>().data() + index * StoredSize(type),
                      type);
}

double NumberAt(const void* stored, DType type) {
  const int64_t bits = SignedBitsAt(stored, type);
  if (type == DType::FP16) {
    return ops::reference::HalfToFloat(static_cast<uint16_t>(bits));
  }
  if (type == DType::FP32) {
    return std::bit_cast<float>(static_cast<int32_t>(bits));
  }
  return static_cast<double>(bits);
}

std::vector<int64_t> Tensor::Integers() const {
  std::vector<int64_t> values(size());
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] = Integer(i);
  return values;
}

ElementType ElementOf(DType type) {
  switch (type) {
    case DType::BOOL:
      return ElementType::kBool;
    case DType::INT8:
      return ElementType::kInt8;
    case DType::INT16:
      return ElementType::kInt16;
    case DType::INT32:
      return ElementType::kInt32;
    case DType::FP16:
      return ElementType::kFloat16;
    case DType::FP32:
      return ElementType::kFloat32;
    default:
      return ElementType::kInt64;
  }
}

int StoredSize(DType type) {
  if (type == DType::INT48) return 6;
  return static_cast<int>(graph::ElementSize(ElementOf(type)));
}

graph::TensorType TypeOf(const Tensor& tensor) {
  return {ElementOf(tensor.type), graph::ToDims(tensor.shape)};
}

std::string ToString(const Tensor& tensor) {
  return TypeName(tensor.type) + graph::ToString(tensor.shape);
}

std::string TypeName(DType type) {
  const std::string name = fb::EnumNameDType(type);
  return name.empty() ? absl::StrCat("type ", static_cast<uint32_t>(type))
                      : name;
}

std::string OperatorName(fb::Op code) {
  const std::string name = fb::EnumNameOp(code);
  return name.empty() ? absl::StrCat("operator ", static_cast<uint32_t>(code))
                      : name;
}

absl::Status Blame(const Operator& op, const absl::Status& status) {
  if (status.ok()) return status;
  const std::string name(op.outputs.empty() ? "" : op.output().name);
  return graph::WithContext(status, absl::StrCat("node '", name, "' (",
                                                 OperatorName(op.code()), ")"));
}

}  // namespace weebill::formats::tosa
