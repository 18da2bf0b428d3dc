#ifndef WEEBILL_RUNNER_COMMANDS_EXPECT_H_
#define WEEBILL_RUNNER_COMMANDS_EXPECT_H_

#include <optional>
#include <string>
#include <vector>

#include "runner/data/difference.h"
#include "runner/flags.h"

namespace weebill::runner {

// One tensor against a file from another engine, in real numbers.
struct Expectation {
  std::string tensor;
  std::string path;
  std::optional<Difference> difference;  // None if the shapes differ.
  double limit = 0;
  std::optional<std::string> departure;  // How it departs, if it does.
};

// `verify --expect`.
void VerifyExpected(const Flags& flags);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_COMMANDS_EXPECT_H_
