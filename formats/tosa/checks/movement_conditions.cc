#include <vector>

#include "formats/tosa/checks/conditions.h"
#include "formats/tosa/checks/level.h"

namespace weebill::formats::tosa {
namespace {

// The elements of a shape operand. They are small enough to add and multiply.
absl::StatusOr<std::vector<int64_t>> ShapeOperand(const Tensor& operand,
                                                  std::string_view what,
                                                  int64_t count,
                                                  int64_t least) {
  WEEBILL_RETURN_IF_ERROR(ExpectLength(what, operand.size(), count));
  std::vector<int64_t> values = operand.Integers();
  for (const int64_t value : values) {
    WEEBILL_RETURN_IF_ERROR(ExpectRange(
        "an element of its " + std::string(what), value, least, INT32_MAX));
  }
  return values;
}

}  // namespace

absl::Status CheckConcat(const Operator& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectAxis(op));
  const int axis = op.attribute<fb::AlongAxis>().axis();
  std::vector<int64_t> shape = op.input(0).shape;
  int64_t total = 0;
  for (const Tensor* input : op.inputs) {
    if (input->rank() > axis) shape[axis] = input->shape[axis];
    WEEBILL_RETURN_IF_ERROR(ExpectShape(*input, "input", shape));
    total += shape[axis];
  }
  shape[axis] = total;
  return ExpectShape(op.output(), "output", shape);
}

absl::Status CheckPad(const Operator& op) {
  std::vector<int64_t> shape = op.input(0).shape;
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> padding,
      ShapeOperand(op.input(1), "padding", 2 * std::ssize(shape), 0));
  for (size_t i = 0; i < padding.size(); ++i) shape[i / 2] += padding[i];
  return ExpectShape(op.output(), "output", shape);
}

absl::Status CheckReshape(const Operator& op) {
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> shape,
      ShapeOperand(op.input(1), "shape", op.output().rank(), 1));
  if (op.input(0).size() != op.output().size()) {
    return Invalid("its output has ", op.output().size(),
                   " elements, but must have the input's ", op.input(0).size());
  }
  return ExpectShape(op.output(), "output", shape);
}

absl::Status CheckReverse(const Operator& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectAxis(op));
  return CheckSameShape(op);
}

absl::Status CheckSlice(const Operator& op) {
  const Tensor& input = op.input(0);
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> start,
                           ShapeOperand(op.input(1), "start", input.rank(), 0));
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> size,
                           ShapeOperand(op.input(2), "size", input.rank(), 1));
  for (int axis = 0; axis < input.rank(); ++axis) {
    WEEBILL_RETURN_IF_ERROR(ExpectRange(
        "the slice's end", start[axis] + size[axis], 1, input.shape[axis]));
  }
  return ExpectShape(op.output(), "output", size);
}

absl::Status CheckTile(const Operator& op) {
  const Tensor& input = op.input(0);
  WEEBILL_ASSIGN_OR_RETURN(
      std::vector<int64_t> shape,
      ShapeOperand(op.input(1), "multiples", input.rank(), 1));
  for (int axis = 0; axis < input.rank(); ++axis) {
    shape[axis] *= input.shape[axis];
  }
  return ExpectShape(op.output(), "output", shape);
}

absl::Status CheckTranspose(const Operator& op) {
  const auto* permutation = op.attribute<fb::Transpose>().perms();
  const Tensor& input = op.input(0);
  WEEBILL_RETURN_IF_ERROR(ExpectRange(
      "the length of perms", SizeOf(permutation), input.rank(), input.rank()));
  std::vector<int64_t> shape;
  int seen = 0;
  for (const int axis : *permutation) {
    WEEBILL_RETURN_IF_ERROR(
        ExpectRange("an element of perms", axis, 0, input.rank() - 1));
    if ((seen >> axis & 1) != 0) {
      return Invalid("perms has ", axis,
                     " twice, but must have each axis once");
    }
    seen |= 1 << axis;
    shape.push_back(input.shape[axis]);
  }
  return ExpectShape(op.output(), "output", shape);
}

absl::Status CheckGather(const Operator& op) {
  const Extents values = op.input(0).shape;
  const int64_t count = op.input(1).shape[1];
  WEEBILL_RETURN_IF_ERROR(
      ExpectShape(op.input(1), "indices", {{values[0], count}}));
  return ExpectShape(op.output(), "output", {{values[0], count, values[2]}});
}

absl::Status CheckScatter(const Operator& op) {
  const Extents values = op.input(0).shape;
  const int64_t count = op.input(1).shape[1];
  WEEBILL_RETURN_IF_ERROR(
      ExpectShape(op.input(1), "indices", {{values[0], count}}));
  WEEBILL_RETURN_IF_ERROR(
      ExpectShape(op.input(2), "input", {{values[0], count, values[2]}}));
  return CheckSameShape(op);
}

absl::Status CheckVariableAccess(const Operator& op) {
  const Tensor& variable =
      op.code() == fb::Op::VARIABLE_READ ? op.input(0) : op.output();
  if (variable.variable.empty()) {
    return Invalid("tensor '", variable.name, "' must be a variable");
  }
  return CheckSameShape(op);
}

}  // namespace weebill::formats::tosa
