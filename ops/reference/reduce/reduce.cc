#include "ops/reference/reduce/reduce.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "ops/reference/elementwise/binary.h"
#include "ops/reference/elementwise/broadcast.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {
namespace {

using Function = schema::ReduceFunction;
using Step = schema::BinaryFunction;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

struct Rule {
  Step step;
  double start;
};

// In the order of `schema::ReduceFunction`.
constexpr Rule kRules[] = {
    {Step::kAdd, 0},
    {Step::kAdd, 0},
    {Step::kMultiply, 1},
    {Step::kMinimum, kInfinity},
    {Step::kMaximum, -kInfinity},
    {Step::kOr, 0},
    {Step::kAnd, 1},
};

void ReduceIntegers(Function function, const Tensor& input,
                    BroadcastCursor places, const Tensor& output,
                    std::span<int64_t> results) {
  const Rule& rule = kRules[static_cast<int>(function)];
  const auto combine = FindRule(rule.step)->on_integer;
  StoreNumber(rule.start, output.data, output.element(), 0);
  std::ranges::fill(results, LoadInteger(output.data, output.element(), 0));
  const int64_t size = input.size();
  for (int64_t i = 0; i < size; ++i) {
    int64_t& result = results[places.Next()];
    result = combine(result, LoadInteger(input.data, input.element(), i));
  }
  const int64_t divisor = function == Function::kMean
                              ? std::max<int64_t>(size / std::ssize(results), 1)
                              : 1;
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    StoreInteger(results[i] / divisor, output.data, output.element(), i);
  }
}

void ReduceReals(Function function, const Tensor& input, BroadcastCursor places,
                 const Tensor& output, std::span<double> results) {
  const Rule& rule = kRules[static_cast<int>(function)];
  const auto combine = FindRule(rule.step)->on_real;
  const bool is_extreme = std::isinf(rule.start);
  const bool sums_stored =
      rule.step == Step::kAdd && input.encoding->quantized();
  const Reals from(input);
  std::ranges::fill(results, rule.start);
  const int64_t size = input.size();
  for (int64_t i = 0; i < size; ++i) {
    const double x = sums_stored ? LoadNumber(input.data, input.element(), i) -
                                       input.encoding->zero_point()
                                 : from[i];
    double& result = results[places.Next()];
    if (!is_extreme || !std::isnan(x)) result = combine(result, x);
  }
  const int64_t count =
      function == Function::kMean ? size / std::ssize(results) : 1;
  const Reals to(output);
  for (int64_t i = 0; i < std::ssize(results); ++i) {
    if (sums_stored) {
      to.SetSteps(
          i, results[i] * SumFactor(*input.encoding, *output.encoding, count));
    } else {
      to.Set(i, results[i] / count);
    }
  }
}

// Calls `visit` with the first index of each line along the middle axis.
template <typename Visit>
void ForEachLine(const AroundAxes& shape, const Visit& visit) {
  for (int64_t outer = 0; outer < shape.outer; ++outer) {
    for (int64_t inner = 0; inner < shape.inner; ++inner) {
      visit(outer * shape.extent * shape.inner + inner);
    }
  }
}

}  // namespace

float SumFactor(const Encoding& input, const Encoding& result, int64_t count) {
  if (count == 0)
    return input.quantized() ? 0 : std::numeric_limits<float>::quiet_NaN();
  const double factor =
      static_cast<double>(input.scale()) / result.scale() / count;
  return static_cast<float>(
      std::min<double>(factor, std::numeric_limits<float>::max()));
}

void Reduce(const schema::ReduceT& attrs, const Tensor& input,
            const Tensor& output, void* scratch) {
  const size_t results = output.size();
  if (results == 0) return;
  std::array<int64_t, kMaxRank> kept;
  std::ranges::copy(input.shape, kept.begin());
  for (const int axis : attrs.axes) kept[axis] = 1;
  const BroadcastCursor places(Extents(kept).first(input.rank()), input.shape);
  if (IsPlainInteger(*input.encoding)) {
    ReduceIntegers(attrs.function, input, places, output,
                   {static_cast<int64_t*>(scratch), results});
  } else {
    ReduceReals(attrs.function, input, places, output,
                {static_cast<double*>(scratch), results});
  }
}

void Softmax(const schema::SoftmaxT& attrs, const Tensor& input,
             const Tensor& output) {
  const Reals from(input);
  const Reals to(output);
  const AroundAxes shape(input.shape, input.rank() - 1, input.rank() - 1);
  ForEachLine(shape, [&](int64_t first) {
    const int64_t end = first + shape.extent;
    double largest = -kInfinity;
    for (int64_t i = first; i < end; ++i)
      largest = std::max(largest, from[i] * attrs.beta);
    double sum = 0;
    for (int64_t i = first; i < end; ++i)
      sum += std::exp(from[i] * attrs.beta - largest);
    const double log_sum = std::log(sum);
    for (int64_t i = first; i < end; ++i) {
      const double log = from[i] * attrs.beta - largest - log_sum;
      to.Set(i, attrs.log ? log : std::exp(log));
    }
  });
}

void ArgExtreme(const schema::ArgExtremeT& attrs, const Tensor& input,
                const Tensor& output) {
  const AroundAxes shape(input.shape, attrs.axis, attrs.axis);
  const ElementType element = input.element();
  const auto less = [&](int64_t a, int64_t b) {
    if (element == ElementType::kInt64)
      return input.as<int64_t>()[a] < input.as<int64_t>()[b];
    return LoadNumber(input.data, element, a) <
           LoadNumber(input.data, element, b);
  };
  int64_t next = 0;
  ForEachLine(shape, [&](int64_t first) {
    int64_t best = first;
    for (int64_t i = 1; i < shape.extent; ++i) {
      const int64_t at = first + i * shape.inner;
      if (attrs.minimum ? less(at, best) : less(best, at)) best = at;
    }
    StoreInteger((best - first) / shape.inner, output.data, output.element(),
                 next++);
  });
}

void CumulativeSum(const schema::CumulativeSumT& attrs, const Tensor& input,
                   const Tensor& output) {
  const AroundAxes shape(input.shape, attrs.axis, attrs.axis);
  const bool integers = IsPlainInteger(*input.encoding);
  const Reals from(input);
  const Reals to(output);
  ForEachLine(shape, [&](int64_t first) {
    uint64_t whole = attrs.product ? 1 : 0;  // Unsigned, so that it wraps.
    double real = attrs.product ? 1 : 0;
    for (int64_t i = 0; i < shape.extent; ++i) {
      const int64_t at =
          first + (attrs.reverse ? shape.extent - 1 - i : i) * shape.inner;
      if (integers) {
        const int64_t x = LoadInteger(input.data, input.element(), at);
        const uint64_t after = attrs.product ? whole * x : whole + x;
        StoreInteger(static_cast<int64_t>(attrs.exclusive ? whole : after),
                     output.data, output.element(), at);
        whole = after;
      } else {
        const double after = attrs.product ? real * from[at] : real + from[at];
        to.Set(at, attrs.exclusive ? real : after);
        real = after;
      }
    }
  });
}

}  // namespace weebill::ops::reference
