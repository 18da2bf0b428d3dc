#ifndef WEEBILL_OPS_WINDOW_H_
#define WEEBILL_OPS_WINDOW_H_

#include <cstdint>
#include <string_view>

#include "graph/infer_context.h"
#include "schema/ops/window_generated.h"

namespace weebill::ops {

// No filter size, stride, dilation or pad is larger.
inline constexpr int kMaxWindowParameter = 1 << 20;

// Checks a window of `taps` taps, and gives the output's extent along its axis,
// which is 0 where the window does not fit. `axis` is "height" or "width".
absl::StatusOr<graph::Dim> WindowOutput(const schema::Window& window,
                                        const graph::Dim& input, int64_t taps,
                                        std::string_view axis);

// How far the first window starts before the input.
int64_t PadBefore(const schema::Window& window, int64_t input, int64_t output,
                  int64_t taps);
// The same, at load.
graph::Dim PadBefore(const schema::Window& window, const graph::Dim& input,
                     const graph::Dim& output, int64_t taps);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_WINDOW_H_
