#include "ops/reference/product/float_product.h"

#include "ops/reference/product/loops.h"

namespace weebill::ops::reference {
namespace {

auto TermOf(const FloatOperands& operands) {
  return [operands](int64_t input, int64_t weight) {
    return double{operands.input[input]} * operands.weights[weight];
  };
}

auto StoreOf(const FloatOperands& operands) {
  return [operands](int64_t output, int64_t channel, double sum) {
    if (operands.bias != nullptr) sum += operands.bias[channel];
    operands.output[output] = static_cast<float>(sum);
  };
}

}  // namespace

void FloatConv(const ConvShape& shape, bool transposed,
               const FloatOperands& operands) {
  SumConv(shape, transposed, operands.stopper, TermOf(operands),
          StoreOf(operands));
}

void FloatMatMul(const MatMulShape& shape, const FloatOperands& operands) {
  SumMatMul(shape, operands.stopper, TermOf(operands), StoreOf(operands));
}

}  // namespace weebill::ops::reference
