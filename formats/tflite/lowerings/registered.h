#ifndef WEEBILL_FORMATS_TFLITE_LOWERINGS_REGISTERED_H_
#define WEEBILL_FORMATS_TFLITE_LOWERINGS_REGISTERED_H_

#include "formats/tflite/lowering.h"
#include "ops/custom/custom.h"

namespace weebill::formats::tflite {

// Stands for every operator that an app has registered. In place of a function
// of its own it has `LowerRegistered`.
inline constexpr Lowering kRegisteredRow = {
    Builtin::CUSTOM, nullptr, {0, ops::Custom::kMaxTensors, kAnyCount}};

absl::Status LowerRegistered(LowerContext& op, const fb::Operator& table);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERINGS_REGISTERED_H_
