#ifndef WEEBILL_FORMATS_TOSA_CHECKS_CONDITIONS_H_
#define WEEBILL_FORMATS_TOSA_CHECKS_CONDITIONS_H_

// The specification's error conditions, for operators whose operands have the
// counts, types and ranks of their signatures.

#include <cstdint>
#include <string_view>

#include "formats/tosa/block.h"

namespace weebill::formats::tosa {

absl::Status ExpectShape(const Tensor& tensor, std::string_view what,
                         Extents expected);
absl::Status ExpectLength(std::string_view what, int64_t length,
                          int64_t expected);
absl::Status ExpectRange(std::string_view what, int64_t value, int64_t least,
                         int64_t most = INT64_MAX);
// Only int8 may have one that is not zero.
absl::Status ExpectZeroPoint(const Tensor& zero_point, std::string_view what);
absl::Status ExpectNanMode(const Operator& op, fb::NanMode mode);
// For the axis of a `fb::AlongAxis`.
absl::Status ExpectAxis(const Operator& op);

// In `arithmetic_conditions.cc`.
absl::Status CheckBroadcast(const Operator& op);
absl::Status CheckCast(const Operator& op);
absl::Status CheckClamp(const Operator& op);
absl::Status CheckFft(const Operator& op);
absl::Status CheckMatMul(const Operator& op);
absl::Status CheckNegate(const Operator& op);
absl::Status CheckReduction(const Operator& op);
absl::Status CheckRescale(const Operator& op);
absl::Status CheckSameShape(const Operator& op);
absl::Status CheckTable(const Operator& op);

// In `movement_conditions.cc`.
absl::Status CheckConcat(const Operator& op);
absl::Status CheckGather(const Operator& op);
absl::Status CheckPad(const Operator& op);
absl::Status CheckReshape(const Operator& op);
absl::Status CheckReverse(const Operator& op);
absl::Status CheckScatter(const Operator& op);
absl::Status CheckSlice(const Operator& op);
absl::Status CheckTile(const Operator& op);
absl::Status CheckTranspose(const Operator& op);
absl::Status CheckVariableAccess(const Operator& op);

// In `window_conditions.cc`.
absl::Status CheckConvolution(const Operator& op);
absl::Status CheckPool(const Operator& op);
absl::Status CheckResize(const Operator& op);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_CHECKS_CONDITIONS_H_
