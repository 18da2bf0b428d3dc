#ifndef WEEBILL_OPS_FIXED_POINT_RESCALE_MAP_H_
#define WEEBILL_OPS_FIXED_POINT_RESCALE_MAP_H_

#include <cstdint>
#include <vector>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/fixed_point/rescale.h"
#include "ops/kernels/int8/rescale.h"

namespace weebill::ops {

// A `Rescale`, ready to run on a short range of a tensor's elements.
class RescaleMap {
 public:
  static constexpr int64_t kMostValues = 1024;
  // Microkernels may read past the last value.
  struct Values {
    alignas(kScratchAlignment) int32_t at[kMostValues + kInt8PanelChannels];
  };

  // Whether the input less its zero point is sure to fit int32.
  static bool Suits(const Rescale& op, ElementType input);
  RescaleMap(const Rescale& op, ElementType input, ElementType result, Isa isa);

  const char* name() const { return scales_.kernel->name; }

  // Takes `count` elements, of which the first is element `first` of its
  // tensor. An int32 input may be `scratch` itself. The output may not.
  void Run(const void* input, int64_t first, int64_t count, Values& scratch,
           void* output) const;

 private:
  // Takes off the zero point.
  void Load(const void* input, int64_t count, int32_t* values) const;
  void Scale(const int32_t* values, int64_t first, int64_t count,
             void* output) const;
  // Adds the zero point and clamps, where no microkernel does.
  void Store(const int32_t* scaled, int64_t count, void* output) const;

  // Its scales are padded for microkernels, and a single one is repeated.
  schema::RescaleT attrs_;
  int64_t channels_;
  FixedPointScales scales_;
  ElementType input_;
  ElementType result_;
  bool narrows_;         // To signed bytes.
  bool keeps_int32_;     // The result has no zero point and no clamp.
  int left_shift_ = -1;  // If that is all that it does to int8.
};

// All but the pointers to the tables.
FixedPointScales FixedPointScalesOf(const schema::RescaleT& attrs, Isa isa);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_FIXED_POINT_RESCALE_MAP_H_
