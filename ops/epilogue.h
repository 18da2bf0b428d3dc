#ifndef WEEBILL_OPS_EPILOGUE_H_
#define WEEBILL_OPS_EPILOGUE_H_

#include <cstdint>
#include <memory>
#include <vector>

#include "graph/tensor_type.h"

namespace weebill::schema {
enum class UnaryFunction : uint8_t;
enum class BinaryFunction : uint8_t;
}  // namespace weebill::schema

namespace weebill::ops {

class Op;

// One elementwise node that a pass has folded into the node before it. It keeps
// the shape, and rounds as it did when it stood alone. It keeps the element
// size too, except for a `Rescale` that comes first after an integer product.
struct EpilogueStage {
  // What the function takes besides the value that flows through.
  enum class Operand {
    kNone,        // A unary function.
    kScalar,      // A constant of one element.
    kPerChannel,  // A constant with one element for each of the last axis.
    kPerElement,  // A tensor of the result's shape, but for `short_by`.
  };

  Operand operand = Operand::kNone;
  graph::Encoding result;

  schema::UnaryFunction unary = {};
  float alpha = 0;
  float beta = 0;

  schema::BinaryFunction binary = {};
  int operand_input = -1;  // Among the inputs of the fused node.
  bool operand_first = false;
  // How many of the result's last channels a float residual lacks.
  int64_t short_by = 0;

  // If set, this operator of `ops/fixed_point/` stands for the function.
  std::shared_ptr<const Op> fixed_point;
};

// What follows an operator's own arithmetic, in order. Operands are inputs of
// the node, after all of the operator's own.
struct Epilogue {
  std::vector<EpilogueStage> stages;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_EPILOGUE_H_
