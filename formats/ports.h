#ifndef WEEBILL_FORMATS_PORTS_H_
#define WEEBILL_FORMATS_PORTS_H_

// Applies `ReadOptions` to an entry point's inputs and outputs, in any format.

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "formats/read_options.h"
#include "graph/module.h"
#include "ops/graph_builder.h"

namespace weebill::formats {

inline constexpr int64_t kDynamicExtent = -1;

// An input as the file declares it.
struct DeclaredInput {
  graph::Port port;
  graph::Encoding encoding;
  std::vector<int64_t> shape;  // May hold `kDynamicExtent`.
  bool has_rank = true;        // If not, a caller may give it any.
  // If set, it may give a dynamic axis its symbol, which inputs may share.
  std::function<std::optional<graph::Dim>(size_t axis, int64_t typical)>
      named_symbol;
};

// The option that names the port, or null.
template <typename T>
const T* OptionFor(const std::map<std::string, T>& by_name,
                   const graph::Port& port) {
  auto found = by_name.find(port.name);
  if (found == by_name.end()) found = by_name.find(port.tensor_name);
  return found == by_name.end() ? nullptr : &found->second;
}

// Adds an input, with the shape that the options give it, and appends its port
// to `ports`. If they fix its value, adds that constant, and no port.
absl::StatusOr<graph::ValueId> AddEntryInput(ops::GraphBuilder& builder,
                                             const DeclaredInput& input,
                                             const ReadOptions& options,
                                             std::vector<graph::Port>& ports);

// Indices into `tensors` of the outputs that the options choose, in their
// order. Where several have a name, the first is meant.
std::vector<int> ChosenOutputs(const ReadOptions& options,
                               std::span<const graph::Port> tensors);

// Checks that each name in the options is one of these, which are those of all
// entry points together.
absl::Status CheckOptionNames(const ReadOptions& options,
                              std::span<const graph::Port> inputs,
                              std::span<const graph::Port> tensors);

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_PORTS_H_
