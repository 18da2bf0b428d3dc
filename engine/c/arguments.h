#ifndef WEEBILL_ENGINE_C_ARGUMENTS_H_
#define WEEBILL_ENGINE_C_ARGUMENTS_H_

// Between the structs of the C API and the types of the C++ one. A wrong
// argument is thrown, as errors.h describes.

#include <cstddef>
#include <span>

#include "engine/c/errors.h"
#include "weebill/model.h"
#include "weebill/weebill.h"

namespace weebill::engine::c {

// Copies an app's struct that starts with its size over `ours`, which holds the
// defaults and has `known` bytes of fields. Null changes nothing.
void ReadSized(const void* theirs, void* ours, size_t known, const char* name);
// Copies as much of `ours` as the app's struct holds, and zeroes what is left.
void WriteSized(const void* ours, size_t known, void* theirs, size_t size);
// For a struct whose defaults are all zero.
inline void ZeroSized(void* theirs, size_t size) {
  WriteSized(&size, sizeof size, theirs, size);
}
// The size that an app's struct states.
size_t SizeOfStruct(const void* theirs, const char* name);

template <typename T>
std::span<const T> ListOf(const T* first, size_t count, const char* name) {
  if (count > 0) Required(first, name);
  return {first, count};
}

// Adds an entry whose name no other has.
template <typename Map>
typename Map::mapped_type& NewEntry(Map& map, const char* name) {
  const auto [entry, is_new] = map.try_emplace(Required(name, "name"));
  if (!is_new) Refuse({"the name '", name, "' is given twice"});
  return entry->second;
}

Shape FromC(const weebill_shape& shape);
weebill_shape ToC(const Shape& shape);
TensorView FromC(const weebill_tensor& tensor);
weebill_tensor ToC(const TensorView& tensor);

// These take null for the defaults.
LoadOptions FromC(const weebill_load_options* theirs);
CustomOperator FromC(const weebill_custom_operator* theirs);

}  // namespace weebill::engine::c

#endif  // WEEBILL_ENGINE_C_ARGUMENTS_H_
