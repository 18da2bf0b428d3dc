#ifndef WEEBILL_FORMATS_TOSA_LOWERINGS_RESIZE_H_
#define WEEBILL_FORMATS_TOSA_LOWERINGS_RESIZE_H_

#include "formats/tosa/lowering.h"

namespace weebill::formats::tosa {

// RESIZE, for floats and integers alike.
absl::Status LowerResize(LowerContext& op);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_LOWERINGS_RESIZE_H_
