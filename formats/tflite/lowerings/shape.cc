#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

std::span<const Lowering> ShapeLowerings() { return {}; }

}  // namespace weebill::formats::tflite
