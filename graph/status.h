#ifndef WEEBILL_GRAPH_STATUS_H_
#define WEEBILL_GRAPH_STATUS_H_

#include <initializer_list>
#include <string_view>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace weebill::graph {

// One part of a message. Abseil's own type does not take std::string_view in
// every build.
class MessagePart : public absl::AlphaNum {
 public:
  using absl::AlphaNum::AlphaNum;
  MessagePart(std::string_view text)
      : absl::AlphaNum(absl::string_view(text.data(), text.size())) {}
};

// Out of line, so that the many checks stay small.
[[gnu::cold]] absl::Status MakeError(absl::StatusCode code,
                                     std::initializer_list<MessagePart> parts);

// A model or an input that is wrong. Takes strings and numbers.
template <typename... Parts>
absl::Status Invalid(const Parts&... parts) {
  return MakeError(absl::StatusCode::kInvalidArgument, {parts...});
}

// A model that may be right, but needs something that we lack.
template <typename... Parts>
absl::Status Unsupported(const Parts&... parts) {
  return MakeError(absl::StatusCode::kUnimplemented, {parts...});
}

// A model or an input past a stated limit.
template <typename... Parts>
absl::Status TooLarge(const Parts&... parts) {
  return MakeError(absl::StatusCode::kResourceExhausted, {parts...});
}

// An error with "context: " before its message.
absl::Status WithContext(const absl::Status& status, std::string_view context);

}  // namespace weebill::graph

#define WEEBILL_RETURN_IF_ERROR(...)                           \
  do {                                                         \
    if (absl::Status failure = (__VA_ARGS__); !failure.ok()) { \
      return failure;                                          \
    }                                                          \
  } while (false)

#define WEEBILL_JOIN_TOKENS(a, b) a##b
#define WEEBILL_JOIN(a, b) WEEBILL_JOIN_TOKENS(a, b)

// WEEBILL_ASSIGN_OR_RETURN(const Dim size, ComputeSize());
// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define WEEBILL_ASSIGN_OR_RETURN(target, ...)                   \
  auto WEEBILL_JOIN(result_, __LINE__) = (__VA_ARGS__);         \
  if (!WEEBILL_JOIN(result_, __LINE__).ok()) {                  \
    return std::move(WEEBILL_JOIN(result_, __LINE__)).status(); \
  }                                                             \
  target = *std::move(WEEBILL_JOIN(result_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // WEEBILL_GRAPH_STATUS_H_
