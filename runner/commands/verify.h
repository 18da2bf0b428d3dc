#ifndef WEEBILL_RUNNER_COMMANDS_VERIFY_H_
#define WEEBILL_RUNNER_COMMANDS_VERIFY_H_

#include <cstdint>
#include <optional>
#include <string>

#include "runner/flags.h"
#include "weebill/isa.h"

namespace weebill::runner {

struct Departure {
  std::string tensor;
  // The operator and kernel that computed it, if known.
  std::string node;
  int run = 0;
  std::string how;
};

struct Verification {
  Isa isa = Isa::kPortable;
  int64_t compared = 0;
  bool identical = true;
  // The first tensor in which an integer was rounded the other way.
  std::optional<std::string> drifts_from;
  std::optional<Departure> departure;
};

void Verify(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_VERIFY_H_
