#include "ops/kernels/recurrent/cell_math.h"

#include <cmath>
#include <numeric>
#include <random>
#include <vector>

#include "gmock/gmock.h"
#include "ops/reference/recurrent/cell_math.h"
#include "ops/reference/recurrent/fixed_point.h"
#include "tests/support/guarded_array.h"
#include "tests/support/isa_test.h"

namespace weebill::ops {
namespace {

using test::Guard;
using test::GuardedArray;
using ::testing::ElementsAreArray;
using ::testing::FloatNear;
using ::testing::Pointwise;

constexpr int kCounts[] = {1, 3, 4, 7, 8, 15, 17, 31, 32, 33, 70};

std::vector<int16_t> EveryWord() {
  std::vector<int16_t> words(1 << 16);
  std::iota(words.begin(), words.end(), -32768);
  return words;
}

class CellMathTest : public ::testing::TestWithParam<CellMath> {
 protected:
  void SetUp() override { WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa); }

  std::mt19937 random_{1};
};

TEST_P(CellMathTest, FloatsMatchTheReference) {
  std::uniform_real_distribution<float> uniform(-3, 3);
  for (const Guard guard : {Guard::kStart, Guard::kEnd}) {
    for (const int count : kCounts) {
      const GuardedArray<float> input(count, guard);
      const GuardedArray<float> output(count, guard);
      for (float& value : input) value = uniform(random_);
      std::vector<float> expected(count);
      const auto expect_close = [&] {
        EXPECT_THAT(std::vector(output.begin(), output.end()),
                    Pointwise(FloatNear(1e-5F), expected));
      };
      GetParam().sigmoid(input.data(), count, output.data());
      reference::SigmoidRow(input.data(), count, expected.data());
      expect_close();
      GetParam().tanh(input.data(), count, output.data());
      reference::TanhRow(input.data(), count, expected.data());
      expect_close();
      for (const float* addend : {input.data(), static_cast<float*>(nullptr)}) {
        reference::MultiplyAddRow(input.data(), output.data(), addend, count,
                                  expected.data());
        GetParam().multiply_add(input.data(), output.data(), addend, count,
                                output.data());
        expect_close();
      }
    }
  }
}

TEST_P(CellMathTest, WholeCellsMatchTheReference) {
  std::uniform_real_distribution<float> uniform(-3, 3);
  for (const Guard guard : {Guard::kStart, Guard::kEnd}) {
    for (const int64_t count : kCounts) {
      const GuardedArray<float> gates(4 * count, guard);
      const GuardedArray<float> sums(3 * count, guard);
      const GuardedArray<float> cell(count, guard);
      const GuardedArray<float> hidden(count, guard);
      for (const auto* array : {&gates, &sums, &cell}) {
        for (float& value : *array) value = uniform(random_);
      }
      std::vector expected_cell(cell.begin(), cell.end());
      std::vector<float> expected_hidden(count);
      GetParam().lstm_cells(gates.data(), count, cell.data(), hidden.data());
      reference::LstmCells(gates.data(), count, expected_cell.data(),
                           expected_hidden.data());
      // The GRU goes on from the LSTM's output, so that both are checked.
      GetParam().gru_cells(gates.data() + count, sums.data(), count,
                           hidden.data());
      reference::GruCells(gates.data() + count, sums.data(), count,
                          expected_hidden.data());
      EXPECT_THAT(std::vector(cell.begin(), cell.end()),
                  Pointwise(FloatNear(2e-5F), expected_cell));
      EXPECT_THAT(std::vector(hidden.begin(), hidden.end()),
                  Pointwise(FloatNear(2e-5F), expected_hidden));
    }
  }
}

TEST_P(CellMathTest, EveryFixedPointResultIsTheReferences) {
  const std::vector<int16_t> input = EveryWord();
  std::vector<int16_t> actual(input.size());
  std::vector<int16_t> expected(input.size());
  GetParam().fixed_sigmoid(input.data(), 3, input.size(), actual.data());
  reference::FixedSigmoid(input.data(), 3, input.size(), expected.data());
  EXPECT_TRUE(actual == expected);
  for (const int bits : {0, 3, 6}) {
    GetParam().fixed_tanh(input.data(), bits, input.size(), actual.data());
    reference::FixedTanh(input.data(), bits, input.size(), expected.data());
    EXPECT_TRUE(actual == expected) << bits << " integer bits";
  }
}

TEST_P(CellMathTest, FixedPointStaysInsideItsRow) {
  for (const Guard guard : {Guard::kStart, Guard::kEnd}) {
    for (const int count : kCounts) {
      const GuardedArray<int16_t> values(count, guard);
      for (int16_t& value : values) value = static_cast<int16_t>(random_());
      const int bits = count % 7;
      std::vector<int16_t> expected(count);
      reference::FixedTanh(values.data(), bits, count, expected.data());
      reference::FixedSigmoid(expected.data(), bits, count, expected.data());
      GetParam().fixed_tanh(values.data(), bits, count, values.data());
      GetParam().fixed_sigmoid(values.data(), bits, count, values.data());
      EXPECT_THAT(std::vector(values.begin(), values.end()),
                  ElementsAreArray(expected));
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Table, CellMathTest,
                         ::testing::ValuesIn(CellMathTable().begin(),
                                             CellMathTable().end()),
                         [](const auto& row) { return row.param.name; });

TEST(FixedPointTest, ActivationsAreWithinAThousandthOfTheTruth) {
  const std::vector<int16_t> input = EveryWord();
  std::vector<int16_t> sigmoid(input.size());
  std::vector<int16_t> tanh(input.size());
  reference::FixedSigmoid(input.data(), 3, input.size(), sigmoid.data());
  reference::FixedTanh(input.data(), 3, input.size(), tanh.data());
  for (size_t i = 0; i < input.size(); ++i) {
    const double x = input[i] / 4096.0;
    ASSERT_NEAR(sigmoid[i] / 32768.0, 1 / (1 + std::exp(-x)), 1e-3) << x;
    ASSERT_NEAR(tanh[i] / 32768.0, std::tanh(x), 1e-3) << x;
  }
}

TEST(FixedPointTest, RescalerRoundsAndSurvivesExtremes) {
  using reference::Rescaler;
  EXPECT_EQ(Rescaler(0.125)(12), 2);
  EXPECT_EQ(Rescaler(0.125)(-12), -2);
  EXPECT_EQ(Rescaler(3.5)(-1000), -3500);
  EXPECT_EQ(Rescaler(0)(INT32_MIN), 0);
  EXPECT_EQ(Rescaler(1e-30)(INT32_MAX), 0);
  EXPECT_LT(Rescaler(1e30)(INT32_MIN), INT16_MIN);
}

}  // namespace
}  // namespace weebill::ops
