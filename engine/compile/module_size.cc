#include "engine/compile/module_size.h"

#include <algorithm>
#include <cstdint>
#include <map>

namespace weebill::engine {
namespace {

// From the address where a constant starts to that where it ends.
using AddressRanges = std::map<uintptr_t, uintptr_t>;

// Returns the number of nodes.
size_t CollectConstants(const graph::Graph& graph, AddressRanges& ranges) {
  for (const graph::Value& value : graph.values) {
    if (!value.constant) continue;
    const auto start = reinterpret_cast<uintptr_t>(value.constant->data.get());
    uintptr_t& end = ranges[start];
    end = std::max(end, start + value.constant->bytes);
  }
  size_t nodes = graph.nodes.size();
  for (const graph::Node& node : graph.nodes) {
    for (const graph::Graph& subgraph : node.subgraphs) {
      nodes += CollectConstants(subgraph, ranges);
    }
  }
  return nodes;
}

}  // namespace

ops::BuildLimits BuildLimitsOf(const Limits& limits, size_t model_bytes) {
  // Whatever the caller asks, so that the stack holds.
  constexpr int kDeepestNesting = 100;
  return {limits.max_folded_bytes, limits.max_nodes,
          std::min(limits.max_nesting, kDeepestNesting), model_bytes};
}

size_t ModuleBytes(const graph::Module& module) {
  AddressRanges ranges;
  size_t nodes = 0;
  for (const graph::EntryPoint& entry : module.entry_points) {
    nodes += CollectConstants(entry.graph, ranges);
  }
  for (const graph::Graph& initializer : module.initializers) {
    nodes += CollectConstants(initializer, ranges);
  }
  constexpr size_t kBytesPerNode = 256;
  size_t bytes = nodes * kBytesPerNode;
  uintptr_t counted = 0;
  for (const auto& [start, end] : ranges) {
    if (end <= counted) continue;
    bytes += end - std::max(start, counted);
    counted = end;
  }
  return bytes;
}

size_t MaxWeightBytes(const Limits& limits, size_t module_bytes) {
  // A lone channel is padded to a panel of 16, and int4 may be widened.
  constexpr size_t kLargestGrowth = 64;
  constexpr size_t kAlwaysAllowed = size_t{1} << 28;
  return std::min(limits.max_memory_bytes,
                  kAlwaysAllowed + kLargestGrowth * module_bytes);
}

}  // namespace weebill::engine
