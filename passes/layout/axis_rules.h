#ifndef WEEBILL_PASSES_LAYOUT_AXIS_RULES_H_
#define WEEBILL_PASSES_LAYOUT_AXIS_RULES_H_

// What the layout pass knows of operators.

#include <optional>
#include <vector>

#include "graph/graph.h"
#include "passes/layout/axis_order.h"

namespace weebill::passes {

// A label for each axis of a tensor.
using Labels = std::vector<int>;

// Describes a node that can work in any order of axes. Axes of its tensors that
// correspond have the same label, so one order of the labels says how each
// tensor is stored. A tensor's axes that share a label stay together.
struct AxisRule {
  int label_count;
  Labels output;
  // For the leading inputs. Any others stay in row-major order.
  std::vector<Labels> inputs;
  // Whether an input of a lower rank lines up with the output's last axes.
  bool broadcasts = false;
};

// Nothing for a node that needs row-major tensors.
std::optional<AxisRule> FindAxisRule(const graph::Graph& graph,
                                     const graph::Node& node);

// Whether the node keeps its meaning, and its tuned kernel, with its first
// input stored so.
bool AcceptsOrder(const graph::Graph& graph, const graph::Node& node,
                  const AxisOrder& input);

// Changes the node's attributes and dims to suit these orders of its first
// input and its output.
void Reorder(const AxisOrder& input, const AxisOrder& output,
             graph::Node& node);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_LAYOUT_AXIS_RULES_H_
