#include "formats/onnx/sizes.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/elementwise/symbolic.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::onnx {
namespace {

using graph::Dim;
using graph::Dims;
using graph::ElementType;
using graph::Node;
using graph::Proof;
using graph::ValueId;

// How many nodes are followed for one element.
constexpr int kMostTracedNodes = 64;

// One element of a tensor.
struct Place {
  ValueId value;
  int64_t index;
};

// A number that shapes give. `bottom` is positive.
struct Fraction {
  Dim top;
  Dim bottom = 1;
  // A float holds only the number nearest to this. That rounds to the same
  // integers, but other arithmetic on it could differ.
  bool inexact = false;
};

using Traced = std::optional<Fraction>;

// -1 unless the tensor is small, and its shape static.
int64_t SmallCount(const graph::Value& value) {
  const Dim count = ElementCount(value.type.shape);
  return count.is_static() && count.value() <= graph::kMaxSymbolicElements
             ? count.value()
             : -1;
}

// Where an element comes from, if its node only moves it along a list.
std::optional<Place> MovedFrom(const graph::Graph& graph, const Node& node,
                               int64_t index) {
  if (node.inputs.empty()) return std::nullopt;
  const ValueId first = node.inputs[0];
  if (first == graph::kNoValue) return std::nullopt;
  const int64_t count = SmallCount(graph.values[first]);
  if (count < 0) return std::nullopt;
  // One with a result of its own gives the bits another meaning.
  if (ops::As<ops::Reshape>(node) && !node.result) return Place{first, index};
  if (graph.values[first].type.rank() != 1) return std::nullopt;
  if (ops::As<ops::Concat>(node)) {
    for (const ValueId part : node.inputs) {
      const int64_t length = SmallCount(graph.values[part]);
      if (length < 0) return std::nullopt;
      if (index < length) return Place{part, index};
      index -= length;
    }
  } else if (const auto* slice = ops::As<ops::Slice>(node)) {
    if (!node.dims[0].is_static()) return std::nullopt;
    return Place{first, node.dims[0].value() + index * slice->attrs.steps[0]};
  } else if (ops::As<ops::Gather>(node)) {
    const std::optional<Dims> at = KnownElements(graph.values[node.inputs[1]]);
    if (!at || !(*at)[index].is_static()) return std::nullopt;
    const int64_t from = (*at)[index].value();
    if (from >= 0 && from < count) return Place{first, from};
  }
  return std::nullopt;
}

// Multiples of 1/256, such as a scale of 0.25, keep arithmetic exact.
Traced FractionOf(double number) {
  constexpr int64_t kFinest = 256;
  if (std::isnan(number) || std::abs(number) > 0x1p24) return std::nullopt;
  for (int64_t bottom = 1; bottom <= kFinest; bottom *= 2) {
    const double top = number * static_cast<double>(bottom);
    if (top == std::floor(top)) {
      return Fraction{static_cast<int64_t>(top), bottom};
    }
  }
  return std::nullopt;
}

Dim Truncate(const Fraction& x) {
  if (x.bottom == 1) return x.top;
  return FloorDiv(Max(x.top, 0), x.bottom) - FloorDiv(Max(-x.top, 0), x.bottom);
}

// 1 or 0.
Dim IsPositive(const Dim& x) { return Min(Max(x, 0), 1); }
Dim IsNonZero(const Dim& x) { return Min(Max(x, -x), 1); }

Traced TraceUnary(const schema::UnaryT& attrs, const Fraction& x,
                  ElementType element) {
  using enum schema::UnaryFunction;
  if (attrs.function == kFloor) return Fraction{FloorDiv(x.top, x.bottom)};
  if (attrs.function == kCeil) {
    return Fraction{FloorDiv(x.top + x.bottom - 1, x.bottom)};
  }
  if (attrs.function == kNot && element == ElementType::kBool) {
    return Fraction{1 - x.top};
  }
  if (x.bottom != 1) return std::nullopt;
  const std::optional<Dim> whole = ops::EvaluateUnary(attrs, x.top);
  return whole ? Traced(Fraction{*whole}) : std::nullopt;
}

Traced TraceLogic(schema::BinaryFunction function, const Dim& a, const Dim& b) {
  using enum schema::BinaryFunction;
  if (function == kAnd) return Fraction{Min(a, b)};
  if (function == kOr) return Fraction{Max(a, b)};
  return std::nullopt;
}

Traced TraceBinary(schema::BinaryFunction function, const Fraction& a,
                   const Fraction& b, ElementType element) {
  using enum schema::BinaryFunction;
  if (a.inexact || b.inexact) return std::nullopt;
  // Both over one denominator.
  const Dim bottom = a.bottom * b.bottom;
  const Dim x = a.top * b.bottom;
  const Dim y = b.top * a.bottom;
  if (function == kEqual) return Fraction{1 - IsNonZero(x - y)};
  if (function == kNotEqual) return Fraction{IsNonZero(x - y)};
  if (function == kLess) return Fraction{IsPositive(y - x)};
  if (function == kLessEqual) return Fraction{1 - IsPositive(x - y)};
  if (element == ElementType::kBool) return TraceLogic(function, x, y);
  if (function == kMultiply) return Fraction{a.top * b.top, bottom};
  if (function == kDivide && graph::IsFloat(element)) {
    if (y == 0 || ProveAtLeast(y, 0) != Proof::kYes) return std::nullopt;
    const bool halves = y.is_static() && (y.value() & (y.value() - 1)) == 0;
    return Fraction{x, y, !halves};
  }
  if (bottom != 1 && function != kAdd && function != kSubtract &&
      function != kMinimum && function != kMaximum) {
    return std::nullopt;
  }
  const std::optional<Dim> top = ops::EvaluateBinary(function, x, y);
  return top ? Traced(Fraction{*top, bottom}) : std::nullopt;
}

class Tracer {
 public:
  explicit Tracer(const graph::Graph& graph) : graph_(graph) {}

  Traced Trace(Place place);

 private:
  Traced TraceNode(const Node& node, Place place);

  const graph::Graph& graph_;
  int budget_ = kMostTracedNodes;
};

Traced Tracer::TraceNode(const Node& node, Place place) {
  const auto* unary = ops::As<ops::Unary>(node);
  const auto* binary = ops::As<ops::Binary>(node);
  const bool selects = ops::As<ops::Select>(node) != nullptr;
  if (!unary && !binary && !selects && !ops::As<ops::Cast>(node)) {
    return std::nullopt;
  }
  const graph::Value& result = graph_.values[place.value];
  std::vector<Fraction> operands;
  for (const ValueId input : node.inputs) {
    const int64_t count = SmallCount(graph_.values[input]);
    if (count != 1 && count != SmallCount(result)) return std::nullopt;
    Traced operand = Trace({input, count == 1 ? 0 : place.index});
    if (!operand) return std::nullopt;
    operands.push_back(*std::move(operand));
  }
  const ElementType element = result.type.element;
  const Fraction& x = operands[0];
  if (unary) return TraceUnary(unary->attrs, x, element);
  if (binary) {
    return TraceBinary(binary->attrs.function, x, operands[1], element);
  }
  if (selects) {
    const Fraction& yes = operands[1];
    const Fraction& no = operands[2];
    if (yes.bottom != 1 || no.bottom != 1) return std::nullopt;
    return Fraction{no.top + x.top * (yes.top - no.top)};
  }
  if (element == ElementType::kBool) return Fraction{IsNonZero(x.top)};
  return graph::IsFloat(element) ? x : Fraction{Truncate(x)};
}

Traced Tracer::Trace(Place place) {
  using enum ElementType;
  const graph::Value& value = graph_.values[place.value];
  const ElementType element = value.type.element;
  if (--budget_ < 0 || value.type.quantized()) return std::nullopt;
  if (const std::optional<Dims> known = KnownElements(value)) {
    return Fraction{(*known)[place.index]};
  }
  if (element != kFloat32 && element != kFloat64 && element != kInt32 &&
      element != kInt64 && element != kBool) {
    return std::nullopt;
  }
  if (value.constant) {
    return FractionOf(ops::reference::LoadNumber(value.constant->data.get(),
                                                 element, place.index));
  }
  const Node* node = FindProducer(graph_, place.value);
  if (node == nullptr) return std::nullopt;
  if (const auto from = MovedFrom(graph_, *node, place.index)) {
    return Trace(*from);
  }
  Traced result = TraceNode(*node, place);
  if (!result || !result->top.valid() || !result->bottom.valid()) {
    return std::nullopt;
  }
  return result;
}

std::optional<Dim> TraceInteger(const graph::Graph& graph, Place place,
                                bool round) {
  const Traced traced = Tracer(graph).Trace(place);
  if (!traced || (!round && traced->bottom != 1)) return std::nullopt;
  Dim whole = Truncate(*traced);
  if (!whole.valid()) return std::nullopt;
  return whole;
}

// The earliest place of an element, so that all its uses share one symbol.
Place OriginOf(const graph::Graph& graph, Place place) {
  for (int i = 0; i < kMostTracedNodes; ++i) {
    const Node* node = FindProducer(graph, place.value);
    if (node == nullptr) break;
    const std::optional<Place> from = MovedFrom(graph, *node, place.index);
    // Reading a longer list would make sizes of elements that are none.
    if (!from || ops::As<ops::Slice>(*node) || ops::As<ops::Gather>(*node)) {
      break;
    }
    place = *from;
  }
  return place;
}

}  // namespace

const Node* FindProducer(const graph::Graph& graph, ValueId value) {
  // Outputs are numbered in the order of their nodes, of which a few have none.
  const std::vector<Node>& nodes = graph.nodes;
  size_t low = 0;
  size_t high = nodes.size();
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    size_t at = middle;
    while (at < high && nodes[at].outputs.empty()) ++at;
    if (at == high || value < nodes[at].outputs.front()) {
      high = middle;
    } else if (value > nodes[at].outputs.back()) {
      low = at + 1;
    } else {
      return &nodes[at];
    }
  }
  return nullptr;
}

std::optional<Dims> TraceIntegers(const graph::Graph& graph, ValueId value,
                                  bool round) {
  const int64_t count = SmallCount(graph.values[value]);
  if (count < 0) return std::nullopt;
  Dims elements;
  for (int64_t i = 0; i < count; ++i) {
    std::optional<Dim> element = TraceInteger(graph, {value, i}, round);
    if (!element) return std::nullopt;
    elements.push_back(*std::move(element));
  }
  return elements;
}

absl::StatusOr<Dims> SizesOf(ops::GraphBuilder& builder, ValueId value,
                             bool may_be_negative) {
  const graph::Graph& graph = builder.graph();
  const int64_t count = SmallCount(graph.values[value]);
  if (count < 0 || !graph::IsInteger(graph.values[value].type.element) ||
      KnownElements(graph.values[value])) {
    return builder.DimsOf(value, may_be_negative);
  }
  Dims sizes;
  for (int64_t i = 0; i < count; ++i) {
    if (std::optional<Dim> size =
            TraceInteger(graph, {value, i}, /*round=*/false)) {
      sizes.push_back(*std::move(size));
      continue;
    }
    const Place origin = OriginOf(graph, {value, i});
    WEEBILL_ASSIGN_OR_RETURN(const Dims read,
                             builder.DimsOf(origin.value, may_be_negative));
    sizes.push_back(read[origin.index]);
  }
  return sizes;
}

}  // namespace weebill::formats::onnx
