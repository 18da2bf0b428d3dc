#ifndef WEEBILL_FORMATS_NATIVE_CONTROL_H_
#define WEEBILL_FORMATS_NATIVE_CONTROL_H_

// The operators of ops/control/. Their state refers to the rest of the model,
// and the engine trusts it, so it is rebuilt and checked here.

#include <span>
#include <string_view>
#include <vector>

#include "formats/native/model_reader.h"

namespace weebill::formats::native {

bool IsControlOperator(std::string_view name);

// Gives the node its operator, and binds its symbols. All else of it has been
// read, its subgraphs too. Demands on dimensions go to the graphs' checks.
absl::Status CompleteControlNode(ModelReader& model, const fb::Node& table,
                                 graph::Graph& graph, graph::Node& node);

// Demands that a value of type `actual` is also one of type `wanted`, whatever
// its extents where `wanted` has one of the sorted symbols `free`.
absl::Status RequireFit(const graph::TensorType& actual,
                        const graph::TensorType& wanted,
                        std::span<const graph::SymbolId> free,
                        const graph::Node& node,
                        std::vector<graph::Check>& checks);

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_CONTROL_H_
