#ifndef WEEBILL_OPS_KERNELS_SELECTION_H_
#define WEEBILL_OPS_KERNELS_SELECTION_H_

// What a build keeps. The CMake option WEEBILL_ONLY_MODELS narrows that to the
// needs of some .wbm files. Everything is still compiled: code asks here before
// it names a part, and the linker drops the parts that nothing names.

#include <initializer_list>
#include <string_view>

namespace weebill::ops {

// Operators, elementwise functions and element types, as the schema spells
// them. It is empty in a build that keeps all.
inline constexpr std::initializer_list<const char*> kSelection = {
#if __has_include("weebill_selection.inc")
#include "weebill_selection.inc"
#endif
};

inline constexpr bool kKeepsAll = kSelection.size() == 0;

constexpr bool Keeps(std::string_view name) {
  bool found = kKeepsAll;
  for (const char* kept : kSelection) found = found || name == kept;
  return found;
}

inline constexpr bool kKeepsFloats = Keeps("kFloat32");
inline constexpr bool kKeepsQuantized = Keeps("kInt8") || Keeps("kUint8") ||
                                        Keeps("kInt16") || Keeps("kInt4") ||
                                        Keeps("DynamicQuantize");

// For the entries of tables. Reading a model that needs a null one fails.
template <typename Function>
consteval Function* IfKept(std::string_view name, Function* function) {
  return Keeps(name) ? function : nullptr;
}
template <typename Function>
consteval Function* IfQuantized(Function* function) {
  return kKeepsQuantized ? function : nullptr;
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_SELECTION_H_
