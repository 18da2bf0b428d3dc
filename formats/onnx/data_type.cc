#include "formats/onnx/data_type.h"

#include <iterator>
#include <optional>

#include "formats/errors.h"
#include "graph/status.h"

namespace weebill::formats::onnx {
namespace {

using graph::ElementType;

struct DataTypeRow {
  const char* name;
  std::optional<ElementType> inner;
};

// By ONNX's number.
constexpr DataTypeRow kDataTypes[] = {
    {"undefined"},
    {"float32", ElementType::kFloat32},
    {"uint8", ElementType::kUint8},
    {"int8", ElementType::kInt8},
    {"uint16", ElementType::kUint16},
    {"int16", ElementType::kInt16},
    {"int32", ElementType::kInt32},
    {"int64", ElementType::kInt64},
    {"string"},
    {"bool", ElementType::kBool},
    {"float16", ElementType::kFloat32},
    {"float64", ElementType::kFloat64},
    {"uint32", ElementType::kUint32},
    {"uint64", ElementType::kUint64},
    {"complex64", ElementType::kComplex64},
    {"complex128"},
    {"bfloat16", ElementType::kFloat32},
    {"float8e4m3fn"},
    {"float8e4m3fnuz"},
    {"float8e5m2"},
    {"float8e5m2fnuz"},
    {"uint4", ElementType::kUint8},
    {"int4", ElementType::kInt4},
    {"float4e2m1"},
    {"float8e8m0"},
    {"uint2"},
    {"int2"},
    {"float6e2m3"},
    {"float6e3m2"},
};

const DataTypeRow* RowOf(DataType type) {
  const auto number = static_cast<uint64_t>(type);
  return number < std::size(kDataTypes) ? &kDataTypes[number] : nullptr;
}

}  // namespace

std::string DataTypeName(DataType type) {
  if (const DataTypeRow* row = RowOf(type)) return row->name;
  return Joined({"number ", static_cast<int64_t>(type)});
}

absl::StatusOr<ElementType> InnerElement(DataType type) {
  if (const DataTypeRow* row = RowOf(type); row != nullptr && row->inner) {
    return *row->inner;
  }
  return graph::Unsupported("the type ", DataTypeName(type),
                            " is not supported");
}

absl::StatusOr<ElementType> OuterElement(DataType type) {
  if (type == DataType::kFloat16) return ElementType::kFloat16;
  if (type == DataType::kBfloat16 || type == DataType::kUint4 ||
      type == DataType::kInt4) {
    return graph::Unsupported("the type ", DataTypeName(type),
                              " is supported only for constants");
  }
  return InnerElement(type);
}

DataType DataTypeOf(ElementType element) {
  if (element == ElementType::kFloat16) return DataType::kFloat16;
  for (const DataTypeRow& row : kDataTypes) {
    if (row.inner == element) return static_cast<DataType>(&row - kDataTypes);
  }
  return DataType::kUndefined;
}

}  // namespace weebill::formats::onnx
