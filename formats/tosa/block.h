#ifndef WEEBILL_FORMATS_TOSA_BLOCK_H_
#define WEEBILL_FORMATS_TOSA_BLOCK_H_

// A TOSA graph as its file declares it, with names resolved. Every shape is
// static, and is given for every tensor.

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "formats/flatbuffer.h"
#include "graph/constant.h"
#include "graph/status.h"
#include "graph/tensor_type.h"
#include "schema/tosa/graph_generated.h"

namespace weebill::formats::tosa {

namespace fb = schema::tosa;

using fb::DType;
using graph::ElementType;
using graph::Extents;
using graph::Invalid;
using graph::Unsupported;

struct Block;
struct Operator;

// A tensor, or a shape operand, which has the type SHAPE and one axis.
struct Tensor {
  std::string_view name;
  DType type = DType::UNKNOWN;
  std::vector<int64_t> shape;
  graph::Constant data;       // As the file has it, so perhaps misaligned.
  bool constant = false;      // Whether CONST or CONST_SHAPE makes it.
  std::string_view variable;  // The name of the variable that it stands for.
  // Null for an input or a variable, and until the block has been checked.
  const Operator* writer = nullptr;

  int rank() const { return static_cast<int>(shape.size()); }
  int64_t size() const { return graph::ElementCount(shape); }
  // One element of an integer constant or of a shape, with its sign.
  int64_t Integer(int64_t index = 0) const;
  std::vector<int64_t> Integers() const;
};

struct Operator {
  const fb::Operator* table;
  std::vector<const Tensor*> inputs;
  std::vector<const Tensor*> outputs;
  // The two that COND_IF or WHILE_LOOP names, in its attribute's order.
  std::vector<const Block*> callees;

  fb::Op code() const { return table->op(); }
  const Tensor& input(int index) const { return *inputs[index]; }
  const Tensor& output(int index = 0) const { return *outputs[index]; }
  // The table that `fb::Attribute` gives for this operator.
  template <typename T>
  const T& attribute() const {
    return *static_cast<const T*>(table->attribute());
  }
};

struct Block {
  std::string_view name;
  std::vector<Tensor> tensors;
  std::vector<const Tensor*> inputs;
  std::vector<const Tensor*> outputs;
  std::vector<Operator> operators;  // Each after those that make its inputs.

  size_t IndexOf(const Tensor* tensor) const { return tensor - tensors.data(); }
};

inline bool IsConstant(const Operator& op) {
  return op.code() == fb::Op::CONST || op.code() == fb::Op::CONST_SHAPE;
}
inline bool IsControlFlow(const Operator& op) {
  return op.code() == fb::Op::COND_IF || op.code() == fb::Op::WHILE_LOOP;
}

inline bool IsFloat(DType type) {
  return type == DType::FP32 || type == DType::FP16;
}
// How a graph holds a type that we support. INT48 is int64, as is SHAPE.
ElementType ElementOf(DType type);
// The bytes that one element takes in the file.
int StoredSize(DType type);
graph::TensorType TypeOf(const Tensor& tensor);
// One element of a float or an integer type, at any alignment.
double NumberAt(const void* stored, DType type);

// Such as "INT8[1, 10]".
std::string ToString(const Tensor& tensor);
std::string TypeName(DType type);
std::string OperatorName(fb::Op code);
// An error, with the operator and its first output before its message.
absl::Status Blame(const Operator& op, const absl::Status& status);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_BLOCK_H_
