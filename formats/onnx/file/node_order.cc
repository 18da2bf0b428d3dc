#include "formats/onnx/file/node_order.h"

#include <algorithm>
#include <utility>

#include "graph/hash_map.h"

namespace weebill::formats::onnx {
namespace {

// The index of the node that makes each name, or `kGivenName`.
using Makers = graph::HashMap<std::string_view, int>;
constexpr int kGivenName = -1;

absl::StatusOr<Makers> FindMakers(const GraphMessage& graph) {
  Makers makers;
  for (const ValueInfo& input : graph.inputs) {
    if (!makers.emplace(input.name, kGivenName).second) {
      return graph::Invalid("two inputs are named '", input.name, "'");
    }
  }
  for (const auto& [name, tensor] : graph.initializers) {
    makers.emplace(name, kGivenName);
  }
  for (int i = 0; i < graph.nodes.size(); ++i) {
    for (const std::string_view name : graph.nodes[i].outputs) {
      if (!name.empty() && !makers.emplace(name, i).second) {
        return graph::Invalid("the tensor '", name, "' is defined twice");
      }
    }
  }
  return makers;
}

}  // namespace

Names UsedNames(const NodeMessage& node) {
  Names names = node.inputs;
  for (const Attribute& attribute : node.attributes) {
    if (attribute.graph == nullptr) continue;
    const Names& captures = attribute.graph->captures;
    names.insert(names.end(), captures.begin(), captures.end());
  }
  std::erase(names, std::string_view());
  return names;
}

absl::Status OrderNodes(GraphMessage& graph) {
  WEEBILL_ASSIGN_OR_RETURN(Makers makers, FindMakers(graph));
  const auto maker_of = [&](std::string_view name) {
    const auto [found, is_capture] = makers.emplace(name, kGivenName);
    if (is_capture) graph.captures.push_back(name);
    return found->second;
  };

  // A depth-first search, with a stack of its own: chains may be long.
  enum class Visit : uint8_t { kNotYet, kUnderWay, kDone };
  std::vector<Visit> visits(graph.nodes.size());
  std::vector<std::pair<int, Names>> stack;
  const auto enter = [&](int node) {
    if (visits[node] != Visit::kNotYet) return;
    visits[node] = Visit::kUnderWay;
    stack.emplace_back(node, UsedNames(graph.nodes[node]));
  };
  std::vector<NodeMessage> ordered;
  for (int root = 0; root < graph.nodes.size(); ++root) {
    for (enter(root); !stack.empty();) {
      auto& [node, awaited] = stack.back();
      if (awaited.empty()) {
        visits[node] = Visit::kDone;
        ordered.push_back(std::move(graph.nodes[node]));
        stack.pop_back();
        continue;
      }
      const std::string_view name = awaited.back();
      awaited.pop_back();
      const int maker = maker_of(name);
      if (maker == kGivenName) continue;
      if (visits[maker] == Visit::kUnderWay) {
        return graph::Invalid("the tensor '", name, "' depends on itself");
      }
      enter(maker);
    }
  }
  graph.nodes = std::move(ordered);
  for (const ValueInfo& output : graph.outputs) maker_of(output.name);
  return absl::OkStatus();
}

NeededPart FindNeeded(const GraphMessage& graph, const Names& outputs) {
  NeededPart part = {.names = {outputs.begin(), outputs.end()}};
  part.names.erase(std::string_view());
  const auto is_needed = [&](std::string_view name) {
    return part.names.contains(name);
  };
  for (auto node = graph.nodes.rbegin(); node != graph.nodes.rend(); ++node) {
    if (std::ranges::none_of(node->outputs, is_needed)) continue;
    part.nodes.push_back(&*node);
    for (const std::string_view name : UsedNames(*node)) {
      part.names.insert(name);
    }
  }
  std::ranges::reverse(part.nodes);
  return part;
}

}  // namespace weebill::formats::onnx
