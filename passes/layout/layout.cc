// A transpose only names another view of its input, so all are taken out. A
// walk backwards then notes in which orders each tensor's users would like it.
// A walk forwards gives each node the order that costs the least, and copies a
// tensor into another order when a user first needs that.

#include "passes/layout/layout.h"

#include <algorithm>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "passes/layout/axis_order.h"
#include "passes/layout/axis_rules.h"

namespace weebill::passes {
namespace {

using graph::kNoValue;
using graph::Shape;

// What costs assume for each symbol.
constexpr int64_t kAssumedExtent = 256;
// Later inputs of a long concatenation propose no order of their own.
constexpr size_t kMostProposingInputs = 8;

// The order of a rule's labels that agrees with how one tensor is stored.
AxisOrder OrderLabels(const Labels& labels, const Shape& shape,
                      const AxisOrder& stored, int label_count) {
  std::vector<bool> has_extent(label_count);
  for (size_t axis = 0; axis < labels.size(); ++axis) {
    if (shape[axis] != 1) has_extent[labels[axis]] = true;
  }
  AxisOrder order;
  const auto place = [&](int label) { return std::ranges::find(order, label); };
  for (const int axis : stored) {
    const int label = labels[axis];
    if (place(label) == order.end() &&
        (shape[axis] != 1 || !has_extent[label])) {
      order.push_back(label);
    }
  }
  for (int label = 0; label < label_count; ++label) {
    if (place(label) != order.end()) continue;
    order.insert(label == 0 ? order.begin() : place(label - 1) + 1, label);
  }
  return order;
}

// The other way.
AxisOrder OrderAxes(const Labels& labels, const AxisOrder& label_order) {
  AxisOrder order;
  for (const int label : label_order) {
    for (int axis = 0; axis < labels.size(); ++axis) {
      if (labels[axis] == label) order.push_back(axis);
    }
  }
  return order;
}

graph::TensorType StoredType(const graph::TensorType& type,
                             const AxisOrder& order) {
  graph::TensorType stored(type.encoding(), Permuted(type.shape, order));
  if (type.quantized() && !type.quantization->per_tensor()) {
    auto moved = std::make_shared<graph::Quantization>(*type.quantization);
    moved->axis = Inverse(order)[moved->axis];
    stored.quantization = std::move(moved);
  }
  return stored;
}

class LayoutChooser {
 public:
  explicit LayoutChooser(graph::Graph& graph)
      : graph_(graph), entries_(graph.values.size()) {
    for (ValueId id = 0; id < entries_.size(); ++id) {
      entries_[id].root = id;
      entries_[id].axes = RowMajor(graph.values[id].type.rank());
    }
  }

  void Run() {
    const double before = FindViews();
    for (const ValueId id : graph_.outputs) WishRowMajor(id);
    std::for_each(graph_.nodes.rbegin(), graph_.nodes.rend(),
                  [&](const Node& node) { PassWishesBack(node); });
    for (const Node& node : graph_.nodes) Place(node);
    ValueIds outputs = graph_.outputs;
    for (ValueId& id : outputs) id = RowMajorCopy(id);
    if (moved_bytes_ > before) {
      graph_.values.resize(entries_.size());
      return;
    }
    graph_.nodes = std::move(nodes_);
    graph_.outputs = std::move(outputs);
  }

 private:
  struct Wish {
    AxisOrder order;
    int users = 0;
  };
  struct Copy {
    AxisOrder order;
    ValueId id;
  };
  // For each value of the graph as it was.
  struct Entry {
    // It is this transpose of a value that no transpose makes.
    ValueId root;
    AxisOrder axes;
    ValueId row_major = kNoValue;  // Once it has been asked for.

    // The rest is for roots. Maps go by `KeyOf`.
    std::map<AxisOrder, Wish> wishes;
    std::optional<Copy> made;  // By its producer, if that changed the order.
    std::map<AxisOrder, Copy> copies;
  };

  const Shape& ShapeOf(ValueId id) const {
    return graph_.values[id].type.shape;
  }
  Entry& RootOf(ValueId id) { return entries_[entries_[id].root]; }

  // Orders are of a value's own axes, except in its root's entry.
  AxisOrder ToRoot(ValueId id, const AxisOrder& order) const {
    return Permuted(entries_[id].axes, order);
  }
  AxisOrder KeyOf(ValueId id, const AxisOrder& order) const {
    return WithoutUnitAxes(ToRoot(id, order), ShapeOf(entries_[id].root));
  }
  Copy Original(ValueId id) {
    const Entry& root = RootOf(id);
    return root.made.value_or(Copy{root.axes, root.root});
  }
  AxisOrder OriginalOrder(ValueId id) {
    return Permuted(Inverse(entries_[id].axes), Original(id).order);
  }

  // What it costs to transpose a value. Constants are transposed at load.
  double BytesOf(ValueId id) {
    if (graph_.values[entries_[id].root].constant) return 0;
    auto bytes =
        static_cast<double>(graph::ElementSize(graph_.values[id].type.element));
    for (const graph::Dim& extent : ShapeOf(id)) {
      std::vector<graph::SymbolId> used;
      extent.CollectSymbols(used);
      for (const graph::SymbolId symbol : used) {
        if (symbol >= symbols_.size())
          symbols_.resize(symbol + 1, kAssumedExtent);
      }
      bytes *= static_cast<double>(
          std::max<int64_t>(extent.Evaluate(symbols_).value_or(1), 1));
    }
    return bytes;
  }

  // Returns the bytes that the transposes move.
  double FindViews() {
    double bytes = 0;
    for (const Node& node : graph_.nodes) {
      const auto* transpose = ops::As<ops::Transpose>(node);
      if (transpose == nullptr) continue;
      const ValueId input = node.inputs[0];
      const AxisOrder& permutation = transpose->attrs.permutation;
      entries_[node.outputs[0]] = {entries_[input].root,
                                   ToRoot(input, permutation)};
      if (!ops::KeepsOrder(ShapeOf(input), permutation))
        bytes += BytesOf(input);
    }
    return bytes;
  }

  void AddWish(ValueId id, const AxisOrder& order) {
    Wish& wish = RootOf(id).wishes[KeyOf(id, order)];
    if (wish.users++ == 0) wish.order = ToRoot(id, order);
  }
  void WishRowMajor(ValueId id) {
    if (id != kNoValue) AddWish(id, RowMajor(graph_.values[id].type.rank()));
  }

  // The order of labels that most users of the node's output would like. On a
  // tie it is not row-major, which has the first key.
  std::optional<AxisOrder> WishedLabels(const Node& node,
                                        const AxisRule& rule) {
    const Wish* best = nullptr;
    for (const auto& [key, wish] : entries_[node.outputs[0]].wishes) {
      if (best == nullptr || wish.users >= best->users) best = &wish;
    }
    if (best == nullptr) return std::nullopt;
    return OrderLabels(rule.output, ShapeOf(node.outputs[0]), best->order,
                       rule.label_count);
  }

  // Whether the output has all the axes of an input whose order matters.
  bool KeepsAxes(const Node& node, const AxisRule& rule, size_t input) const {
    const auto significant = [&](ValueId id, const Labels& labels) {
      uint32_t set = 0;
      for (size_t axis = 0; axis < labels.size(); ++axis) {
        if (ShapeOf(id)[axis] != 1) set |= 1U << labels[axis];
      }
      return set;
    };
    return (significant(node.inputs[input], rule.inputs[input]) &
            ~significant(node.outputs[0], rule.output)) == 0;
  }

  void PassWishesBack(const Node& node) {
    if (ops::As<ops::Transpose>(node)) return;
    const std::optional<AxisRule> rule = FindAxisRule(graph_, node);
    std::optional<AxisOrder> labels;
    if (rule) labels = WishedLabels(node, *rule);
    if (labels && !Accepts(node, *rule, *labels)) {
      labels = RowMajor(rule->label_count);
    }
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      if (!rule || i >= rule->inputs.size()) {
        WishRowMajor(node.inputs[i]);
      } else if (labels && KeepsAxes(node, *rule, i)) {
        AddWish(node.inputs[i], OrderAxes(rule->inputs[i], *labels));
      }
    }
  }

  bool Accepts(const Node& node, const AxisRule& rule,
               const AxisOrder& labels) const {
    return AcceptsOrder(graph_, node, OrderAxes(rule.inputs[0], labels));
  }

  // A new copy's cost is shared by all the users that would like it.
  double CostOfInput(ValueId id, const AxisOrder& order) {
    const AxisOrder key = KeyOf(id, order);
    const Entry& root = RootOf(id);
    if (key == KeyOf(id, OriginalOrder(id)) || root.copies.contains(key))
      return 0;
    const auto wish = root.wishes.find(key);
    return BytesOf(id) / (wish == root.wishes.end() ? 1 : wish->second.users);
  }

  // In all, and then before the node. A tie so leaves a transpose for later,
  // and keeps an elementwise node next to its producer.
  std::pair<double, double> CostOf(const Node& node, const AxisRule& rule,
                                   const AxisOrder& labels) {
    double before = 0;
    for (size_t i = 0; i < rule.inputs.size(); ++i) {
      before += CostOfInput(node.inputs[i], OrderAxes(rule.inputs[i], labels));
    }
    const ValueId output = node.outputs[0];
    const auto& wishes = entries_[output].wishes;
    const size_t copies =
        wishes.size() -
        wishes.count(KeyOf(output, OrderAxes(rule.output, labels)));
    return {before + BytesOf(output) * static_cast<double>(copies), before};
  }

  AxisOrder ChooseLabels(const Node& node, const AxisRule& rule) {
    std::vector<AxisOrder> choices;
    if (auto wished = WishedLabels(node, rule)) {
      choices.push_back(*std::move(wished));
    }
    for (size_t i = 0; i < std::min(rule.inputs.size(), kMostProposingInputs);
         ++i) {
      const ValueId id = node.inputs[i];
      choices.push_back(OrderLabels(rule.inputs[i], ShapeOf(id),
                                    OriginalOrder(id), rule.label_count));
    }
    choices.push_back(RowMajor(rule.label_count));
    AxisOrder best;
    std::pair<double, double> least = {std::numeric_limits<double>::infinity(),
                                       0};
    for (AxisOrder& labels : choices) {
      if (!Accepts(node, rule, labels)) continue;
      if (const auto cost = CostOf(node, rule, labels); cost < least) {
        least = cost;
        best = std::move(labels);
      }
    }
    return best;
  }

  ValueId NewValue(ValueId like, graph::TensorType type) {
    const auto id = static_cast<ValueId>(graph_.values.size());
    graph_.values.push_back(
        {absl::StrCat(graph_.values[like].name, "#", id), std::move(type)});
    return id;
  }

  void AddMove(Node node, ValueId output) {
    node.name = graph_.values[output].name;
    node.outputs = {output};
    nodes_.push_back(std::move(node));
  }

  // A value that holds `id` in this order.
  ValueId CopyIn(ValueId id, const AxisOrder& order) {
    const AxisOrder key = KeyOf(id, order);
    auto& copies = RootOf(id).copies;
    copies.try_emplace(KeyOf(id, OriginalOrder(id)), Original(id));
    const auto found = copies.find(key);
    const Copy source = found != copies.end() ? found->second : Original(id);
    const AxisOrder wanted = ToRoot(id, order);
    if (source.order == wanted) return source.id;
    const ValueId copy =
        NewValue(id, StoredType(graph_.values[id].type, order));
    ops::Transpose transpose;
    transpose.attrs.permutation = Permuted(Inverse(source.order), wanted);
    AddMove(ops::MakeNode(ops::MakeOp(std::move(transpose)), {source.id}),
            copy);
    if (found == copies.end()) {
      moved_bytes_ += BytesOf(id);
      copies.emplace(key, Copy{wanted, copy});
    }
    return copy;
  }

  ValueId RowMajorCopy(ValueId id) {
    if (id == kNoValue) return id;
    ValueId& copy = entries_[id].row_major;
    if (copy == kNoValue) {
      copy = CopyIn(id, RowMajor(graph_.values[id].type.rank()));
    }
    return copy;
  }

  // An operand of a lower rank gets the axes that it lacks, with extent 1.
  ValueId AlignedCopy(ValueId id, const Labels& own, const AxisOrder& labels) {
    const AxisOrder order = OrderAxes(own, labels);
    const ValueId copy = CopyIn(id, order);
    const size_t missing = labels.size() - own.size();
    if (missing == 0 || graph::ElementCount(ShapeOf(id)) == 1) return copy;
    graph::TensorType type = graph_.values[id].type;
    type.shape.insert(type.shape.begin(), missing, 1);
    type.shape = Permuted(type.shape, labels);
    const ValueId aligned = NewValue(id, type);
    AddMove(ops::MakeNode(ops::MakeOp(ops::Reshape{}), {copy},
                          {.dims = std::move(type.shape)}),
            aligned);
    return aligned;
  }

  void Place(Node node) {
    if (ops::As<ops::Transpose>(node)) return;
    const std::optional<AxisRule> rule = FindAxisRule(graph_, node);
    const AxisOrder labels = rule ? ChooseLabels(node, *rule) : AxisOrder();
    const bool reordered = !std::ranges::is_sorted(labels);
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      ValueId& id = node.inputs[i];
      if (!reordered || i >= rule->inputs.size()) {
        id = RowMajorCopy(id);
      } else if (rule->broadcasts) {
        id = AlignedCopy(id, rule->inputs[i], labels);
      } else {
        id = CopyIn(id, OrderAxes(rule->inputs[i], labels));
      }
    }
    if (reordered) {
      const AxisOrder order = OrderAxes(rule->output, labels);
      Reorder(OrderAxes(rule->inputs[0], labels), order, node);
      const ValueId old = node.outputs[0];
      const graph::TensorType type = StoredType(graph_.values[old].type, order);
      if (node.result || type.quantized()) node.result = type.encoding();
      node.outputs[0] = NewValue(old, type);
      entries_[old].made = Copy{order, node.outputs[0]};
    }
    nodes_.push_back(std::move(node));
  }

  graph::Graph& graph_;
  std::vector<Entry> entries_;
  std::vector<int64_t> symbols_;
  std::vector<Node> nodes_;
  double moved_bytes_ = 0;
};

}  // namespace

void ChooseLayouts(graph::Graph& graph) {
  const bool transposes =
      std::ranges::any_of(graph.nodes, [](const Node& node) {
        return ops::As<ops::Transpose>(node) != nullptr;
      });
  if (transposes) LayoutChooser(graph).Run();
}

}  // namespace weebill::passes
