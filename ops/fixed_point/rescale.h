#ifndef WEEBILL_OPS_FIXED_POINT_RESCALE_H_
#define WEEBILL_OPS_FIXED_POINT_RESCALE_H_

#include <memory>

#include "ops/operator.h"
#include "schema/ops/fixed_point_generated.h"

namespace weebill::ops {

// Scales int8, int16, int32 or int64 in fixed point, to int8, int16 or int32.
struct Rescale {
  static constexpr std::string_view kName = "Rescale";

  schema::RescaleT attrs;

  bool per_channel() const { return attrs.shifts.size() > 1; }
  // Whether a result of this type is int8 with its sign, which products make.
  bool MakesSignedBytes(ElementType result) const {
    return result == ElementType::kInt8 && attrs.min >= -128 &&
           attrs.max <= 127 && attrs.output_zero_point >= -128 &&
           attrs.output_zero_point <= 127;
  }

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// The first stage of a product's epilogue if it is a `Rescale`, else null.
std::shared_ptr<const Op> LeadingRescale(const Epilogue& epilogue);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_FIXED_POINT_RESCALE_H_
