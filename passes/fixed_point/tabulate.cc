#include <algorithm>
#include <numeric>
#include <utility>
#include <vector>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/elementwise/unary.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale.h"
#include "passes/fixed_point/fixed_point.h"
#include "passes/rewrites.h"

namespace weebill::passes {
namespace {

using graph::ElementType;
using graph::kNoValue;

constexpr int kByteValues = 256;
constexpr int kMostTabulatedNodes = 64;

// The nodes that make a value, element by element, from one int8 tensor and
// constant scalars.
class ByteFunction {
 public:
  explicit ByteFunction(const GraphView& graph) : graph_(graph) {}

  ValueId source() const { return source_; }
  // Other formats' nodes, and a lone table, are quick as they are.
  bool is_worth_a_table() const {
    return rescales_ > 0 || (tables_ > 0 && nodes_.size() > 1);
  }

  // Returns false if the node is no such function.
  bool Collect(const Node& node) {
    if (std::ranges::count(nodes_, &node) > 0) return true;
    if (const auto* rescale = ops::As<ops::Rescale>(node)) {
      if (rescale->per_channel()) return false;
      ++rescales_;
    } else if (ops::As<ops::LookUp>(node)) {
      ++tables_;
    } else if (graph_.type(node.outputs[0]).quantized() ||
               (!ops::As<ops::Unary>(node) && !ops::As<ops::Binary>(node) &&
                !ops::As<ops::Cast>(node) && !ops::As<ops::Select>(node))) {
      return false;
    }
    if (++visited_ > kMostTabulatedNodes) return false;
    for (const ValueId id : node.inputs) {
      if (!CollectOperand(id)) return false;
    }
    nodes_.push_back(&node);
    return true;
  }

  // Has the builder fold the nodes on every byte.
  absl::StatusOr<ops::LookUp> Tabulate(ops::GraphBuilder& builder) const {
    std::vector<int8_t> bytes(kByteValues);
    std::iota(bytes.begin(), bytes.end(), INT8_MIN);
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId all,
        builder.AddConstant({graph_.type(source_).encoding(), {kByteValues}},
                            graph::Constant::From(std::move(bytes))));
    ValueIds made;  // By each of `nodes_`.
    for (const Node* node : nodes_) {
      Node copy = {
          .op = node->op, .inputs = node->inputs, .result = node->result};
      for (ValueId& id : copy.inputs) {
        const graph::Value& value = graph_.value(id);
        if (id == source_) {
          id = all;
        } else if (value.constant) {
          WEEBILL_ASSIGN_OR_RETURN(
              id, builder.AddConstant({value.type.encoding(), {}},
                                      *value.constant));
        } else {
          id = made[std::ranges::find(nodes_, graph_.producer(id)) -
                    nodes_.begin()];
        }
      }
      WEEBILL_ASSIGN_OR_RETURN(const ValueIds outputs,
                               builder.AddNode(std::move(copy)));
      made.push_back(outputs[0]);
    }
    const auto results = builder.constant(made.back());
    if (!results) return graph::Unsupported("the nodes were not folded");
    const int8_t* entries = results->as<int8_t>().data();
    return ops::LookUp{{.entries = {entries, entries + kByteValues}}};
  }

 private:
  bool CollectOperand(ValueId id) {
    const graph::Value& value = graph_.value(id);
    if (value.constant) return graph::ElementCount(value.type.shape) == 1;
    const bool follows_table =
        MadeBy<ops::LookUp>(graph_, id) != nullptr && graph_.use_count(id) == 1;
    if (value.type.element != ElementType::kInt8 || follows_table) {
      return graph_.producer(id) != nullptr && Collect(*graph_.producer(id));
    }
    if (source_ == kNoValue) source_ = id;
    return source_ == id;
  }

  const GraphView& graph_;
  std::vector<const Node*> nodes_;  // Each after those that it reads.
  ValueId source_ = kNoValue;
  int visited_ = 0;
  int rescales_ = 0;
  int tables_ = 0;
};

}  // namespace

Proposal TabulateBytes(const GraphView& graph, const Node& node) {
  if (node.outputs.size() != 1 ||
      graph.type(node.outputs[0]).element != ElementType::kInt8) {
    return Decline{"the result is not int8"};
  }
  const graph::TensorType& result = graph.type(node.outputs[0]);
  ByteFunction function(graph);
  if (!function.Collect(node) || !function.is_worth_a_table() ||
      function.source() == kNoValue ||
      graph.type(function.source()).shape != result.shape) {
    return Decline{"not a fixed-point function of one int8 tensor"};
  }
  return Patch{.inputs = {function.source()},
               .build = [function, &result](
                            ops::GraphBuilder& builder,
                            const ValueIds& in) -> absl::StatusOr<ValueIds> {
                 WEEBILL_ASSIGN_OR_RETURN(ops::LookUp table,
                                          function.Tabulate(builder));
                 return builder.AddMany(std::move(table), in,
                                        {.result = result.encoding()});
               }};
}

}  // namespace weebill::passes
