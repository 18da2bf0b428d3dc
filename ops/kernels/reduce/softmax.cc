#include "ops/kernels/reduce/softmax.h"

#include <algorithm>
#include <cmath>

namespace weebill::ops {

Int8Softmax Int8Softmax::Of(double input_scale, float output_scale,
                            int32_t output_zero_point) {
  // More steps than this saturate for any power but zero.
  Int8Softmax made = {.steps = std::min(1 / output_scale, 1e30F),
                      .zero_point = output_zero_point};
  for (int i = 0; i < 256; ++i) {
    made.powers[i] =
        static_cast<int32_t>(std::lrint(0x1p30 * std::exp(-i * input_scale)));
  }
  return made;
}

}  // namespace weebill::ops
