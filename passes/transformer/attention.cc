#include "ops/transformer/attention.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <optional>
#include <utility>
#include <vector>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/gather.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"
#include "ops/product/matmul.h"
#include "passes/rewrites.h"
#include "passes/transformer/attention_match.h"
#include "passes/transformer/causal.h"
#include "passes/transformer/formulas.h"
#include "passes/transformer/strided_view.h"
#include "passes/transformer/transformer.h"

namespace weebill::passes {
namespace {

using graph::Dim;
using graph::kNoValue;
using graph::Shape;
using ops::Attention;

constexpr size_t kMaxMoves = 16;

std::vector<int32_t> LastAxesSwapped(size_t rank) {
  std::vector<int32_t> order(rank);
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[rank - 1], order[rank - 2]);
  return order;
}

Shape LeadingAxes(const Shape& shape) {
  return {shape.begin(), shape.end() - 2};
}

Shape WithMatrix(Shape leading, const Dim& rows, const Dim& columns) {
  leading.insert(leading.end(), {rows, columns});
  return leading;
}

struct Pick {
  int axis;
  Dim index;
};

// If the node gathers one slice that is known to be there.
std::optional<Pick> AsPick(const GraphView& graph, const Node& node) {
  const auto* gather = ops::As<ops::Gather>(node);
  if (gather == nullptr || gather->attrs.batch_dims != 0) return std::nullopt;
  const auto indices = graph::KnownElements(graph.value(node.inputs[1]));
  const graph::TensorType& table = graph.type(node.inputs[0]);
  const int axis = (gather->attrs.axis + table.rank()) % table.rank();
  if (!indices || indices->size() != 1 ||
      ProveAtLeast(indices->front(), 0) != graph::Proof::kYes ||
      ProveAtLeast(table.shape[axis] - 1, indices->front()) !=
          graph::Proof::kYes) {
    return std::nullopt;
  }
  return Pick{axis, indices->front()};
}

bool OnlyMoves(const GraphView& graph, const Node& node) {
  return (ops::As<ops::Reshape>(node) || ops::As<ops::Transpose>(node) ||
          ops::As<ops::Slice>(node) || ops::As<ops::Broadcast>(node) ||
          AsPick(graph, node)) &&
         graph.type(node.inputs[0]).element == graph::ElementType::kFloat32;
}

bool FollowMove(const GraphView& graph, const Node& node, StridedView& view) {
  const Shape& shape = graph.type(node.outputs[0]).shape;
  if (const auto* transpose = ops::As<ops::Transpose>(node)) {
    view.Transpose(transpose->attrs.permutation);
    return true;
  }
  if (const auto* slice = ops::As<ops::Slice>(node)) {
    for (int axis = 0; axis < shape.size(); ++axis) {
      if (!view.Slice(axis, node.dims[axis], shape[axis],
                      slice->attrs.steps[axis])) {
        return false;
      }
    }
    return true;
  }
  if (const std::optional<Pick> pick = AsPick(graph, node)) {
    return view.Slice(pick->axis, pick->index, 1, 1) && view.Reshape(shape);
  }
  return ops::As<ops::Reshape>(node) ? view.Reshape(shape)
                                     : view.Broadcast(shape);
}

// An operand of one of the products, and how attention is to see it.
struct WantedOperand {
  ValueId value;
  bool transposed;  // It has its rows along the last axis.
  Shape leading;    // What the product broadcasts its other axes to.
  Dim rows;
  bool may_rescale;  // A scalar factor can join the scale of the scores.
};

struct FoundOperand {
  ValueId source;
  ops::HeadStrides strides;
  double scale = 1;
  bool needs_transpose = false;  // Of the source's last two axes.
};

class OperandFinder {
 public:
  OperandFinder(const GraphView& graph, WantedOperand wanted)
      : graph_(graph), wanted_(std::move(wanted)), path_{{wanted_.value}} {
    while (path_.size() < kMaxMoves) {
      const Affine& last = path_.back();
      const Node* node = graph.producer(last.value);
      const std::optional<Affine> scaled = PeelScalar(graph, last.value);
      if (node != nullptr && OnlyMoves(graph, *node)) {
        path_.push_back({node->inputs[0], last.scale});
      } else if (wanted_.may_rescale && scaled && scaled->offset == 0) {
        path_.push_back({scaled->value, last.scale * scaled->scale});
      } else {
        break;
      }
    }
  }

  bool is_constant() const {
    return graph_.value(path_.back().value).constant.has_value();
  }
  Dim depth() const {
    const Shape& shape = graph_.type(wanted_.value).shape;
    return shape[shape.size() - (wanted_.transposed ? 2 : 1)];
  }

  // The batch, if the only leading axis joins it with the heads.
  std::optional<Dim> JoinedBatch() const {
    const std::optional<StridedView> view = ViewFrom(path_.size() - 1);
    if (!view || view->axes().size() != 3 || view->axes()[0].size() != 2) {
      return std::nullopt;
    }
    return view->axes()[0][0].extent;
  }

  // Reads from as far back as strides allow.
  std::optional<FoundOperand> Find(const Dim& batch, const Dim& heads) const {
    for (size_t start = path_.size(); start-- > 0;) {
      if (auto strides = AsHeads(ViewFrom(start), batch, heads)) {
        return FoundOperand{path_[start].value, *std::move(strides),
                            path_[start].scale};
      }
    }
    Shape shape = graph_.type(wanted_.value).shape;
    std::swap(shape.back(), shape[shape.size() - 2]);
    auto strides = AsHeads(StridedView(shape), batch, heads);
    if (!wanted_.transposed || !strides) return std::nullopt;
    return FoundOperand{wanted_.value, *std::move(strides), 1, true};
  }

 private:
  // The operand, with its rows on the last axis but one.
  std::optional<StridedView> ViewFrom(size_t start) const {
    StridedView view(graph_.type(path_[start].value).shape);
    for (size_t i = start; i-- > 0;) {
      const Node& node = *graph_.producer(path_[i].value);
      if (OnlyMoves(graph_, node) && !FollowMove(graph_, node, view)) {
        return std::nullopt;
      }
    }
    if (wanted_.transposed) view.Transpose(LastAxesSwapped(view.axes().size()));
    return view;
  }

  std::optional<ops::HeadStrides> AsHeads(std::optional<StridedView> view,
                                          const Dim& batch,
                                          const Dim& heads) const {
    const Shape own = WithMatrix(wanted_.leading, wanted_.rows, depth());
    const Shape shape = {batch, heads, wanted_.rows, depth()};
    if (!view || !view->Broadcast(own) ||
        (own != shape && !view->Reshape(shape))) {
      return std::nullopt;
    }
    return view->AsHeads();
  }

  const GraphView& graph_;
  WantedOperand wanted_;
  // From the operand back. Each says what the operand is in terms of a value.
  std::vector<Affine> path_;
};

// All that the patch is built from.
struct AttentionPlan {
  AttentionMatch match;
  ops::AttentionDims dims;
  std::array<bool, 3> transposes = {};
  ValueIds inputs;  // Query, key, value, mask, and then the biases.
  Shape result;
};

// Finds the sizes, and where query, key and value come from.
bool PlanOperands(const GraphView& graph, const Node& node,
                  AttentionPlan& plan) {
  AttentionMatch& match = plan.match;
  const Node& scores = *match.scores;
  const schema::MatMulT& first = ops::As<ops::MatMul>(scores)->attrs;
  const Shape leading = LeadingAxes(plan.result);
  const Shape score_leading =
      match.reshaped ? LeadingAxes(graph.type(scores.outputs[0]).shape)
                     : leading;
  const Shape& weights = graph.type(node.inputs[0]).shape;
  if (match.reshaped && LeadingAxes(weights) != leading) return false;
  ops::AttentionDims& dims = plan.dims;
  dims.queries = weights[weights.size() - 2];
  dims.keys = weights.back();
  const auto factor = [&](bool left, const Dim& rows) {
    return OperandFinder(graph, {scores.inputs[left ? 0 : 1],
                                 left ? first.transpose_a : !first.transpose_b,
                                 score_leading, rows, true});
  };
  const OperandFinder finders[] = {
      factor(!match.keys_first, dims.queries),
      factor(match.keys_first, dims.keys),
      {graph,
       {node.inputs[1], ops::As<ops::MatMul>(node)->attrs.transpose_b, leading,
        dims.keys, false}}};
  // Such a product has its weights packed already.
  if (finders[1].is_constant() || finders[2].is_constant()) return false;
  dims.depth = finders[0].depth();
  dims.value_depth = plan.result.back();

  const Shape groups = match.reshaped ? LeadingAxes(match.shape) : leading;
  dims.heads = groups.empty() ? 1 : groups.back();
  dims.batch = graph::ElementCount(
      std::span(groups).first(groups.size() - (groups.empty() ? 0 : 1)));
  if (const std::optional<Dim> batch = finders[0].JoinedBatch();
      batch && groups.size() == 1 && match.mask == kNoValue &&
      match.biases.empty() &&
      FloorDiv(dims.heads, *batch) * *batch == dims.heads) {
    dims.batch = *batch;
    dims.heads = FloorDiv(dims.heads, *batch);
  }
  for (int i = 0; i < 3; ++i) {
    std::optional<FoundOperand> found = finders[i].Find(dims.batch, dims.heads);
    if (!found) return false;
    plan.inputs.push_back(found->source);
    plan.transposes[i] = found->needs_transpose;
    dims.strides[i] = std::move(found->strides);
    match.scale *= found->scale;
  }
  return std::abs(match.scale) < 1e30;
}

// Gives a mask at most four axes, by joining all before the heads.
absl::StatusOr<ValueId> WithOneBatchAxis(ops::GraphBuilder& builder, ValueId id,
                                         const Shape& scores) {
  if (scores.size() <= 4 || builder.rank(id) <= 3) return id;
  Shape own = builder.shape(id);
  const Shape last(own.end() - 3, own.end());
  if (graph::ElementCount(std::span(own).first(own.size() - 3)) == 1) {
    return ops::AddReshape(builder, id, last);
  }
  own = scores;
  std::ranges::copy(last, own.end() - 3);
  WEEBILL_ASSIGN_OR_RETURN(id, ops::AddBroadcast(builder, id, own));
  const Dim batch = graph::ElementCount(std::span(own).first(own.size() - 3));
  return ops::AddReshape(builder, id, {batch, last[0], last[1], last[2]});
}

absl::StatusOr<ValueId> AddBiases(ops::GraphBuilder& builder,
                                  const AttentionMatch& match,
                                  std::span<const ValueId> values) {
  using enum schema::BinaryFunction;
  ValueId sum = kNoValue;
  for (size_t i = 0; i < values.size(); ++i) {
    ValueId bias = values[i];
    if (const double scale = match.biases[i].scale; scale != 1) {
      WEEBILL_ASSIGN_OR_RETURN(const ValueId factor,
                               AddFloatScalar(builder, scale));
      WEEBILL_ASSIGN_OR_RETURN(
          bias,
          builder.Add(ops::Binary{{.function = kMultiply}}, {bias, factor}));
    }
    if (sum != kNoValue) {
      WEEBILL_ASSIGN_OR_RETURN(
          bias, builder.Add(ops::Binary{{.function = kAdd}}, {sum, bias}));
    }
    sum = bias;
  }
  return sum;
}

absl::StatusOr<ValueId> BuildAttention(const AttentionPlan& plan,
                                       ops::GraphBuilder& builder,
                                       ValueIds in) {
  for (int i = 0; i < 3; ++i) {
    if (!plan.transposes[i]) continue;
    WEEBILL_ASSIGN_OR_RETURN(
        in[i], ops::AddTranspose(builder, in[i],
                                 LastAxesSwapped(builder.rank(in[i]))));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId bias,
      AddBiases(builder, plan.match, std::span(in).subspan(Attention::kBias)));
  in.resize(Attention::kInputCount);
  in[Attention::kBias] = bias;
  if (ValueId& mask = in[Attention::kMask];
      mask != kNoValue && plan.match.mask_hides) {
    WEEBILL_ASSIGN_OR_RETURN(
        mask, builder.Add(ops::Unary{{.function = schema::UnaryFunction::kNot}},
                          {mask}));
  }
  const Shape& scores = plan.match.reshaped ? plan.match.shape : plan.result;
  for (const int i : {Attention::kMask, Attention::kBias}) {
    if (in[i] == kNoValue) continue;
    WEEBILL_ASSIGN_OR_RETURN(in[i], WithOneBatchAxis(builder, in[i], scores));
  }
  Attention op = {plan.match.attrs};
  op.attrs.scale = static_cast<float>(plan.match.scale);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId heads,
                           builder.Add(op, in, {.dims = plan.dims.ToDims()}));
  return ops::AddReshape(builder, heads, plan.result);
}

}  // namespace

Proposal RecogniseAttention(const GraphView& graph, const Node& node) {
  if (!IsPlainProduct(graph, node) ||
      ops::As<ops::MatMul>(node)->attrs.transpose_a) {
    return Decline{"not a plain product"};
  }
  std::optional<AttentionMatch> match = MatchAttention(graph, node.inputs[0]);
  if (!match) return Decline{"the left operand is no softmax of a product"};
  AttentionPlan plan = {.match = *std::move(match),
                        .result = graph.type(node.outputs[0]).shape};
  if (!PlanOperands(graph, node, plan)) {
    return Decline{"the operands cannot be read by strides"};
  }
  FindCausalMask(graph, plan.match, plan.dims);
  const ValueId mask = plan.match.mask;
  plan.inputs.push_back(mask == kNoValue ? mask : BeforeBroadcast(graph, mask));
  for (const AttentionMatch::Bias& bias : plan.match.biases) {
    plan.inputs.push_back(BeforeBroadcast(graph, bias.value));
  }
  return Patch{.inputs = plan.inputs,
               .absorbed = plan.match.inner,
               .build = [plan](ops::GraphBuilder& builder, const ValueIds& in) {
                 return OneResult(BuildAttention(plan, builder, in));
               }};
}

Proposal FoldTransposeIntoAttention(const GraphView& graph, const Node& node) {
  if (!ops::As<ops::Transpose>(node)) return Decline{"not a transpose"};
  const ValueId input = node.inputs[0];
  const Node* reshape =
      MadeBy<ops::Reshape>(graph, input) ? graph.producer(input) : nullptr;
  const ValueId heads = reshape ? reshape->inputs[0] : input;
  const auto* attention = MadeBy<Attention>(graph, heads);
  if (attention == nullptr) return Decline{"the input is no attention"};
  const StridedView written(graph.type(heads).shape);
  StridedView wanted = written;
  if ((reshape && !FollowMove(graph, *reshape, wanted)) ||
      !FollowMove(graph, node, wanted)) {
    return Decline{"the reshape cuts across the heads"};
  }
  std::array<int32_t, 4> order = {0, 1, 2, 3};
  for (;;) {
    StridedView reordered = written;
    reordered.Transpose(order);
    if (reordered.Flattened() == wanted.Flattened()) break;
    if (!std::next_permutation(order.begin(), order.end() - 1)) {
      return Decline{"the transpose moves the last axis"};
    }
  }
  Attention op = *attention;
  for (int32_t* axis :
       {&op.attrs.batch_axis, &op.attrs.head_axis, &op.attrs.query_axis}) {
    *axis =
        static_cast<int32_t>(std::ranges::find(order, *axis) - order.begin());
  }
  const Node& producer = *graph.producer(heads);
  return Patch{
      .inputs = producer.inputs,
      .absorbed = {heads},
      .build = [op, &producer, shape = graph.type(node.outputs[0]).shape](
                   ops::GraphBuilder& builder,
                   const ValueIds& in) -> absl::StatusOr<ValueIds> {
        builder.set_scope(producer.name);
        WEEBILL_ASSIGN_OR_RETURN(const ValueId result,
                                 builder.Add(op, in, {.dims = producer.dims}));
        return OneResult(ops::AddReshape(builder, result, shape));
      }};
}

}  // namespace weebill::passes
