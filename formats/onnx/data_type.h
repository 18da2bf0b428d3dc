#ifndef WEEBILL_FORMATS_ONNX_DATA_TYPE_H_
#define WEEBILL_FORMATS_ONNX_DATA_TYPE_H_

#include <cstdint>
#include <string>

#include "absl/status/statusor.h"
#include "graph/tensor_type.h"

namespace weebill::formats::onnx {

// ONNX's numbers for element types. A file may hold any other.
enum class DataType : int64_t {
  kUndefined = 0,
  kFloat = 1,
  kUint8 = 2,
  kInt8 = 3,
  kUint16 = 4,
  kInt16 = 5,
  kInt32 = 6,
  kInt64 = 7,
  kBool = 9,
  kFloat16 = 10,
  kDouble = 11,
  kUint32 = 12,
  kUint64 = 13,
  kComplex64 = 14,
  kBfloat16 = 16,
  kUint4 = 21,
  kInt4 = 22,
};

// Such as "bfloat16".
std::string DataTypeName(DataType type);

// How the type is held inside a graph: float16 and bfloat16 as float32, and
// uint4 as uint8.
absl::StatusOr<graph::ElementType> InnerElement(DataType type);

// How an app passes or receives the type.
absl::StatusOr<graph::ElementType> OuterElement(DataType type);

DataType DataTypeOf(graph::ElementType element);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_DATA_TYPE_H_
