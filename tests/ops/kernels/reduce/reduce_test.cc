#include "ops/reference/reduce/reduce.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "ops/kernels/reduce/arg_extreme.h"
#include "ops/kernels/reduce/fold.h"
#include "ops/kernels/reduce/softmax.h"
#include "tests/ops/kernels/elementwise/row_test.h"

namespace weebill::ops {
namespace {

using enum schema::ReduceFunction;
using test::AllClose;
using test::GuardedArray;

class FoldKernelTest : public test::RowTest<FoldKernels> {
 protected:
  // Reduces the two middle axes of `shape`.
  template <typename In, typename Out>
  void CheckShape(FoldMicrokernel microkernel, schema::ReduceFunction function,
                  const Encoding& from, const Encoding& to,
                  std::array<int64_t, 4> shape) {
    const auto [windows, rows, columns, channels] = shape;
    const test::Guard guard = test::kGuards[Between(0, 1)];
    const GuardedArray<In> input(ElementCount(Extents(shape)), guard);
    const GuardedArray<Out> actual(windows * channels, guard);
    Randomize(input, 1);
    const OutputRange range = sizeof(Out) == 1
                                  ? OutputRange{-120, 125, to.zero_point()}
                                  : OutputRange{-0.99F, 5};
    microkernel({input.data(),
                 actual.data(),
                 channels,
                 {windows, rows * columns * channels},
                 channels,
                 {rows, columns * channels},
                 {columns, channels},
                 static_cast<float>(-rows * columns * from.zero_point()),
                 reference::SumFactor(from, to, rows * columns),
                 range});

    std::vector<Out> expected(actual.size());
    std::vector<double> scratch(actual.size());
    const int64_t kept[] = {windows, channels};
    reference::Reduce({.function = function, .axes = {1, 2}},
                      {input.data(), shape, &from},
                      {expected.data(), kept, &to}, scratch.data());
    for (Out& x : expected) x = std::clamp<Out>(x, range.min, range.max);
    ASSERT_TRUE(AllClose<Out>(actual.span(), expected, 0, 1e-6))
        << graph::ToString(Extents(shape));
  }

  template <typename In, typename Out>
  void Check(FoldMicrokernel microkernel, schema::ReduceFunction function,
             const Encoding& from, const Encoding& to) {
    for (const int64_t count : test::kAwkwardCounts) {
      CheckShape<In, Out>(microkernel, function, from, to,
                          {2, Between(1, 3), Between(1, 4), count});
      CheckShape<In, Out>(microkernel, function, from, to, {2, 1, count, 1});
    }
    CheckShape<In, Out>(microkernel, function, from, to, {1, 17, 16, 65});
  }
};

TEST_P(FoldKernelTest, Floats) {
  Check<float, float>(GetParam().sum, kMean, float32, float32);
  Check<float, float>(GetParam().maximum, kMaximum, float32, float32);
  Check<float, float>(GetParam().minimum, kMinimum, float32, float32);
}

TEST_P(FoldKernelTest, Int8GivesTheReferenceIntegers) {
  const Encoding int8 = RandomInt8();
  Check<int8_t, int8_t>(
      GetParam().sum_int8, kMean, int8,
      graph::PerTensor(ElementType::kInt8, 0.07F, int8.zero_point() / 2));
  Check<int8_t, int8_t>(GetParam().maximum_int8, kMaximum, int8, int8);
  Check<int8_t, int8_t>(GetParam().minimum_int8, kMinimum, int8, int8);
}

TEST_P(FoldKernelTest, SumsBetweenInt8AndFloat) {
  Check<int8_t, float>(GetParam().sum_int8_to_float, kMean, RandomInt8(),
                       float32);
  Check<float, int8_t>(GetParam().sum_float_to_int8, kMean, float32,
                       RandomInt8());
}

TEST_P(FoldKernelTest, SumsOfTheLowestByteDoNotWrap) {
  constexpr int64_t kChannels = 64;
  for (const int64_t rows : {256, 257}) {
    const std::vector<int8_t> input(rows * kChannels, -128);
    std::vector<float> sums(kChannels);
    GetParam().sum_int8_to_float({.input = input.data(),
                                  .output = sums.data(),
                                  .channels = kChannels,
                                  .columns = {rows, kChannels}});
    EXPECT_EQ(sums, std::vector<float>(kChannels, -128 * rows));
  }
}

WEEBILL_TEST_EACH_ROW(FoldKernelTest, FoldKernelTable());

using SoftmaxKernelTest = test::RowTest<SoftmaxKernels>;

TEST_P(SoftmaxKernelTest, FloatsInPlace) {
  for (const bool log : {false, true}) {
    for (const int64_t columns : test::kAwkwardCounts) {
      const int64_t shape[] = {3, columns};
      const GuardedArray<float> actual(3 * columns,
                                       test::kGuards[Between(0, 1)]);
      Randomize(actual);
      actual[0] = 1e30F;
      actual[columns] = -std::numeric_limits<float>::infinity();
      std::vector<float> expected(actual.size());
      reference::Softmax({.beta = 0.75F, .log = log},
                         {actual.data(), shape, &float32},
                         {expected.data(), shape, &float32});
      (log ? GetParam().log_softmax : GetParam().softmax)(
          {actual.data(), actual.data(), 3, columns}, 0.75F);
      ASSERT_TRUE(
          AllClose<float>(actual.span(), expected, 1e-5, log ? 1e-6 : 0));
    }
  }
}

TEST_P(SoftmaxKernelTest, Int8IsNearTheReferenceAndTheSameOnEveryIsa) {
  const Encoding result =
      graph::PerTensor(ElementType::kInt8, 1.0F / 256, -128);
  for (const int64_t columns : test::kAwkwardCounts) {
    const Encoding from = RandomInt8();
    const int64_t shape[] = {3, columns};
    const GuardedArray<int8_t> actual(3 * columns,
                                      test::kGuards[Between(0, 1)]);
    Randomize(actual);
    for (int64_t i = 0; i < columns; ++i)
      actual[i] |= -128;  // A row below zero.
    std::vector<int8_t> expected(actual.size());
    std::vector<int8_t> portable(actual.size());
    reference::Softmax({}, {actual.data(), shape, &from},
                       {expected.data(), shape, &result});
    const auto parameters =
        Int8Softmax::Of(from.scale(), result.scale(), result.zero_point());
    SoftmaxKernelTable().back().softmax_int8(
        {actual.data(), portable.data(), 3, columns}, parameters);
    GetParam().softmax_int8({actual.data(), actual.data(), 3, columns},
                            parameters);
    ASSERT_TRUE(AllClose<int8_t>(actual.span(), expected, 0, 1));
    ASSERT_TRUE(AllClose<int8_t>(actual.span(), portable));
  }
}

WEEBILL_TEST_EACH_ROW(SoftmaxKernelTest, SoftmaxKernelTable());

class ArgExtremeKernelTest : public test::RowTest<ArgExtremeKernels> {
 protected:
  // `choices` are few, so that there are ties.
  template <typename T, typename Index>
  void Check(ArgExtremeMicrokernel microkernel, const Encoding& from,
             const std::vector<T>& choices) {
    const Encoding to = {sizeof(Index) == 8 ? ElementType::kInt64
                                            : ElementType::kInt32};
    for (const int64_t count : test::kAwkwardCounts) {
      for (const auto& shape :
           {std::array<int64_t, 3>{5, count, 1}, {2, Between(1, 5), count}}) {
        const test::Guard guard = test::kGuards[Between(0, 1)];
        const bool minimum = Between(0, 1) == 0;
        const GuardedArray<T> input(ElementCount(Extents(shape)), guard);
        for (T& x : input) x = choices[random() % choices.size()];
        const int64_t results = shape[0] * shape[2];
        const GuardedArray<Index> actual(results, guard);
        std::vector<Index> expected(results);
        microkernel({input.data(), actual.data(), shape[0],
                     static_cast<int32_t>(shape[1]), shape[2], minimum,
                     sizeof(Index) == 8});
        reference::ArgExtreme({.axis = 1, .minimum = minimum},
                              {input.data(), shape, &from},
                              {expected.data(), {&results, 1}, &to});
        ASSERT_TRUE(AllClose<Index>(actual.span(), expected));
      }
    }
  }
};

TEST_P(ArgExtremeKernelTest, FindsTheFirst) {
  using Limits = std::numeric_limits<float>;
  Check<float, int32_t>(
      GetParam().float32, float32,
      {-Limits::infinity(), -5, -4, -3, -2, -1, Limits::quiet_NaN()});
  Check<int8_t, int64_t>(GetParam().int8, RandomInt8(),
                         {-128, -127, -50, -9, -1, 3, 7, 126, 127});
}

WEEBILL_TEST_EACH_ROW(ArgExtremeKernelTest, ArgExtremeKernelTable());

}  // namespace
}  // namespace weebill::ops
