#include "ops/kernels/half/half_gemm.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/product/float_product.h"
#include "tests/support/guarded_array.h"

namespace weebill::ops {
namespace {

using reference::DoubleToHalf;
using test::Guard;
using test::GuardedArray;

constexpr float kUnbounded = std::numeric_limits<float>::infinity();
// Fills the gaps that the kernel must leave alone.
constexpr float kGap = 1234;

// A product with random operands between guard pages. Its options are drawn
// too.
class HalfCase {
 public:
  HalfCase(int64_t rows, int64_t channels, int64_t depth,
           std::minstd_rand& random)
      : depth_(depth),
        padded_(PaddedHalfDepth(depth)),
        stride_(channels + static_cast<int64_t>(random() % 3)),
        guard_(random() % 2 == 0 ? Guard::kEnd : Guard::kStart),
        input_(rows * depth, guard_),
        weights_(channels * depth, guard_),
        bias_(channels, guard_),
        residual_((rows - 1) * stride_ + channels, guard_),
        output_(residual_.size(), guard_),
        gemm_{.rows = rows,
              .channels = channels,
              .depth = padded_,
              .bias = random() % 2 == 0 ? bias_.data() : nullptr,
              .output = output_.data(),
              .output_stride = stride_,
              .min = random() % 2 == 0 ? -0.75F : -kUnbounded,
              .max = random() % 2 == 0 ? 1.25F : kUnbounded} {
    const float* residuals[] = {nullptr, residual_.data(), output_.data()};
    gemm_.residual = residuals[random() % 3];
  }

  template <typename Draw>
  void Fill(Draw draw) {
    for (auto* array : {&input_, &weights_, &bias_, &residual_}) {
      std::ranges::generate(*array, draw);
    }
  }

  // `bound` is a share of the sum of the terms' magnitudes.
  void Check(const HalfGemmKernel& kernel, double bound) {
    SCOPED_TRACE(testing::Message()
                 << gemm_.rows << "x" << depth_ << "x" << gemm_.channels);
    std::ranges::fill(output_, kGap);
    if (gemm_.residual == output_.data()) {
      std::ranges::copy(residual_, output_.begin());
    }
    const std::vector<float> before(output_.begin(), output_.end());
    Run(kernel);
    const std::vector<float> sums = Product(gemm_.bias);
    for (auto* array : {&input_, &weights_}) {
      for (float& value : *array) value = std::abs(value);
    }
    const std::vector<float> magnitudes = Product(nullptr);
    for (int64_t i = 0; i < std::ssize(before); ++i) {
      if (i % stride_ >= gemm_.channels) {
        ASSERT_EQ(output_[i], before[i]);
        continue;
      }
      const int64_t dense = i / stride_ * gemm_.channels + i % stride_;
      const float sum =
          sums[dense] + (gemm_.residual != nullptr ? residual_[i] : 0);
      ASSERT_NEAR(output_[i], std::clamp(sum, gemm_.min, gemm_.max),
                  bound * magnitudes[dense]);
    }
  }

 private:
  void Run(const HalfGemmKernel& kernel) {
    constexpr int kWidth = kHalfPanelWidth;
    GuardedArray<Half> rows(gemm_.rows * padded_, guard_);
    kernel.narrow({gemm_.rows, 1, depth_, nullptr, input_.data(), rows.data()});
    GuardedArray<Half> panels(
        (gemm_.channels + kWidth - 1) / kWidth * kWidth * padded_, guard_);
    for (int64_t i = 0; i < gemm_.channels; ++i) {
      for (int64_t k = 0; k < depth_; ++k) {
        panels[(i - i % kWidth) * padded_ + k * kWidth + i % kWidth] =
            DoubleToHalf(weights_[i * depth_ + k]);
      }
    }
    HalfGemm gemm = gemm_;
    gemm.input = rows.data();
    gemm.weights = panels.data();
    kernel.multiply(gemm);
  }

  std::vector<float> Product(const float* bias) const {
    std::vector<float> sums(gemm_.rows * gemm_.channels);
    reference::FloatMatMul({.rows = gemm_.rows,
                            .depth = depth_,
                            .columns = gemm_.channels,
                            .transpose_b = true},
                           {input_.data(), weights_.data(), bias, sums.data()});
    return sums;
  }

  int64_t depth_;
  int64_t padded_;
  int64_t stride_;
  Guard guard_;
  GuardedArray<float> input_, weights_, bias_, residual_, output_;
  HalfGemm gemm_;
};

class HalfGemmTest : public testing::Test {
 protected:
  void SetUp() override {
    if (kernel_ == nullptr) GTEST_SKIP() << "this CPU cannot run NEON's fp16";
  }

  // A number from `low` to `high`.
  float Uniform(float low, float high) {
    return low + (high - low) * static_cast<float>(random_() % 99991) / 99990;
  }

  const HalfGemmKernel* kernel_ = ChooseHalfGemm(BestIsa());
  std::minstd_rand random_;
};

TEST_F(HalfGemmTest, NarrowsRunsOfEveryLengthToTheNearestHalf) {
  constexpr int64_t kRows = 3;
  constexpr int64_t kRuns = 2;
  for (int64_t length = 1; length <= 21; ++length) {
    const Guard guard = length % 2 == 0 ? Guard::kEnd : Guard::kStart;
    const int64_t depth = PaddedHalfDepth(kRuns * length);
    GuardedArray<float> input(kRuns * kRows * length, guard);
    // From below fp16's smallest number to beyond its largest.
    for (float& x : input) x = Uniform(-1, 1) * std::exp2(Uniform(-26, 20));
    GuardedArray<const void*> table(kRuns * kRows, guard);
    std::vector<Half> expected(kRows * depth);
    for (int64_t i = 0; i < kRuns * kRows; ++i) {
      const float* run = &input[i * length];
      table[i] = run;
      std::transform(run, run + length,
                     &expected[i % kRows * depth + i / kRows * length],
                     DoubleToHalf);
    }
    GuardedArray<Half> output(expected.size(), guard);
    std::ranges::fill(output, 0xffff);
    kernel_->narrow(
        {kRows, kRuns, length, table.data(), nullptr, output.data()});
    EXPECT_EQ(std::vector(output.begin(), output.end()), expected) << length;
  }
}

// fp16 holds a block's sum of products of quarters exactly.
TEST_F(HalfGemmTest, EveryTileShapeIsExactOnQuarters) {
  for (const int64_t rows : {1, 2, 7, 8, 21}) {
    for (const int64_t channels : {1, 15, 16, 37}) {
      for (const int64_t depth : {1, 8, 27, 64, 65, 136}) {
        HalfCase product(rows, channels, depth, random_);
        product.Fill([&] { return std::round(Uniform(-4, 4)) / 4; });
        product.Check(*kernel_, /*bound=*/0);
      }
    }
  }
}

// A term is rounded twice on the way in, and at most once for each term of its
// block. Terms of one sign would stall a sum that stayed in fp16.
TEST_F(HalfGemmTest, TheErrorDependsOnTheBlockAndNotOnTheDepth) {
  for (const int64_t depth : {8, 64, 200, 6000}) {
    const auto roundings =
        static_cast<double>(std::min<int64_t>(depth, kHalfBlockDepth) + 2);
    for (const float lowest : {-1.0F, 0.5F}) {
      // Several, since a clamp may hide the sums.
      for (int i = 0; i < 4; ++i) {
        HalfCase product(depth > 1000 ? 1 : 9, 17, depth, random_);
        product.Fill([&] { return Uniform(lowest, 1); });
        product.Check(*kernel_, std::pow(1 + 0x1p-11, roundings) - 1);
      }
    }
  }
}

}  // namespace
}  // namespace weebill::ops
