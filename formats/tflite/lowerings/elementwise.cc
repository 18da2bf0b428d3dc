#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

std::span<const Lowering> ElementwiseLowerings() { return {}; }

}  // namespace weebill::formats::tflite
