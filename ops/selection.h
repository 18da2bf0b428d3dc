#ifndef WEEBILL_OPS_SELECTION_H_
#define WEEBILL_OPS_SELECTION_H_

// What a build keeps. The CMake option WEEBILL_ONLY_MODELS narrows that to the
// needs of some .wbm files. Everything is still compiled: code asks here before
// it names a part, and the linker drops the parts that nothing names.

#include <algorithm>
#include <initializer_list>
#include <string_view>

#include "graph/status.h"

namespace weebill::ops {

// Operators and element types, as the schema spells them. Empty to keep all.
inline constexpr std::initializer_list<std::string_view> kSelection = {
#include "selection.inc"
};

inline constexpr bool kKeepsAll = kSelection.size() == 0;

consteval bool Keeps(std::string_view name) {
  return kKeepsAll || std::ranges::count(kSelection, name) > 0;
}

inline constexpr bool kKeepsFloatProducts = Keeps("kFloat32");
inline constexpr bool kKeepsIntegerProducts =
    Keeps("kInt8") || Keeps("kInt16") || Keeps("kInt4");

inline absl::Status LeftOut(const char* what) {
  return graph::Unsupported(
      "this build leaves out ", what,
      ", since it was made only for the .wbm files in WEEBILL_ONLY_MODELS");
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_SELECTION_H_
