#ifndef WEEBILL_FORMATS_TOSA_CHECKS_LEVEL_H_
#define WEEBILL_FORMATS_TOSA_CHECKS_LEVEL_H_

// The limits of TOSA's level 8K.

#include <cstdint>
#include <string_view>

#include "graph/status.h"

namespace weebill::formats::tosa {

inline constexpr int kLevelRank = 6;
inline constexpr int kLevelKernel = 8192;
inline constexpr int kLevelStride = 8192;
inline constexpr int kLevelScale = 256;
inline constexpr int kLevelNesting = 6;
inline constexpr int kLevelListSize = 64;
inline constexpr int64_t kLevelTensorBytes = (int64_t{1} << 32) - 1;

inline absl::Status CheckLevel(std::string_view what, int64_t value,
                               int64_t limit) {
  if (value <= limit) return absl::OkStatus();
  return graph::Unsupported(what, " is ", value, ", but level 8K allows ",
                            limit);
}

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_CHECKS_LEVEL_H_
