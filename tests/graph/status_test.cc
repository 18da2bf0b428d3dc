// The macros never destroy what they hold, so these count the references to it.

#include "graph/status.h"

#include <cstdint>
#include <memory>
#include <new>
#include <string>
#include <string_view>

#include "absl/strings/cord.h"
#include "gtest/gtest.h"

namespace weebill::graph {
namespace {

using Token = std::shared_ptr<int>;

// An error that holds the token for as long as its own memory lives.
absl::Status ErrorHolding(const Token& token) {
  absl::Status error = Invalid("wrong");
  error.SetPayload("token",
                   absl::MakeCordFromExternal(
                       "some text that is too long to be inlined", [token] {}));
  return error;
}

// Even a move leaves something behind, which only its destructor frees.
struct Sticky {
  const Token token;
};

absl::StatusOr<Sticky> MakeSticky(const Token& token, bool fails) {
  if (fails) return ErrorHolding(token);
  return Sticky{token};
}

template <typename Result>
Result PassOnStatus(const Token& token, bool named) {
  if (named) {
    const absl::Status error = ErrorHolding(token);
    WEEBILL_RETURN_IF_ERROR(error);
  }
  WEEBILL_RETURN_IF_ERROR(absl::OkStatus());
  WEEBILL_RETURN_IF_ERROR(ErrorHolding(token));
  return absl::InternalError("it went on");
}

template <typename Result>
Result PassOnResult(const Token& token, bool named) {
  if (named) {
    const absl::StatusOr<Sticky> error = MakeSticky(token, true);
    WEEBILL_ASSIGN_OR_RETURN([[maybe_unused]] const Sticky never, error);
  }
  WEEBILL_ASSIGN_OR_RETURN([[maybe_unused]] const Sticky made,
                           MakeSticky(token, false));
  WEEBILL_ASSIGN_OR_RETURN([[maybe_unused]] const Sticky never,
                           MakeSticky(token, true));
  return absl::InternalError("it went on");
}

absl::Status ErrorOf(absl::Status status) { return status; }
template <typename T>
absl::Status ErrorOf(const absl::StatusOr<T>& result) {
  return result.status();
}

template <typename Result>
void ExpectOnlyTheCallerHoldsTheError() {
  const Token token = std::make_shared<int>();
  for (const auto pass_on : {PassOnStatus<Result>, PassOnResult<Result>}) {
    for (const bool named : {false, true}) {
      {
        const Result result = pass_on(token, named);
        EXPECT_EQ(ErrorOf(result).message(), "wrong");
        EXPECT_EQ(token.use_count(), 2);
      }
      EXPECT_EQ(token.use_count(), 1);
    }
  }
}

TEST(StatusTest, AnErrorThatIsPassedOnIsFreed) {
  ExpectOnlyTheCallerHoldsTheError<absl::Status>();
  ExpectOnlyTheCallerHoldsTheError<absl::StatusOr<Sticky>>();
  ExpectOnlyTheCallerHoldsTheError<absl::StatusOr<int>>();
}

TEST(StatusTest, AValueIsFreedWithItsTarget) {
  const Token token = std::make_shared<int>();
  const absl::StatusOr<Sticky> named = MakeSticky(token, false);
  const auto take = [&]() -> absl::StatusOr<int64_t> {
    WEEBILL_ASSIGN_OR_RETURN(const Sticky copy, named);
    WEEBILL_ASSIGN_OR_RETURN(const Sticky& bound,
                             MakeSticky(copy.token, false));
    return bound.token.use_count();
  };
  EXPECT_EQ(take().value(), 4);
  EXPECT_EQ(token.use_count(), 2);
}

// As when `list.emplace_back()` finds no memory.
TEST(StatusTest, AValueIsFreedIfItsTargetThrows) {
  const Token token = std::make_shared<int>();
  const auto place = []() -> Token& { throw std::bad_alloc(); };
  const auto take = [&]() -> absl::Status {
    WEEBILL_ASSIGN_OR_RETURN(place(), absl::StatusOr<Token>(token));
    return absl::OkStatus();
  };
  EXPECT_THROW(take().IgnoreError(), std::bad_alloc);
  EXPECT_EQ(token.use_count(), 1);
}

TEST(StatusTest, AMessageJoinsTextAndNumbers) {
  const absl::Status error =
      TooLarge("a ", std::string("b "), std::string_view("c "), int8_t{-1}, " ",
               UINT64_MAX, " ", 0.5F);
  EXPECT_EQ(
      WithContext(error, "here"),
      absl::ResourceExhaustedError("here: a b c -1 18446744073709551615 0.5"));
}

}  // namespace
}  // namespace weebill::graph
