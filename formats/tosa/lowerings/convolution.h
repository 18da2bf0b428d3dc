#ifndef WEEBILL_FORMATS_TOSA_LOWERINGS_CONVOLUTION_H_
#define WEEBILL_FORMATS_TOSA_LOWERINGS_CONVOLUTION_H_

#include <optional>

#include "formats/tosa/lowering.h"

namespace weebill::formats::tosa {

// Adds any of the four convolutions. `operands` are its input, weights and
// bias, in TOSA's shapes and in encodings that a product takes. The result must
// be plain, and of the bias's type.
Term AddConvolution(const LowerContext& op, ValueIds operands,
                    std::optional<graph::Encoding> result = {});

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_LOWERINGS_CONVOLUTION_H_
