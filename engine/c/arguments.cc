#include "engine/c/arguments.h"

#include <algorithm>
#include <cstring>

namespace weebill::engine::c {

static_assert(WEEBILL_MAX_RANK == Shape::kMaxRank);
static_assert(WEEBILL_DYNAMIC == kDynamic);
static_assert(WEEBILL_COMPLEX64 == static_cast<int>(ElementType::kComplex64));

size_t SizeOfStruct(const void* theirs, const char* name) {
  // A larger one is memory that was never initialised.
  constexpr size_t kLargestStruct = 4096;
  const size_t size = *static_cast<const size_t*>(Required(theirs, name));
  if (size == 0 || size % sizeof(size_t) != 0 || size > kLargestStruct) {
    Refuse({"the struct_size of a ", name, " is ", size, "; start it with ",
            name, "_init"});
  }
  return size;
}

void ReadSized(const void* theirs, void* ours, size_t known, const char* name) {
  if (theirs == nullptr) return;
  const size_t size = SizeOfStruct(theirs, name);
  for (size_t i = known; i < size; ++i) {
    if (static_cast<const char*>(theirs)[i] == 0) continue;
    Check({StatusCode::kUnsupported,
           absl::StrCat("a ", name, " sets a field at byte ", i,
                        ", which Weebill ", Version(), " does not know")});
  }
  std::memcpy(ours, theirs, std::min(size, known));
}

void WriteSized(const void* ours, size_t known, void* theirs, size_t size) {
  if (theirs == nullptr || size < sizeof size) return;
  std::memset(theirs, 0, size);
  std::memcpy(theirs, ours, std::min(size, known));
  std::memcpy(theirs, &size, sizeof size);
}

Shape FromC(const weebill_shape& shape) {
  if (shape.rank < 0 || shape.rank > WEEBILL_MAX_RANK) {
    Refuse({"a shape has the rank ", shape.rank, ", but it must be from 0 to ",
            Shape::kMaxRank});
  }
  return std::span(shape.extents, shape.rank);
}

weebill_shape ToC(const Shape& shape) {
  weebill_shape result = {.rank = shape.rank()};
  std::ranges::copy(shape, result.extents);
  return result;
}

TensorView FromC(const weebill_tensor& tensor) {
  return {static_cast<ElementType>(tensor.type), FromC(tensor.shape),
          tensor.data, tensor.bytes};
}

weebill_tensor ToC(const TensorView& tensor) {
  return {static_cast<weebill_element_type>(tensor.type()), ToC(tensor.shape()),
          tensor.data(), tensor.bytes()};
}

}  // namespace weebill::engine::c
