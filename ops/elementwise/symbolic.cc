#include "ops/elementwise/symbolic.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/reference/elementwise/broadcast.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::ops {
namespace {

using graph::Dim;
using graph::Dims;
using graph::Proof;

std::optional<Dim> Truth(Proof proof, bool negated = false) {
  if (proof == Proof::kUnknown) return std::nullopt;
  return (proof == Proof::kYes) != negated ? 1 : 0;
}

// Rounds towards zero.
std::optional<Dim> Quotient(const Dim& a, const Dim& b) {
  if (ProveAtLeast(b, 0) != Proof::kYes) return std::nullopt;
  if (ProveAtLeast(a, 0) == Proof::kYes) return FloorDiv(a, b);
  return FloorDiv(Max(a, 0), b) - FloorDiv(Max(-a, 0), b);
}

bool IsSmallWhole(float value) {
  return std::abs(value) < 0x1p31F && value == std::floor(value);
}

std::optional<Dim> Clamp(Dim x, float low, float high) {
  if (IsSmallWhole(low)) {
    x = Max(x, static_cast<int64_t>(low));
  } else if (low != -INFINITY) {
    return std::nullopt;
  }
  if (IsSmallWhole(high)) return Min(x, static_cast<int64_t>(high));
  return high == INFINITY ? std::optional(x) : std::nullopt;
}

}  // namespace

std::optional<Dim> EvaluateUnary(const schema::UnaryT& attrs, const Dim& x) {
  using enum schema::UnaryFunction;
  switch (attrs.function) {
    case kConvert:
    case kFloor:
    case kCeil:
    case kRound:
      return x;
    case kClamp:
      return Clamp(x, attrs.alpha, attrs.beta);
    case kAbs:
      return Max(x, -x);
    case kNegate:
      return -x;
    case kSquare:
      return x * x;
    case kSign:
      return Clamp(x, -1, 1);
    default:
      return std::nullopt;
  }
}

std::optional<Dim> EvaluateBinary(schema::BinaryFunction function, const Dim& a,
                                  const Dim& b) {
  using enum schema::BinaryFunction;
  switch (function) {
    case kAdd:
      return a + b;
    case kSubtract:
      return a - b;
    case kMultiply:
      return a * b;
    case kMinimum:
      return Min(a, b);
    case kMaximum:
      return Max(a, b);
    case kEqual:
      return Truth(ProveEqual(a, b));
    case kNotEqual:
      return Truth(ProveEqual(a, b), true);
    case kLess:
      return Truth(ProveAtLeast(a, b), true);
    case kLessEqual:
      return Truth(ProveAtLeast(b, a));
    default:
      break;
  }
  if (b == 0) return std::nullopt;  // Left for the kernel to report.
  if (function == kFloorDivide) return FloorDiv(a, b);
  if (function == kFloorModulo) return a - FloorDiv(a, b) * b;
  if (function != kDivide && function != kRemainder) return std::nullopt;
  std::optional<Dim> quotient = Quotient(a, b);
  if (!quotient || function == kDivide) return quotient;
  return a - *quotient * b;
}

std::optional<std::vector<Dims>> BroadcastKnownElements(
    const graph::NodeView& in, int count) {
  std::vector<Dims> operands;
  std::vector<std::vector<int64_t>> shapes;
  std::vector<int64_t> whole;
  for (int i = 0; i < count; ++i) {
    std::optional<Dims> elements = graph::KnownElements(in.input(i));
    std::optional<std::vector<int64_t>> shape =
        graph::StaticValues(in.shape(i));
    if (!elements || !shape || in.type(i).quantized()) return std::nullopt;
    if (shape->size() > whole.size())
      whole.insert(whole.begin(), shape->size() - whole.size(), 1);
    for (size_t back = 1; back <= shape->size(); ++back) {
      int64_t& extent = whole[whole.size() - back];
      if (extent == 1) extent = (*shape)[shape->size() - back];
    }
    operands.push_back(*std::move(elements));
    shapes.push_back(*std::move(shape));
  }
  if (!graph::WithinLimits(whole) ||
      ElementCount(Extents(whole)) > graph::kMaxSymbolicElements) {
    return std::nullopt;
  }
  for (int i = 0; i < count; ++i) {
    reference::BroadcastCursor cursor(shapes[i], whole);
    Dims spread(ElementCount(Extents(whole)));
    for (Dim& element : spread) element = operands[i][cursor.Next()];
    operands[i] = std::move(spread);
  }
  return operands;
}

std::optional<Dims> IfRepresentable(Dims elements, const Encoding& encoding) {
  if (!reference::IsPlainInteger(encoding)) return std::nullopt;
  const ElementType element = encoding.element;
  const graph::IntegerRange range = element == ElementType::kBool
                                        ? graph::IntegerRange{0, 1}
                                        : graph::RangeOf(element);
  const bool fits = std::ranges::all_of(elements, [&](const Dim& dim) {
    if (!dim.valid()) return false;
    if (dim.is_static())
      return dim.value() >= range.min && dim.value() <= range.max;
    return element == ElementType::kInt32 || element == ElementType::kInt64;
  });
  if (!fits) return std::nullopt;
  return elements;
}

}  // namespace weebill::ops
