#include "ops/kernels/elementwise/unary.h"

#include <algorithm>
#include <limits>
#include <vector>

#include "ops/reference/elementwise/elements.h"
#include "ops/reference/elementwise/unary.h"
#include "tests/ops/kernels/elementwise/row_test.h"

namespace weebill::ops {
namespace {

using enum schema::UnaryFunction;
using test::AllClose;
using test::GuardedArray;

struct Function {
  schema::UnaryFunction function;
  UnaryMicrokernel UnaryKernels::* microkernel;
  double relative = 0;
  double absolute = 2e-36;  // Results this small may be flushed.
};

constexpr Function kFunctions[] = {
    {kClamp, &UnaryKernels::clamp},
    {kAbs, &UnaryKernels::abs},
    {kNegate, &UnaryKernels::negate},
    {kSigmoid, &UnaryKernels::sigmoid, 2e-6},
    {kTanh, &UnaryKernels::tanh, 2e-6},
    // Without a fused multiply-add, the gate is rounded before it cancels.
    {kHardSwish, &UnaryKernels::hard_swish, 1e-6, 1e-7},
    {kLeakyRelu, &UnaryKernels::leaky_relu},
    {kElu, &UnaryKernels::elu, 2e-6},
    {kGelu, &UnaryKernels::gelu, 1e-5},
    // Far out in the tail, the rounding of the cubic is magnified.
    {kGeluTanh, &UnaryKernels::gelu_tanh, 1e-5, 1e-20},
    {kSwish, &UnaryKernels::swish, 2e-6},
    {kExp, &UnaryKernels::exp, 2e-6},
    {kLog, &UnaryKernels::log, 2e-6},
    {kSqrt, &UnaryKernels::sqrt},
    {kRsqrt, &UnaryKernels::rsqrt, 2e-7},
    {kSquare, &UnaryKernels::square},
    {kFloor, &UnaryKernels::floor},
    {kCeil, &UnaryKernels::ceil},
    {kRound, &UnaryKernels::round},
    {kErf, &UnaryKernels::erf, 1e-6},
    {kHardSigmoid, &UnaryKernels::hard_sigmoid, 1e-6, 3e-7},
    {kSoftplus, &UnaryKernels::softplus, 2e-6},
    {kSin, &UnaryKernels::sin, 1e-6, 1e-9},
    {kCos, &UnaryKernels::cos, 1e-6, 1e-9},
};

// Special values, a fine grid, and a sweep of magnitudes, with both signs.
std::vector<float> HardValues() {
  using Limits = std::numeric_limits<float>;
  std::vector<float> values = {0,
                               Limits::infinity(),
                               Limits::quiet_NaN(),
                               Limits::max(),
                               Limits::min(),
                               0.49999997F,
                               0.99999994F,
                               1.0000001F,
                               87.3F,
                               87.4F,
                               88.7F,
                               88.8F,
                               90,
                               100,
                               8388607.5F};
  for (int i = 1; i < 512; ++i) values.push_back(i / 32.0F);
  for (int i = -200; i < 200; ++i) values.push_back(std::pow(1.53F, i));
  const size_t count = values.size();
  for (size_t i = 0; i < count; ++i) values.push_back(-values[i]);
  return values;
}

class UnaryKernelTest : public test::RowTest<UnaryKernels> {
 protected:
  // Runs both on two rows with a gap between them, which must stay as it was.
  template <typename In, typename Out>
  void CheckRows(const Function& row, const schema::UnaryT& attrs,
                 const Encoding& from, const Encoding& to) {
    for (const test::Guard guard : test::kGuards) {
      for (const int64_t columns : test::kAwkwardCounts) {
        const int64_t stride = columns + 3;
        const GuardedArray<In> input(stride + columns, guard);
        const GuardedArray<Out> actual(input.size(), guard);
        std::vector<Out> expected(input.size());
        Randomize(input);
        (GetParam().*row.microkernel)(
            {input.data(), actual.data(), 2, columns, stride}, attrs.alpha,
            attrs.beta);
        for (const int64_t first : {int64_t{0}, stride}) {
          reference::Unary(attrs, {&input[first], {&columns, 1}, &from},
                           {&expected[first], {&columns, 1}, &to});
        }
        ASSERT_TRUE(
            AllClose<Out>(actual.span(), expected, row.relative, row.absolute))
            << EnumNameUnaryFunction(row.function);
      }
    }
  }
};

TEST_P(UnaryKernelTest, FloatFunctionsOnAwkwardRows) {
  for (const Function& row : kFunctions) {
    CheckRows<float, float>(
        row, {.function = row.function, .alpha = -0.7F, .beta = 3}, float32,
        float32);
  }
}

TEST_P(UnaryKernelTest, FloatFunctionsOnHardValuesInPlace) {
  for (const Function& row : kFunctions) {
    std::vector<float> actual = HardValues();
    std::vector<float> expected = actual;
    const int64_t count = std::ssize(actual);
    (GetParam().*row.microkernel)({actual.data(), actual.data(), 1, count, 0},
                                  0.2F, 6);
    const Tensor tensor = {expected.data(), {&count, 1}, &float32};
    reference::Unary({.function = row.function, .alpha = 0.2F, .beta = 6},
                     tensor, tensor);
    EXPECT_TRUE(AllClose<float>(actual, expected, row.relative, row.absolute))
        << EnumNameUnaryFunction(row.function);
  }
}

TEST_P(UnaryKernelTest, QuantizesAndDequantizesExactly) {
  const Encoding int8 = RandomInt8();
  const Encoding uint8 = graph::PerTensor(ElementType::kUint8, 0.3F, 200);
  const auto zero_point = static_cast<float>(int8.zero_point());
  CheckRows<float, int8_t>({kConvert, &UnaryKernels::quantize},
                           {.alpha = 1 / int8.scale(), .beta = zero_point},
                           float32, int8);
  CheckRows<int8_t, float>({kConvert, &UnaryKernels::dequantize_int8},
                           {.alpha = int8.scale(), .beta = zero_point}, int8,
                           float32);
  CheckRows<uint8_t, float>({kConvert, &UnaryKernels::dequantize_uint8},
                            {.alpha = 0.3F, .beta = 200}, uint8, float32);
}

TEST_P(UnaryKernelTest, QuantizesTiesToEvenAndSaturates) {
  std::vector<float> input = HardValues();
  const int64_t count = std::ssize(input);
  for (const int zero_point : {-128, -3, 127}) {
    const Encoding int8 =
        graph::PerTensor(ElementType::kInt8, 0.125F, zero_point);
    std::vector<int8_t> actual(count);
    std::vector<int8_t> expected(count);
    GetParam().quantize({input.data(), actual.data(), 1, count, 0}, 8,
                        zero_point);
    reference::Unary({}, {input.data(), {&count, 1}, &float32},
                     {expected.data(), {&count, 1}, &int8});
    EXPECT_TRUE(AllClose<int8_t>(actual, expected));
    std::ranges::fill(actual, 0);
    GetParam().quantize_by_division({input.data(), actual.data(), 1, count, 0},
                                    int8.scale(), zero_point);
    EXPECT_TRUE(AllClose<int8_t>(actual, expected));
  }
}

TEST_P(UnaryKernelTest, LooksUpInPlace) {
  std::array<uint8_t, ByteTable::kSize> flips;
  for (int i = 0; i < ByteTable::kSize; ++i) flips[i] = i ^ 0x80;
  auto shuffled = flips;
  std::ranges::shuffle(shuffled, random);
  for (const auto& entries : {flips, shuffled}) {
    for (const test::Guard guard : test::kGuards) {
      for (const int64_t columns : test::kAwkwardCounts) {
        const GuardedArray<uint8_t> bytes(2 * columns + 1, guard);
        Randomize(bytes);
        std::vector<uint8_t> expected(bytes.begin(), bytes.end());
        for (uint8_t& byte : expected) byte = entries[byte];
        expected[columns] = bytes[columns];
        GetParam().look_up(
            {bytes.data(), bytes.data(), 2, columns, columns + 1},
            ByteTable::Of(entries));
        ASSERT_TRUE(AllClose<uint8_t>(bytes.span(), expected));
      }
    }
  }
}

WEEBILL_TEST_EACH_ROW(UnaryKernelTest, UnaryKernelTable());

TEST(HalfTest, EveryHalfSurvivesARoundTrip) {
  for (uint32_t half = 0; half <= 0xFFFF; ++half) {
    const float wide = reference::HalfToFloat(half);
    ASSERT_EQ(std::isnan(wide), (half & 0x7FFF) > 0x7C00);
    if (std::isnan(wide)) continue;
    ASSERT_EQ(reference::DoubleToHalf(wide), half);
  }
}

TEST(HalfTest, RoundsToEven) {
  EXPECT_EQ(reference::HalfToFloat(0x3C00), 1);
  EXPECT_EQ(reference::HalfToFloat(0x8001), -0x1p-24F);
  EXPECT_EQ(reference::DoubleToHalf(2049), reference::DoubleToHalf(2048));
  EXPECT_EQ(reference::DoubleToHalf(2051), reference::DoubleToHalf(2052));
  EXPECT_EQ(reference::DoubleToHalf(0x1p-25), 0);
  EXPECT_EQ(reference::DoubleToHalf(65519), 0x7BFF);
  EXPECT_EQ(reference::DoubleToHalf(65520), 0x7C00);
}

}  // namespace
}  // namespace weebill::ops
