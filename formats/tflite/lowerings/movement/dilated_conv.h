#ifndef WEEBILL_FORMATS_TFLITE_LOWERINGS_MOVEMENT_DILATED_CONV_H_
#define WEEBILL_FORMATS_TFLITE_LOWERINGS_MOVEMENT_DILATED_CONV_H_

#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

// Where sizes are dynamic, the converter writes a dilated convolution as a
// plain one between SPACE_TO_BATCH_ND and BATCH_TO_SPACE_ND. Given the latter's
// arguments, this adds the dilated one, which needs no copies and has a short
// expression for its shape. It gives `kNoValue` for any other `batched`.
absl::StatusOr<ValueId> AddDilatedConv(ops::GraphBuilder& builder,
                                       ValueId batched, const Dims& blocks,
                                       const Dims& crops);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERINGS_MOVEMENT_DILATED_CONV_H_
