#ifndef WEEBILL_GRAPH_STATUS_H_
#define WEEBILL_GRAPH_STATUS_H_

// Errors are made and passed on at thousands of places, so what is here is
// written to leave as little code as it can at each.

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>

#include "absl/status/status.h"
#include "absl/status/statusor.h"
#include "absl/strings/str_cat.h"

namespace weebill::graph {

// One part of a message: text that it does not own, or a number.
class MessagePart {
 public:
  MessagePart(const char* text) : kind_(Kind::kLiteral), literal_(text) {}
  MessagePart(const std::string& text) : kind_(Kind::kString), string_(&text) {}
  MessagePart(const std::string_view& text)
      : kind_(Kind::kView), view_(&text) {}
  template <std::signed_integral T>
  MessagePart(T number) : kind_(Kind::kSigned), signed_(number) {}
  template <std::unsigned_integral T>
  MessagePart(T number) : kind_(Kind::kUnsigned), unsigned_(number) {}
  template <std::floating_point T>
  MessagePart(T number) : kind_(Kind::kReal), real_(number) {}
  MessagePart(char) = delete;  // It would be printed as a number.

  void AppendTo(std::string& message) const;

 private:
  enum class Kind { kLiteral, kString, kView, kSigned, kUnsigned, kReal };

  Kind kind_;
  union {
    const char* literal_;
    const std::string* string_;
    const std::string_view* view_;
    int64_t signed_;
    uint64_t unsigned_;
    double real_;
  };
};

[[gnu::cold]] absl::Status MakeError(absl::StatusCode code,
                                     std::initializer_list<MessagePart> parts);

namespace internal {

// Literals and numbers go by value, and as few types as can be, so that many
// messages share one `Format`.
template <typename T>
using Passed = std::conditional_t<
    std::is_array_v<T>, const char*,
    std::conditional_t<std::is_signed_v<T> && std::is_integral_v<T> &&
                           !std::is_same_v<T, char>,
                       int64_t,
                       std::conditional_t<std::is_scalar_v<T>, T, const T&>>>;

template <absl::StatusCode kCode, typename... Parts>
[[gnu::cold, gnu::noinline]] absl::Status Format(Parts... parts) {
  return MakeError(kCode, {parts...});
}

// Holds a status or a result that is taken apart at once, and is never
// destroyed: an OK status owns nothing, nor does one that has been moved from.
// So the rest of the function has nothing to clean up.
template <typename T>
union Held {
  [[gnu::always_inline]] ~Held() {}
  T result;
};
template <typename T>
Held(absl::StatusOr<T>) -> Held<absl::StatusOr<T>>;

template <typename T>
[[gnu::always_inline]] inline absl::Status&& TakeError(
    Held<absl::StatusOr<T>>& held) {
  return std::move(const_cast<absl::Status&>(held.result.status()));
}

template <typename T>
T TakeValue(Held<absl::StatusOr<T>>& held) noexcept {
  static_assert(std::is_nothrow_move_constructible_v<T>);
  T value = *std::move(held.result);
  held.result.~StatusOr();
  return value;
}

}  // namespace internal

// A model or an input that is wrong. Takes strings and numbers.
template <typename... Parts>
[[gnu::always_inline]] inline absl::Status Invalid(const Parts&... parts) {
  return internal::Format<absl::StatusCode::kInvalidArgument,
                          internal::Passed<Parts>...>(parts...);
}

// A model that may be right, but needs something that we lack.
template <typename... Parts>
[[gnu::always_inline]] inline absl::Status Unsupported(const Parts&... parts) {
  return internal::Format<absl::StatusCode::kUnimplemented,
                          internal::Passed<Parts>...>(parts...);
}

// A model or an input past a stated limit.
template <typename... Parts>
[[gnu::always_inline]] inline absl::Status TooLarge(const Parts&... parts) {
  return internal::Format<absl::StatusCode::kResourceExhausted,
                          internal::Passed<Parts>...>(parts...);
}

// An error with "context: " before its message.
absl::Status WithContext(const absl::Status& status, std::string_view context);

}  // namespace weebill::graph

// Only for a status: the value in a `StatusOr` would never be destroyed.
#define WEEBILL_RETURN_IF_ERROR(...)                                    \
  do {                                                                  \
    ::weebill::graph::internal::Held<absl::Status> held{(__VA_ARGS__)}; \
    if (!held.result.ok()) return std::move(held.result);               \
  } while (false)

#define WEEBILL_JOIN_TOKENS(a, b) a##b
#define WEEBILL_JOIN(a, b) WEEBILL_JOIN_TOKENS(a, b)

// WEEBILL_ASSIGN_OR_RETURN(const Dim size, ComputeSize());
// NOLINTBEGIN(bugprone-macro-parentheses): `target` is a declaration.
#define WEEBILL_ASSIGN_OR_RETURN(target, ...)                             \
  ::weebill::graph::internal::Held WEEBILL_JOIN(held_,                    \
                                                __LINE__){(__VA_ARGS__)}; \
  if (!WEEBILL_JOIN(held_, __LINE__).result.ok()) {                       \
    return TakeError(WEEBILL_JOIN(held_, __LINE__));                      \
  }                                                                       \
  target = TakeValue(WEEBILL_JOIN(held_, __LINE__))
// NOLINTEND(bugprone-macro-parentheses)

#endif  // WEEBILL_GRAPH_STATUS_H_
