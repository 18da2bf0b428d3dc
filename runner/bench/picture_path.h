#ifndef WEEBILL_RUNNER_BENCH_PICTURE_PATH_H_
#define WEEBILL_RUNNER_BENCH_PICTURE_PATH_H_

#include <cstdint>
#include <optional>

#include "runner/inputs.h"
#include "runner/timing/statistics.h"

namespace weebill::runner {

// The whole way from a picture's bytes to real numbers, in milliseconds.
struct PicturePath {
  int64_t runs = 0;
  Distribution decode;
  Distribution preprocess;
  Distribution run;
  Distribution read_outputs;
  Distribution total;
};

// Goes that way `runs` times, or for two seconds. Empty if no input is a
// picture. It leaves the executor with no valid binding for those inputs.
std::optional<PicturePath> TimePicturePath(const Job& job, const Flags& flags,
                                           int64_t runs, Executor& executor);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_BENCH_PICTURE_PATH_H_
