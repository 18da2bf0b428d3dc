#include "formats/tosa/lowerings/softmax.h"

#include "ops/reduce/softmax.h"

namespace weebill::formats::tosa {
namespace {

// The first input of the operator that makes `tensor`, if that has this code.
// A reduction must be along the last axis. Null passes through.
const Tensor* InputOf(const Tensor* tensor, fb::Op code) {
  const Operator* writer = tensor == nullptr ? nullptr : tensor->writer;
  if (writer == nullptr || writer->code() != code) return nullptr;
  const bool reduces = code == fb::Op::REDUCE_MAX || code == fb::Op::REDUCE_SUM;
  if (reduces &&
      writer->attribute<fb::AlongAxis>().axis() != tensor->rank() - 1) {
    return nullptr;
  }
  return writer->inputs[0];
}

// The x of `powers * inverse`, if they are exp(x - max(x)) and 1 / sum(powers).
const Tensor* SoftmaxInput(const Tensor& powers, const Tensor& inverse) {
  const Tensor* shifted = InputOf(&powers, fb::Op::EXP);
  const Tensor* x = InputOf(shifted, fb::Op::SUB);
  const Tensor* sum = InputOf(&inverse, fb::Op::RECIPROCAL);
  // A variable may have changed since it was read.
  const bool matches =
      x != nullptr && x->variable.empty() &&
      InputOf(sum, fb::Op::REDUCE_SUM) == &powers &&
      InputOf(shifted->writer->inputs[1], fb::Op::REDUCE_MAX) == x;
  return matches ? x : nullptr;
}

}  // namespace

std::optional<Term> AddIfSoftmax(const LowerContext& op) {
  for (const int first : {0, 1}) {
    if (const Tensor* x = SoftmaxInput(op.input(first), op.input(1 - first))) {
      return op.builder().Add(ops::Softmax{}, {op.ValueOf(*x)});
    }
  }
  return std::nullopt;
}

}  // namespace weebill::formats::tosa
