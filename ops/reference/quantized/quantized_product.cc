#include "ops/reference/quantized/quantized_product.h"

#include <algorithm>
#include <cmath>
#include <functional>

#include "absl/functional/function_ref.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/product/loops.h"
#include "ops/reference/quantized/rescale.h"

namespace weebill::ops::reference {
namespace {

using graph::Quantization;

// Unsigned, so that sums wrap around.
using Sum = uint64_t;

// For int8 weights, where each operand has a single zero point.
template <typename T>
struct SimpleTerm {
  Sum operator()(int64_t i, int64_t w) const {
    return (input[i] - input_zero_point) * (weights[w] - weight_zero_point);
  }

  const T* input;
  const int8_t* weights;
  int64_t input_zero_point;
  int64_t weight_zero_point;
};

// The terms of one product, and what becomes of their sums.
class Arithmetic {
 public:
  // `row_of` gives the image, or the row of the input, that an output is from.
  Arithmetic(const QuantizedOperands& operands,
             absl::FunctionRef<int64_t(int64_t)> row_of)
      : operands_(operands),
        input_(*operands.input),
        weights_(*operands.weights),
        quantization_(weights_.encoding->quantization.get()),
        row_of_(row_of) {
    if (operands.input_scales != nullptr) {
      input_scale_count_ = operands.input_scales->size();
      inputs_per_scale_ = input_.size() / input_scale_count_;
    }
    if (quantization_ != nullptr && !quantization_->per_tensor()) {
      weights_per_scale_ =
          quantization_->block_size != 0
              ? quantization_->block_size
              : ElementCount(weights_.shape.subspan(quantization_->axis + 1));
    }
  }

  // Calls `loops(term, store)` with the quickest forms that suit the operands.
  template <typename Loops>
  void Run(Loops loops) const {
    if (quantization_ != nullptr && quantization_->block_size != 0) {
      return loops(
          [this](int64_t i, int64_t w) {
            return static_cast<double>(Term(i, w)) *
                   quantization_->scales[WeightPair(w)];
          },
          std::bind_front(&Arithmetic::StoreScaled, this));
    }
    const auto store = std::bind_front(&Arithmetic::Store, this);
    if (!HasSimpleTerms()) {
      return loops([this](int64_t i, int64_t w) -> Sum { return Term(i, w); },
                   store);
    }
    if (input_.element() == ElementType::kInt8) {
      return loops(SimpleTermOf<int8_t>(), store);
    }
    loops(SimpleTermOf<int16_t>(), store);
  }

 private:
  bool HasSimpleTerms() const {
    return weights_.element() == ElementType::kInt8 &&
           input_scale_count_ == 1 &&
           (quantization_ == nullptr ||
            std::ranges::min(quantization_->zero_points) ==
                std::ranges::max(quantization_->zero_points));
  }

  template <typename T>
  SimpleTerm<T> SimpleTermOf() const {
    return {input_.as<T>(), weights_.as<int8_t>(), InputZeroPoint(0),
            weights_.encoding->zero_point()};
  }

  int64_t InputZeroPoint(int64_t row) const {
    if (operands_.input_zero_points == nullptr)
      return input_.encoding->zero_point();
    return operands_.input_zero_points->as<int32_t>()[row];
  }

  float InputScale(int64_t output) const {
    if (operands_.input_scales == nullptr) return input_.encoding->scale();
    return operands_.input_scales
        ->as<float>()[input_scale_count_ == 1 ? 0 : row_of_(output)];
  }

  size_t WeightPair(int64_t index) const {
    return index / weights_per_scale_ % quantization_->scales.size();
  }

  int64_t Term(int64_t i, int64_t w) const {
    const int64_t input =
        LoadInteger(input_.data, input_.element(), i) -
        InputZeroPoint(input_scale_count_ == 1 ? 0 : i / inputs_per_scale_);
    const int64_t weight = LoadInteger(weights_.data, weights_.element(), w);
    if (quantization_ == nullptr) return input * weight;
    return input * (weight - quantization_->zero_points[WeightPair(w)]);
  }

  float FloatBias(int64_t channel) const {
    const Tensor* bias = operands_.bias;
    if (bias == nullptr || bias->element() != ElementType::kFloat32) return 0;
    return bias->as<float>()[channel];
  }

  void StoreScaled(int64_t index, int64_t channel, double sum) const {
    operands_.output.as<float>()[index] =
        static_cast<float>(sum * InputScale(index) + FloatBias(channel));
  }

  void Store(int64_t index, int64_t channel, Sum products) const {
    const Tensor* bias = operands_.bias;
    if (bias != nullptr && bias->element() != ElementType::kFloat32) {
      products += LoadInteger(bias->data, bias->element(), channel);
    }
    const int64_t sum = input_.element() == ElementType::kInt8
                            ? static_cast<int32_t>(products)
                            : static_cast<int64_t>(products);
    const float weight_scale =
        quantization_ == nullptr || quantization_->per_tensor()
            ? weights_.encoding->scale()
            : quantization_->scales[channel];
    const Tensor& output = operands_.output;
    if (operands_.rescale != nullptr) {
      output.as<int8_t>()[index] =
          static_cast<int8_t>(Rescaled(*operands_.rescale, sum, channel));
    } else if (output.element() == ElementType::kInt32 ||
               output.element() == ElementType::kInt64) {
      StoreInteger(sum, output.data, output.element(), index);
    } else if (output.element() == ElementType::kFloat32) {
      output.as<float>()[index] =
          static_cast<float>(sum) * (weight_scale * InputScale(index)) +
          FloatBias(channel);
    } else {
      const float scale = RequantizationScale(InputScale(index), weight_scale,
                                              output.encoding->scale());
      const double steps = std::nearbyint(static_cast<float>(sum) * scale);
      StoreNumber(steps + output.encoding->zero_point(), output.data,
                  output.element(), index);
    }
  }

  const QuantizedOperands& operands_;
  const Tensor& input_;
  const Tensor& weights_;
  const Quantization* quantization_;  // The weights'. It may be null.
  absl::FunctionRef<int64_t(int64_t)> row_of_;
  int64_t input_scale_count_ = 1;
  int64_t inputs_per_scale_ = 1;
  int64_t weights_per_scale_ = 1;
};

}  // namespace

float RequantizationScale(float input, float weights, float output) {
  // From here on, every sum but zero saturates.
  constexpr double kLargest = 1 << 20;
  return static_cast<float>(
      std::min(double{input} * weights / output, kLargest));
}

void QuantizedConv(const ConvShape& shape, bool transposed,
                   const QuantizedOperands& operands) {
  const auto image_of = [&](int64_t output) {
    return output /
           (shape.height.output * shape.width.output * shape.output_channels);
  };
  Arithmetic(operands, image_of).Run([&](auto term, auto store) {
    SumConv(shape, transposed, operands.stopper, term, store);
  });
}

void QuantizedMatMul(const MatMulShape& shape,
                     const QuantizedOperands& operands) {
  const auto row_of = [&](int64_t output) {
    const int64_t row = output / shape.columns;
    return shape.OperandsOf(row / shape.rows).a * shape.rows + row % shape.rows;
  };
  Arithmetic(operands, row_of).Run([&](auto term, auto store) {
    SumMatMul(shape, operands.stopper, term, store);
  });
}

}  // namespace weebill::ops::reference
