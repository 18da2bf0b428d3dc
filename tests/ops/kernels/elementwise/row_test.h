#ifndef WEEBILL_TESTS_OPS_KERNELS_ELEMENTWISE_ROW_TEST_H_
#define WEEBILL_TESTS_OPS_KERNELS_ELEMENTWISE_ROW_TEST_H_

// What the tests of the Highway microkernels share.

#include <cmath>
#include <cstdint>
#include <random>
#include <type_traits>

#include "gtest/gtest.h"
#include "ops/tensor.h"
#include "tests/support/guarded_array.h"
#include "tests/support/isa_test.h"

namespace weebill::test {

// Around every width of vector and of main loop.
inline constexpr int64_t kAwkwardCounts[] = {1,  2,  3,  4,   5,   6,  7,  8,
                                             9,  15, 16, 17,  21,  31, 32, 33,
                                             63, 64, 65, 111, 197, 300};

inline constexpr Guard kGuards[] = {Guard::kEnd, Guard::kStart};

// A test of each row of a table that this CPU runs.
template <typename Row>
class RowTest : public testing::TestWithParam<Row> {
 protected:
  void SetUp() override { WEEBILL_SKIP_UNLESS_CPU_RUNS(this->GetParam().isa); }

  // Floats within `bound` of zero, and integers over their whole range.
  template <typename T>
  void Randomize(const GuardedArray<T>& array, float bound = 8) {
    for (T& x : array) {
      if constexpr (std::is_floating_point_v<T>) {
        x = std::uniform_real_distribution<float>(-bound, bound)(random);
      } else {
        x = static_cast<T>(random());
      }
    }
  }

  int Between(int low, int high) {
    return std::uniform_int_distribution(low, high)(random);
  }

  ops::Encoding RandomInt8() {
    return graph::PerTensor(ops::ElementType::kInt8,
                            std::uniform_real_distribution(0.02F, 0.1F)(random),
                            Between(-128, 127));
  }

  const ops::Encoding float32 = {ops::ElementType::kFloat32};
  std::mt19937 random{7};
};

// Equal, both NaN, or within `relative` of a finite expected value plus
// `absolute`.
template <typename T>
testing::AssertionResult AllClose(std::span<T> actual, std::span<T> expected,
                                  double relative = 0, double absolute = 0) {
  for (size_t i = 0; i < expected.size(); ++i) {
    const double a = actual[i];
    const double b = expected[i];
    if (a == b || (std::isnan(a) && std::isnan(b))) continue;
    if (std::isfinite(b) &&
        std::abs(a - b) <= relative * std::abs(b) + absolute)
      continue;
    return testing::AssertionFailure()
           << "element " << i << " of " << expected.size() << " is " << a
           << ", not " << b;
  }
  return testing::AssertionSuccess();
}

}  // namespace weebill::test

#define WEEBILL_TEST_EACH_ROW(Suite, table)                           \
  INSTANTIATE_TEST_SUITE_P(                                           \
      Rows, Suite, testing::ValuesIn((table).begin(), (table).end()), \
      [](const auto& row) { return std::string(row.param.name); })

#endif  // WEEBILL_TESTS_OPS_KERNELS_ELEMENTWISE_ROW_TEST_H_
