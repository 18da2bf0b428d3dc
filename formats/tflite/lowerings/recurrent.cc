#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

std::span<const Lowering> RecurrentLowerings() { return {}; }

}  // namespace weebill::formats::tflite
