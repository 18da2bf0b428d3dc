#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

std::span<const Lowering> ControlLowerings() { return {}; }

}  // namespace weebill::formats::tflite
