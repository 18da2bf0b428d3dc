#ifndef WEEBILL_ENGINE_API_BOUNDARY_H_
#define WEEBILL_ENGINE_API_BOUNDARY_H_

// Between the public types and the internal ones.

#include <type_traits>
#include <utility>

#include "graph/status.h"
#include "memory/buffer.h"
#include "weebill/buffer_policy.h"
#include "weebill/status.h"
#include "weebill/tensor.h"

namespace weebill::engine {

Status ToPublic(const absl::Status& status);
absl::Status FromPublic(const Status& status);

template <typename T>
Result<T> ToPublic(absl::StatusOr<T> result) {
  if (!result.ok()) return ToPublic(result.status());
  return *std::move(result);
}

BufferPolicy ToPublic(const memory::BufferPolicy& policy);
memory::BufferPolicy FromPublic(const BufferPolicy& policy);

// The exception that is being handled, as an error.
Status CaughtException() noexcept;

// Calls a function that returns an Abseil status, so that no exception leaves.
template <typename Function>
auto Guard(const Function& function) noexcept
    -> decltype(ToPublic(function())) {
  try {
    return ToPublic(function());
  } catch (...) {
    return CaughtException();
  }
}

absl::Status CheckValid(ElementType type);
absl::Status CheckValid(const Shape& shape);
size_t AlignmentOf(ElementType type);
// That the type and shape are valid, and the memory aligned and long enough.
absl::Status CheckView(const TensorView& tensor);

// The bytes that a view's shape covers.
inline size_t UsedBytes(const TensorView& tensor) {
  return ElementSize(tensor.type()) * tensor.shape().element_count();
}

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_API_BOUNDARY_H_
