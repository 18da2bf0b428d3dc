#ifndef WEEBILL_FORMATS_ONNX_QUANTIZED_TARGETS_H_
#define WEEBILL_FORMATS_ONNX_QUANTIZED_TARGETS_H_

// What `FoldQuantization` finds out about a graph before it rebuilds it.

#include <optional>
#include <vector>

#include "graph/graph.h"

namespace weebill::formats::onnx {

struct ValueFate {
  const graph::Node* producer = nullptr;
  int uses = 0;
  // For floats that all users round to one int8 grid, at once or after moving
  // and clamping them. The producer may as well do that rounding.
  std::optional<graph::Encoding> target;
};

// One for each value.
std::vector<ValueFate> FindFates(const graph::Graph& graph);

// How many leading inputs give the node's output its elements, unchanged, if
// those and the real number zero are all that it holds. Else 0.
int PickedInputs(const graph::Graph& graph, const graph::Node& node);

// Whether the node converts from one element to the other, and does no more.
// An integer side must have one scale.
bool Converts(const graph::Graph& graph, const graph::Node& node,
              graph::ElementType from, graph::ElementType to);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_QUANTIZED_TARGETS_H_
