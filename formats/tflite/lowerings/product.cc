#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

std::span<const Lowering> ProductLowerings() { return {}; }

}  // namespace weebill::formats::tflite
