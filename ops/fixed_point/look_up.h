#ifndef WEEBILL_OPS_FIXED_POINT_LOOK_UP_H_
#define WEEBILL_OPS_FIXED_POINT_LOOK_UP_H_

#include "ops/operator.h"
#include "schema/ops/fixed_point_generated.h"

namespace weebill::ops {

class UnaryMap;

// A function of int8 or int16 that a table gives.
struct LookUp {
  static constexpr std::string_view kName = "LookUp";

  schema::LookUpT attrs;

  // For int8.
  UnaryMap Map(Isa isa) const;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_FIXED_POINT_LOOK_UP_H_
