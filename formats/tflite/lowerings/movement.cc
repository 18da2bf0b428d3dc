#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

std::span<const Lowering> MovementLowerings() { return {}; }

}  // namespace weebill::formats::tflite
