#ifndef WEEBILL_RUNNER_COMMANDS_AGREEMENT_H_
#define WEEBILL_RUNNER_COMMANDS_AGREEMENT_H_

#include <optional>
#include <string>

#include "runner/data/array.h"

namespace weebill::runner {

// What a float may differ by, as a share of its tensor's largest magnitude.
inline constexpr double kFloatTolerance = 1e-3;

// Decides whether the tuned path's tensors agree with the reference path's. It
// sees them in the order in which they are computed, since what a tensor may
// differ by depends on what differed before it.
class AgreementJudge {
 public:
  // With fp16 arithmetic, the statistical bound holds from the first tensor.
  explicit AgreementJudge(bool fp16_arithmetic)
      : fp16_arithmetic_(fp16_arithmetic) {}

  // How the tensor departs, if it does.
  std::optional<std::string> Judge(const Array& tuned, const Array& reference,
                                   bool is_quantized);

  bool all_identical() const { return all_identical_; }
  // Whether some integer was rounded the other way, so that later tensors are
  // only held to a statistical bound.
  bool is_drifting() const { return is_drifting_; }

 private:
  bool fp16_arithmetic_;
  bool all_identical_ = true;
  bool is_drifting_ = false;
};

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_AGREEMENT_H_
