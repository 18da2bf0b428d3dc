#ifndef WEEBILL_FORMATS_TFLITE_LOWERINGS_CONV3D_H_
#define WEEBILL_FORMATS_TFLITE_LOWERINGS_CONV3D_H_

#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

// Rows of `ProductLowerings`.
absl::Status LowerConv3d(LowerContext& op);
absl::Status LowerTransposeConv3d(LowerContext& op);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERINGS_CONV3D_H_
