#include "ops/window.h"

#include <algorithm>

namespace weebill::ops {
namespace {

absl::Status CheckRange(std::string_view axis, std::string_view name,
                        int64_t value, int least) {
  if (value >= least && value <= kMaxWindowParameter) return absl::OkStatus();
  return graph::Invalid("the ", axis, "'s ", name, " is ", value,
                        ", but must be from ", least, " to ",
                        kMaxWindowParameter);
}

int64_t Reach(const schema::Window& window, int64_t taps) {
  return (taps - 1) * window.dilation() + 1;
}

}  // namespace

absl::StatusOr<graph::Dim> WindowOutput(const schema::Window& window,
                                        const graph::Dim& input, int64_t taps,
                                        std::string_view axis) {
  WEEBILL_RETURN_IF_ERROR(CheckRange(axis, "filter size", taps, 1));
  WEEBILL_RETURN_IF_ERROR(CheckRange(axis, "stride", window.stride(), 1));
  WEEBILL_RETURN_IF_ERROR(CheckRange(axis, "dilation", window.dilation(), 1));
  WEEBILL_RETURN_IF_ERROR(CheckRange(axis, "pad", window.pad_before(), 0));
  WEEBILL_RETURN_IF_ERROR(CheckRange(axis, "pad", window.pad_after(), 0));
  if (window.padding() != schema::Padding::kExplicit) {
    return CeilDiv(input, window.stride());
  }
  const int64_t slack = int64_t{window.pad_before()} + window.pad_after() -
                        Reach(window, taps) + window.stride();
  return Max(FloorDiv(input + slack, window.stride()), 0);
}

int64_t PadBefore(const schema::Window& window, int64_t input, int64_t output,
                  int64_t taps) {
  if (window.padding() == schema::Padding::kExplicit) {
    return window.pad_before();
  }
  const int64_t total = std::max<int64_t>(
      (output - 1) * window.stride() + Reach(window, taps) - input, 0);
  return window.padding() == schema::Padding::kSameUpper ? total / 2
                                                         : total - total / 2;
}

graph::Dim PadBefore(const schema::Window& window, const graph::Dim& input,
                     const graph::Dim& output, int64_t taps) {
  if (window.padding() == schema::Padding::kExplicit) {
    return window.pad_before();
  }
  const graph::Dim total =
      Max((output - 1) * window.stride() + Reach(window, taps) - input, 0);
  return window.padding() == schema::Padding::kSameUpper ? FloorDiv(total, 2)
                                                         : CeilDiv(total, 2);
}

}  // namespace weebill::ops
