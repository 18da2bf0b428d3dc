#include "engine/api/boundary.h"

#include <cstdint>
#include <new>
#include <stdexcept>
#include <string>

#include "graph/shape.h"

namespace weebill::engine {
namespace {

struct CodePair {
  StatusCode ours;
  absl::StatusCode abseil;
};

constexpr CodePair kCodes[] = {
    {StatusCode::kInvalidArgument, absl::StatusCode::kInvalidArgument},
    {StatusCode::kInvalidArgument, absl::StatusCode::kOutOfRange},
    {StatusCode::kNotFound, absl::StatusCode::kNotFound},
    {StatusCode::kUnsupported, absl::StatusCode::kUnimplemented},
    {StatusCode::kResourceExhausted, absl::StatusCode::kResourceExhausted},
    {StatusCode::kCancelled, absl::StatusCode::kCancelled},
    {StatusCode::kTimedOut, absl::StatusCode::kDeadlineExceeded},
    {StatusCode::kBusy, absl::StatusCode::kUnavailable},
};

}  // namespace

Status ToPublic(const absl::Status& status) {
  if (status.ok()) return {};
  StatusCode code = StatusCode::kInternal;
  for (const CodePair& pair : kCodes) {
    if (pair.abseil == status.code()) code = pair.ours;
  }
  return {code, std::string(status.message())};
}

absl::Status FromPublic(const Status& status) {
  if (status.ok()) return absl::OkStatus();
  for (const CodePair& pair : kCodes) {
    if (pair.ours == status.code()) return {pair.abseil, status.message()};
  }
  return absl::InternalError(status.message());
}

Status CaughtException() noexcept {
  // These messages are short enough to need no allocation.
  try {
    throw;
  } catch (const std::bad_alloc&) {
    return {StatusCode::kResourceExhausted, "out of memory"};
  } catch (const std::length_error&) {
    return {StatusCode::kResourceExhausted, "out of memory"};
  } catch (...) {
    return {StatusCode::kInternal, "an exception"};
  }
}

absl::Status CheckValid(ElementType type) {
  if (type >= ElementType::kFloat32 && type < ElementType::kInt4)
    return absl::OkStatus();
  return graph::Invalid("a tensor cannot have the type ",
                        ElementTypeName(type));
}

absl::Status CheckValid(const Shape& shape) {
  if (shape.valid()) return absl::OkStatus();
  return graph::Invalid("the shape ", shape.ToString(),
                        " has a negative extent, more than ", Shape::kMaxRank,
                        " axes, or more than ", graph::kMaxElements,
                        " elements");
}

size_t AlignmentOf(ElementType type) {
  return type == ElementType::kComplex64 ? sizeof(float) : ElementSize(type);
}

absl::Status CheckView(const TensorView& tensor) {
  WEEBILL_RETURN_IF_ERROR(CheckValid(tensor.type()));
  WEEBILL_RETURN_IF_ERROR(CheckValid(tensor.shape()));
  const size_t bytes = UsedBytes(tensor);
  const size_t given = tensor.data() == nullptr ? 0 : tensor.bytes();
  if (given < bytes) {
    return graph::Invalid(ElementTypeName(tensor.type()),
                          tensor.shape().ToString(), " needs ", bytes,
                          " bytes, but the memory has ", given);
  }
  const size_t alignment = AlignmentOf(tensor.type());
  if (bytes > 0 &&
      reinterpret_cast<uintptr_t>(tensor.data()) % alignment != 0) {
    return graph::Invalid("the memory is not aligned to ", alignment, " bytes");
  }
  return absl::OkStatus();
}

}  // namespace weebill::engine
