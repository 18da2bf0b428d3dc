#include "passes/transformer/causal.h"

#include <optional>

#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/indexing/range.h"
#include "ops/movement/reshape.h"
#include "ops/reference/elementwise/elements.h"
#include "passes/rewrites.h"
#include "passes/transformer/formulas.h"

namespace weebill::passes {
namespace {

using graph::Dim;
using graph::Dims;
using graph::ElementType;
using schema::BinaryFunction;

constexpr int kMaxTriangleDepth = 8;

// A matrix with one number where column <= row + past, and another elsewhere.
struct Triangle {
  Dim past;
  double lower;
  double upper;
};

class TriangleFinder {
 public:
  TriangleFinder(const GraphView& graph, const ops::AttentionDims& dims)
      : graph_(graph), rows_(dims.queries), columns_(dims.keys) {}

  std::optional<Triangle> Find(ValueId id, int depth = 0) const {
    id = BeforeBroadcast(graph_, id);
    if (depth > kMaxTriangleDepth || !HasShape(id, rows_, columns_)) {
      return std::nullopt;
    }
    if (graph_.value(id).constant) return InConstant(graph_.value(id));
    const Node* node = graph_.producer(id);
    if (node == nullptr || node->inputs.empty()) return std::nullopt;
    if (auto compared = InComparison(*node)) return compared;
    const std::optional<Affine> affine = PeelScalar(graph_, id);
    std::optional<Triangle> inner =
        Find(affine ? affine->value : node->inputs[0], depth + 1);
    if (!inner) return std::nullopt;
    for (double* number : {&inner->lower, &inner->upper}) {
      const std::optional<double> result =
          affine ? *number * affine->scale + affine->offset
                 : Evaluate(*node, *number);
      if (!result) return std::nullopt;
      *number = *result;
    }
    return inner;
  }

 private:
  // Whether it is one matrix of this size.
  bool HasShape(ValueId id, const Dim& rows, const Dim& columns) const {
    const graph::TensorType& type = graph_.type(id);
    return !type.quantized() && type.rank() > 0 &&
           type.shape.back() == columns &&
           (rows == 1 || (type.rank() > 1 && type.shape.end()[-2] == rows)) &&
           graph::ElementCount(type.shape) == rows * columns;
  }

  std::optional<double> Scalar(ValueId id) const {
    const graph::Value& value = graph_.value(BeforeBroadcast(graph_, id));
    if (!value.constant || value.type.quantized() ||
        graph::ElementCount(value.type.shape) != 1) {
      return std::nullopt;
    }
    return ops::reference::LoadNumber(value.constant->data.get(),
                                      value.type.element, 0);
  }

  // What the node makes of this number in its first input.
  std::optional<double> Evaluate(const Node& node, double x) const {
    const ValueId id = node.outputs[0];
    const bool is_bool = graph_.type(id).element == ElementType::kBool;
    if (ops::As<ops::Reshape>(node)) return x;
    if (ops::As<ops::Cast>(node) && (x == 0 || x == 1)) return x;
    if (ops::As<ops::Select>(node)) return Scalar(node.inputs[x != 0 ? 1 : 2]);
    if (is_bool && MadeWith(graph_, id, schema::UnaryFunction::kNot)) {
      return 1 - x;
    }
    if (!MadeWith(graph_, id, BinaryFunction::kEqual)) return std::nullopt;
    const std::optional<double> other = Scalar(node.inputs[1]);
    return other ? std::optional<double>(x == *other) : std::nullopt;
  }

  // The first of some integers, if each is one more than the one before.
  std::optional<Dim> FirstIndex(ValueId id, int depth = 0) const {
    const Node* node = graph_.producer(id);
    if (node == nullptr || depth > kMaxTriangleDepth) return std::nullopt;
    if (ops::As<ops::Reshape>(*node))
      return FirstIndex(node->inputs[0], depth + 1);
    const bool is_range = ops::As<ops::Range>(*node) != nullptr;
    if (!is_range && !MadeWith(graph_, id, BinaryFunction::kAdd)) {
      return std::nullopt;
    }
    const auto second = graph::KnownElements(graph_.value(node->inputs[1]));
    if (!second || second->size() != 1) return std::nullopt;
    if (is_range) {
      const auto first = graph::KnownElements(graph_.value(node->inputs[0]));
      if (!first || *second != Dims{1}) return std::nullopt;
      return first->front();
    }
    const std::optional<Dim> first = FirstIndex(node->inputs[0], depth + 1);
    return first ? std::optional(*first + second->front()) : std::nullopt;
  }

  // column <= row, or row < column.
  std::optional<Triangle> InComparison(const Node& node) const {
    const ValueId id = node.outputs[0];
    const bool lower =
        MadeWith(graph_, id, BinaryFunction::kLessEqual) != nullptr;
    if (!lower && !MadeWith(graph_, id, BinaryFunction::kLess)) {
      return std::nullopt;
    }
    const ValueId column = node.inputs[lower ? 0 : 1];
    const ValueId row = node.inputs[lower ? 1 : 0];
    const std::optional<Dim> first_column = FirstIndex(column);
    const std::optional<Dim> first_row = FirstIndex(row);
    if (!first_column || !first_row || !HasShape(column, 1, columns_) ||
        !HasShape(row, rows_, 1)) {
      return std::nullopt;
    }
    return Triangle{*first_row - *first_column, lower ? 1.0 : 0,
                    lower ? 0 : 1.0};
  }

  std::optional<Triangle> InConstant(const graph::Value& value) const {
    const int64_t rows = rows_.value();
    const int64_t columns = columns_.value();
    if (!rows_.is_static() || rows < 2 || columns < rows) return std::nullopt;
    if (!graph_.Afford(8 * rows * columns)) return std::nullopt;
    const auto at = [&](int64_t index) {
      return ops::reference::LoadNumber(value.constant->data.get(),
                                        value.type.element, index);
    };
    const int64_t past = columns - rows;
    Triangle triangle = {past, at(0), at(columns - 1)};
    for (int64_t i = 0; i < rows * columns; ++i) {
      const bool lower = i % columns <= i / columns + past;
      if (at(i) != (lower ? triangle.lower : triangle.upper))
        return std::nullopt;
    }
    return triangle;
  }

  const GraphView& graph_;
  Dim rows_;
  Dim columns_;
};

}  // namespace

void FindCausalMask(const GraphView& graph, AttentionMatch& match,
                    ops::AttentionDims& dims) {
  const bool selects = match.mask != graph::kNoValue;
  if (match.biases.size() != (selects ? 0 : 1)) return;
  const std::optional<Triangle> triangle =
      TriangleFinder(graph, dims)
          .Find(selects ? match.mask : match.biases[0].value);
  // A query that saw no key at all would show what the hidden scores are.
  if (!triangle || ProveAtLeast(triangle->past, 0) != graph::Proof::kYes)
    return;
  const bool is_causal =
      selects ? (triangle->lower == 0) == match.mask_hides &&
                    (triangle->upper != 0) == match.mask_hides &&
                    match.attrs.masked_score <= kHidingScore
              : triangle->lower == 0 &&
                    triangle->upper * match.biases[0].scale <= kHidingScore;
  if (!is_causal) return;
  match.attrs.causal = true;
  match.mask = graph::kNoValue;
  match.biases.clear();
  dims.past = triangle->past;
}

}  // namespace weebill::passes
