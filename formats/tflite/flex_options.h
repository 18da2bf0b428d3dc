#ifndef WEEBILL_FORMATS_TFLITE_FLEX_OPTIONS_H_
#define WEEBILL_FORMATS_TFLITE_FLEX_OPTIONS_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "ops/custom/custom.h"

namespace weebill::formats::tflite {

// The entries of custom options that are a FlexBuffer map, and else nothing.
// One that is no number, list of numbers or string has only its name.
std::optional<std::vector<ops::CustomAttribute>> ReadFlexOptions(
    std::span<const uint8_t> options);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_FLEX_OPTIONS_H_
