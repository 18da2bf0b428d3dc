#ifndef WEEBILL_OPS_RECURRENT_FLOAT_STEP_PRODUCT_H_
#define WEEBILL_OPS_RECURRENT_FLOAT_STEP_PRODUCT_H_

#include <cstdint>
#include <memory>
#include <string_view>

#include "ops/operator.h"
#include "ops/recurrent/scratch.h"

namespace weebill::ops {

// output [rows, channels] = input [rows, depth] x weights + addend.
struct FloatStep {
  const float* AddendOf(int64_t row) const {
    return addend == nullptr ? nullptr : addend + row * addend_stride;
  }

  int64_t rows;
  const float* input;
  const float* addend;  // May be null.
  int64_t addend_stride;
  float* output;
};

// The product that a recurrent operator in float takes at each step, with
// weights [channels, depth]. If they are int8, it quantizes each row first.
class FloatStepProduct {
 public:
  static absl::Status CheckWeights(const InferContext& in, int weights);
  static absl::StatusOr<std::unique_ptr<const FloatStepProduct>> Make(
      const PrepareContext& in, int weights, bool asymmetric);

  virtual ~FloatStepProduct() = default;

  virtual std::string_view name() const = 0;
  // Whether it has its own copy of this input of the node.
  virtual bool Holds(int input) const = 0;
  virtual size_t ScratchBytes(int64_t rows) const = 0;
  virtual void Multiply(const RunContext& in, const FloatStep& step,
                        Scratch scratch) const = 0;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_RECURRENT_FLOAT_STEP_PRODUCT_H_
