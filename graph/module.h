#ifndef WEEBILL_GRAPH_MODULE_H_
#define WEEBILL_GRAPH_MODULE_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"

namespace weebill::graph {

// An input or an output, as the file presents it to an app.
struct Port {
  std::string name;         // In the signature, else the tensor's.
  std::string tensor_name;  // Accepted too.
  // From the file's metadata, if any: model input = (pixel - mean) / deviation,
  // with one pair, or one for each channel.
  std::vector<float> mean;
  std::vector<float> deviation;
  // The names of an output's classes, as the text of a file with one a line.
  std::string labels;
  // Whether an image is NCHW. If this is not set, the graph's transposes tell.
  std::optional<bool> channels_first;
};

struct EntryPoint {
  std::string name;
  Graph graph;
  std::vector<Port> inputs;  // One for each of the graph's.
  std::vector<Port> outputs;
};

// A tensor that an executor keeps between runs. It starts at zero, or at its
// zero point, and starts again if its shape is dynamic and its size changes.
struct Variable {
  std::string name;
  TensorType type;
};

struct SymbolInfo {
  std::string name;
  int64_t typical;  // The value that the memory plan is tuned for.
};

// All that a model file holds.
struct Module {
  std::vector<EntryPoint> entry_points;
  // Without inputs or outputs. They run in order whenever state is reset.
  std::vector<Graph> initializers;
  std::vector<Variable> variables;
  std::vector<SymbolInfo> symbols;
  // The parts of its format that the file needs, such as TOSA's profiles.
  std::vector<std::string> requirements;
  // The graphs have been through `passes::Normalize`, and their weights may be
  // packed.
  bool normalized = false;
};

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_MODULE_H_
