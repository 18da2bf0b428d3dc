#include "engine/compile/fallback.h"

#include <algorithm>
#include <functional>

#include "absl/strings/str_cat.h"
#include "engine/compile/describe.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/operands.h"
#include "ops/product/transpose_conv.h"

namespace weebill::engine {
namespace {

// Null if the cause lies in the types or the options.
const char* WhyPlainProduct(const graph::NodeView& in, bool needs_constant) {
  if (!ops::HasWeights(in)) return "its weights are empty";
  if (needs_constant && in.constant(ops::kProductWeights) == nullptr) {
    return "its weights are computed during the run";
  }
  if (in.has_input(ops::kProductBias) &&
      in.constant(ops::kProductBias) == nullptr) {
    return "its bias is computed during the run";
  }
  const auto& quantization = in.type(ops::kProductWeights).quantization;
  if (quantization && std::ranges::adjacent_find(quantization->zero_points,
                                                 std::not_equal_to()) !=
                          quantization->zero_points.end()) {
    return "its weights have more than one zero point";
  }
  return nullptr;
}

std::string ElementNames(const graph::Graph& graph,
                         const graph::ValueIds& ids) {
  std::string names;
  for (const ValueId id : ids) {
    if (id == kNoValue) continue;
    absl::StrAppend(&names, names.empty() ? "" : ", ",
                    ElementTypeName(ToPublic(graph.values[id].type.element)));
  }
  return names;
}

}  // namespace

std::string WhyReference(const graph::Graph& graph, const graph::Node& node) {
  const bool convolves =
      ops::As<ops::Conv>(node) || ops::As<ops::TransposeConv>(node);
  if (convolves || ops::As<ops::MatMul>(node)) {
    if (const char* why = WhyPlainProduct({graph, node}, convolves)) return why;
  }
  return absl::StrCat("no tuned kernel does this ", OperatorName(node),
                      " from (", ElementNames(graph, node.inputs), ") to ",
                      ElementNames(graph, node.outputs));
}

}  // namespace weebill::engine
