#ifndef WEEBILL_OPS_REFERENCE_IMAGE_RESIZE_H_
#define WEEBILL_OPS_REFERENCE_IMAGE_RESIZE_H_

#include <cstdint>

#include "ops/tensor.h"
#include "schema/ops/image_generated.h"

namespace weebill::ops::reference {

// The input pixels that an output pixel lies between, and how near to `high`.
struct ResizeSource {
  int64_t low;
  int64_t high;
  float weight;
};

// Where output pixels come from along one axis. The arithmetic is in float, as
// it is in the frameworks that make the models, which decides ties.
class ResizeAxis {
 public:
  // Both extents are at least 1.
  ResizeAxis(const schema::ResizeT& attrs, int64_t input, int64_t output);

  // For the nearest pixel, both are that one.
  ResizeSource SourceOf(int64_t index) const;

 private:
  schema::ResizeT attrs_;
  int64_t last_;
  // The lengths that are laid over each other.
  float input_;
  float output_;
  float step_;
  int64_t fixed_step_;
};

// Works on stored values. Integers round to nearest, with ties to even.
void Resize(const schema::ResizeT& attrs, const Tensor& input,
            const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_IMAGE_RESIZE_H_
