#ifndef WEEBILL_FORMATS_TOSA_CHECKS_NEEDS_H_
#define WEEBILL_FORMATS_TOSA_CHECKS_NEEDS_H_

#include <cstdint>
#include <string>
#include <vector>

namespace weebill::formats::tosa {

// A set of profiles and extensions. The empty set runs under either profile.
using Needs = uint8_t;

inline constexpr Needs kEitherProfile = 0;
inline constexpr Needs kProInt = 1;
inline constexpr Needs kProFp = 2;
inline constexpr Needs kExtControlFlow = 4;
inline constexpr Needs kExtDoubleRound = 8 | kProInt;
inline constexpr Needs kExtFft = 16 | kProFp;
inline constexpr Needs kExtInt16 = 32 | kProInt;
inline constexpr Needs kExtVariable = 64;

// Such as "PRO-INT" and "EXT-INT16", with the profiles first.
std::vector<std::string> NamesOf(Needs needs);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_CHECKS_NEEDS_H_
