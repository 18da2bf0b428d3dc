#include "ops/kernels/elementwise/binary.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "ops/reference/elementwise/binary.h"
#include "tests/ops/kernels/elementwise/row_test.h"

namespace weebill::ops {
namespace {

using enum schema::BinaryFunction;
using test::AllClose;
using test::GuardedArray;

struct Function {
  schema::BinaryFunction function;
  BinaryMicrokernel BinaryMicrokernels::* microkernel;
  bool rounds_twice = false;
};

constexpr Function kFunctions[] = {
    {kAdd, &BinaryMicrokernels::add},
    {kSubtract, &BinaryMicrokernels::subtract},
    {kMultiply, &BinaryMicrokernels::multiply},
    {kDivide, &BinaryMicrokernels::divide},
    {kMinimum, &BinaryMicrokernels::minimum},
    {kMaximum, &BinaryMicrokernels::maximum},
    {kPrelu, &BinaryMicrokernels::prelu},
    {kSquaredDifference, &BinaryMicrokernels::squared_difference, true},
};

class BinaryKernelTest : public test::RowTest<BinaryKernels> {
 protected:
  static constexpr int64_t kRows = 3;

  // Each operand has all rows or one, and all columns or one.
  template <typename T>
  void Check(const Function& row, BinaryMicrokernel microkernel,
             const BinaryParameters& parameters,
             const std::array<Encoding, 3>& encodings) {
    for (const int64_t columns : test::kAwkwardCounts) {
      const test::Guard guard = test::kGuards[Between(0, 1)];
      const auto shape_of_operand = [&] {
        return std::array{Between(0, 2) == 0 ? 1 : kRows,
                          Between(0, 2) == 0 ? 1 : columns};
      };
      const auto a_shape = shape_of_operand();
      const auto b_shape = shape_of_operand();
      const std::array shape = {kRows, columns};
      const GuardedArray<T> a(a_shape[0] * a_shape[1], guard);
      const GuardedArray<T> b(b_shape[0] * b_shape[1], guard);
      const GuardedArray<T> actual(kRows * columns, guard);
      Randomize(a);
      Randomize(b);
      microkernel(
          {{a.data(), a_shape[0] == 1 ? 0 : a_shape[1], a_shape[1] == 1},
           {b.data(), b_shape[0] == 1 ? 0 : b_shape[1], b_shape[1] == 1},
           actual.data(),
           kRows,
           columns,
           columns},
          parameters);
      std::vector<T> expected(actual.size());
      ASSERT_TRUE(reference::Binary(row.function,
                                    {a.data(), a_shape, &encodings[0]},
                                    {b.data(), b_shape, &encodings[1]},
                                    {expected.data(), shape, &encodings[2]})
                      .ok());
      for (T& x : expected)
        x = std::clamp<T>(x, parameters.range.min, parameters.range.max);
      ASSERT_TRUE(
          AllClose<T>(actual.span(), expected, row.rounds_twice ? 3e-7 : 0))
          << EnumNameBinaryFunction(row.function);
    }
  }
};

TEST_P(BinaryKernelTest, FloatBroadcastsAndClamps) {
  for (const Function& row : kFunctions) {
    Check<float>(row, GetParam().float32.*row.microkernel, {.range = {-5, 20}},
                 {float32, float32, float32});
  }
}

TEST_P(BinaryKernelTest, Int8GivesTheReferenceIntegers) {
  for (const Function& row : kFunctions) {
    for (const float step : {0.15F, 1e-9F}) {
      const Encoding a = RandomInt8();
      const Encoding b = RandomInt8();
      const Encoding result =
          graph::PerTensor(ElementType::kInt8, step, Between(-60, 60));
      const auto scales = reference::FoldScales(row.function, a, b, result);
      ASSERT_TRUE(scales.has_value());
      Check<int8_t>(row, GetParam().int8.*row.microkernel,
                    {static_cast<float>(a.zero_point()),
                     scales->a,
                     static_cast<float>(b.zero_point()),
                     scales->b,
                     {-120, 110, result.zero_point()}},
                    {a, b, result});
    }
  }
}

TEST_P(BinaryKernelTest, FloatKeepsInfinitiesAndNan) {
  using Limits = std::numeric_limits<float>;
  std::vector<float> values = {
      0, -1, 2, Limits::infinity(), -Limits::infinity(), Limits::quiet_NaN()};
  const int64_t count = std::ssize(values);
  const int64_t column[] = {count, 1};
  const int64_t square[] = {count, count};
  for (const Function& row : kFunctions) {
    std::vector<float> actual(count * count);
    std::vector<float> expected(count * count);
    (GetParam().float32.*row.microkernel)({{values.data(), 1, true},
                                           {values.data(), 0, false},
                                           actual.data(),
                                           count,
                                           count,
                                           count},
                                          {});
    ASSERT_TRUE(reference::Binary(row.function,
                                  {values.data(), column, &float32},
                                  {values.data(), {&count, 1}, &float32},
                                  {expected.data(), square, &float32})
                    .ok());
    EXPECT_TRUE(AllClose<float>(actual, expected))
        << EnumNameBinaryFunction(row.function);
  }
}

WEEBILL_TEST_EACH_ROW(BinaryKernelTest, BinaryKernelTable());

}  // namespace
}  // namespace weebill::ops
