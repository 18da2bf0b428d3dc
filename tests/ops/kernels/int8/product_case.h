#ifndef WEEBILL_TESTS_OPS_KERNELS_INT8_PRODUCT_CASE_H_
#define WEEBILL_TESTS_OPS_KERNELS_INT8_PRODUCT_CASE_H_

// Seeded operands for the integer microkernels, and the reference's answer.

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <memory>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "ops/kernels/int8/arithmetic.h"
#include "ops/kernels/int8/output.h"
#include "ops/kernels/int8/rescale.h"
#include "ops/reference/quantized/quantized_product.h"
#include "schema/ops/fixed_point_generated.h"
#include "tests/support/guarded_array.h"

namespace weebill::test {

// Names a test after its row of a table.
inline constexpr auto kRowName = [](const auto& info) {
  std::string name = info.param.name;
  std::ranges::replace_if(
      name, [](char c) { return c == ' ' || c == '-'; }, '_');
  return name;
};

class ProductCase {
 public:
  // The first seeds fill the operands with the ends of their range.
  explicit ProductCase(int seed)
      : seed_(seed),
        random_(seed),
        guard_(seed % 3 == 2 ? Guard::kStart : Guard::kEnd) {}

  int Between(int least, int most) {
    return least + static_cast<int>(random_() % (most - least + 1));
  }
  bool extreme() const { return seed_ < 16; }
  int8_t ZeroPoint() {
    const int choices[] = {0, -128, 127, Between(-128, 127)};
    return static_cast<int8_t>(choices[Between(0, 3)]);
  }

  // `side` tells the operands apart, so that every pair of ends meets.
  std::vector<int8_t> Values(int64_t count, int side, int least = -128,
                             int most = 127) {
    std::vector<int8_t> values(count, (seed_ >> side & 1) == 0 ? least : most);
    if (!extreme())
      std::ranges::generate(values, [&] { return Between(least, most); });
    return values;
  }

  // Memory that touches a guard page, and lasts as long as the case.
  template <typename T>
  T* Guarded(int64_t count, const T* contents = nullptr) {
    auto array = std::make_shared<GuardedArray<T>>(count, guard_);
    if (contents != nullptr) std::copy_n(contents, count, array->data());
    arrays_.push_back(array);
    return array->data();
  }
  void* Scratch(size_t bytes) {
    const int64_t size = ops::RoundUpTo(bytes, 64);
    return std::memset(Guarded<int8_t>(size), 0x5A, size);
  }
  // Copies rows of `length` so that they lie `stride` apart, `padded` long.
  const int8_t* Rows(const std::vector<int8_t>& values, int64_t length,
                     int64_t padded, int64_t stride) {
    const int64_t rows = std::ssize(values) / length;
    std::vector<int8_t> spread = Values((rows - 1) * stride + padded, 2);
    for (int64_t row = 0; row < rows; ++row) {
      std::copy_n(&values[row * length], length, &spread[row * stride]);
    }
    return Guarded(std::ssize(spread), spread.data());
  }

  // Chooses the encodings, the bias and the output of `rows` by `channels`
  // sums.
  void Choose(int64_t rows, int64_t channels, graph::ElementType weights,
              int weight_zero_point) {
    rows_ = rows;
    channels_ = channels;
    input_ = graph::PerTensor(graph::ElementType::kInt8, 1, ZeroPoint());
    auto quantization = std::make_shared<graph::Quantization>();
    auto* scales = Guarded<float>(ops::RoundUpTo(channels, 16));
    for (int64_t c = 0; c < channels; ++c) {
      // Powers of two make ties.
      scales[c] = 1.0F / static_cast<float>(c % 2 == 0 ? 1 << Between(1, 12)
                                                       : Between(2, 4000));
      quantization->scales.push_back(scales[c]);
      bias_.push_back(c == 5 ? INT32_MAX - 9 : Between(-9000, 9000));
    }
    quantization->zero_points.assign(channels, weight_zero_point);
    weights_ = {weights, quantization};

    output_.stride = channels + Between(0, 1) * 3;
    const int64_t size = (rows - 1) * output_.stride + channels;
    if (Between(0, 1) == 0) {
      result_ = {graph::ElementType::kInt32};
      output_.data = Guarded<int32_t>(size);
      return;
    }
    output_ = {Guarded<int8_t>(size), output_.stride, scales, ZeroPoint()};
    if (Between(0, 1) == 0) {
      output_.min = static_cast<int8_t>(Between(-128, 0));
      output_.max = static_cast<int8_t>(Between(0, 127));
    }
    result_ =
        graph::PerTensor(graph::ElementType::kInt8, 1, output_.zero_point);
  }

  // After `Choose`, for an int8 output: scales it in fixed point instead.
  void UseFixedPoint(ops::Isa isa) {
    if (output_.scales == nullptr) return;
    output_.scales = nullptr;
    const int64_t padded = ops::RoundUpTo(channels_, 16);
    rescale_ = {.double_round = Between(0, 1) == 0,
                .output_zero_point = output_.zero_point};
    // Some microkernels have another way for each kind of shift.
    const int least_shift = Between(0, 3) == 0 ? 30 : 36;
    const int most_shift = Between(0, 3) == 0 ? 47 : 42;
    for (int64_t c = 0; c < padded; ++c) {
      rescale_.multipliers.push_back(Between(1 << 30, INT32_MAX));
      rescale_.shifts.push_back(Between(least_shift, most_shift));
    }
    output_.fixed_point = {&ChooseRow(ops::RescaleKernels(), isa),
                           Guarded(padded, rescale_.multipliers.data()),
                           Guarded(padded, rescale_.shifts.data()),
                           rescale_.double_round, least_shift > 31};
    rescale_.min = -128;
    rescale_.max = 127;
  }

  const ops::Int8Output& output() const { return output_; }
  int8_t input_zero_point() const {
    return static_cast<int8_t>(input_.zero_point());
  }

  // For row-major weights, one byte each.
  const int32_t* Offsets(const std::vector<int8_t>& weights, int input_shift) {
    auto* offsets = Guarded<int32_t>(ops::RoundUpTo(channels_, 16));
    const int64_t depth = std::ssize(weights) / channels_;
    for (int64_t c = 0; c < channels_; ++c) {
      int64_t sum = 0;
      for (int64_t k = 0; k < depth; ++k)
        sum += weights[c * depth + k] - weights_.zero_point();
      offsets[c] = static_cast<int32_t>(
          bias_[c] - sum * (input_shift + input_.zero_point()));
    }
    return offsets;
  }

  // Compares the output with what `reference(operands)` makes. The gaps between
  // rows must be untouched.
  template <typename Reference>
  void Check(std::vector<int8_t>& input, std::vector<int8_t>& weights,
             Reference reference) {
    const int64_t shapes[] = {std::ssize(input), channels_,
                              std::ssize(weights) / channels_};
    const graph::Encoding int32 = {graph::ElementType::kInt32};
    const ops::Tensor a = {input.data(), {shapes, 1}, &input_};
    const ops::Tensor b = {weights.data(), {shapes + 1, 2}, &weights_};
    const ops::Tensor bias = {bias_.data(), {shapes + 1, 1}, &int32};
    std::vector<int32_t> expected(rows_ * channels_);
    reference(ops::reference::QuantizedOperands{
        .input = &a,
        .weights = &b,
        .output = {expected.data(), {}, &result_},
        .bias = &bias,
        .rescale = rescale_.shifts.empty() ? nullptr : &rescale_});
    const bool raw = result_.element == graph::ElementType::kInt32;
    const auto at = [&](const void* data, int64_t index) -> int {
      if (raw) return static_cast<const int32_t*>(data)[index];
      return static_cast<const int8_t*>(data)[index];
    };
    for (int64_t i = 0; i < (rows_ - 1) * output_.stride + channels_; ++i) {
      const int64_t row = i / output_.stride;
      const int64_t channel = i % output_.stride;
      int wanted = 0;
      if (channel < channels_) {
        wanted = at(expected.data(), row * channels_ + channel);
        if (!raw) wanted = std::clamp<int>(wanted, output_.min, output_.max);
      }
      if (at(output_.data, i) == wanted) continue;
      FAIL() << "seed " << seed_ << ", row " << row << " of " << rows_
             << ", channel " << channel << " of " << channels_ << ": "
             << at(output_.data, i) << ", expected " << wanted;
    }
  }

 private:
  int seed_;
  std::mt19937 random_;
  Guard guard_;
  std::vector<std::shared_ptr<void>> arrays_;
  int64_t rows_ = 0;
  int64_t channels_ = 0;
  graph::Encoding input_;
  graph::Encoding weights_;
  graph::Encoding result_;
  std::vector<int32_t> bias_;
  schema::RescaleT rescale_;
  ops::Int8Output output_;
};

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_OPS_KERNELS_INT8_PRODUCT_CASE_H_
