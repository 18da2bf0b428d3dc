#include "formats/onnx/blockers.h"

#include <algorithm>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formats/errors.h"
#include "formats/onnx/operator_table.h"

namespace weebill::formats::onnx {
namespace {

std::string WhyUnknown(const NodeMessage& node, int64_t opset) {
  std::string name = node.OperatorName();
  const std::vector<const Lowering*> rows = FindLowerings(name);
  if (rows.empty()) return name;
  if (opset == 0) return name + ", whose domain is not imported";
  if (node.domain.empty() && opset > kNewestOpset) {
    return Joined({"opset ", opset, ", which is newer than ", kNewestOpset});
  }
  Opsets all = rows[0]->opsets;
  for (const Lowering* row : rows) {
    all = {std::min(all.first, row->opsets.first),
           std::max(all.last, row->opsets.last)};
  }
  return Joined(
      {name, " in opset ", opset, ", outside ", all.first, " to ", all.last});
}

// `known` is sorted.
void CheckAttributeNames(const NodeMessage& node, const Names& known,
                         MissingOperators& blockers) {
  // The name is repeated for each attribute.
  constexpr size_t kLongestOperatorName = 200;
  const std::string name = node.OperatorName().substr(0, kLongestOperatorName);
  for (const Attribute& attribute : node.attributes) {
    if (std::ranges::binary_search(known, attribute.name)) continue;
    blockers.Add(Joined({name, " with the attribute '", attribute.name, "'"}),
                 !node.domain.empty());
  }
}

void CheckOperator(const NodeMessage& node, int64_t opset,
                   MissingOperators& blockers) {
  const Lowering* row = FindLowering(node, opset);
  if (row == nullptr) {
    blockers.Add(WhyUnknown(node, opset), !node.domain.empty());
  } else if (!node.attributes.empty()) {
    Names known = AttributeWords(*row);
    for (std::string_view& word : known) word = word.substr(0, word.find('!'));
    std::ranges::sort(known);
    CheckAttributeNames(node, known, blockers);
  }
}

}  // namespace

int64_t OpsetOf(const NodeMessage& node, const ModelMessage& model,
                const FunctionMessage* function) {
  const OpsetImports& opsets =
      function != nullptr && function->opsets.contains(node.domain)
          ? function->opsets
          : model.opsets;
  const auto found = opsets.find(node.domain);
  return found == opsets.end() ? 0 : found->second;
}

const Lowering* FindLowering(const NodeMessage& node, int64_t opset) {
  for (const Lowering* row : FindLowerings(node.OperatorName())) {
    if (opset >= row->opsets.first && opset <= row->opsets.last) return row;
  }
  return nullptr;
}

bool IsRegistered(const NodeMessage& node,
                  const ops::CustomRegistry* registry) {
  return !node.domain.empty() &&
         ops::IsRegistered(registry, node.OperatorName());
}

Names AttributeWords(const Lowering& row) {
  Names words;
  for (std::string_view rest = row.attributes; !rest.empty();) {
    words.push_back(rest.substr(0, rest.find(' ')));
    rest.remove_prefix(std::min(rest.size(), words.back().size() + 1));
  }
  return words;
}

absl::Status CheckSupported(const ModelMessage& model,
                            std::span<const NodeMessage* const> nodes,
                            const ops::CustomRegistry* registry) {
  // Each with the function that it is in, if any.
  std::vector<std::pair<const NodeMessage*, const FunctionMessage*>> waiting;
  for (const NodeMessage* node : nodes) waiting.emplace_back(node, nullptr);
  const auto add = [&](const GraphMessage& graph, const FunctionMessage* in) {
    for (const NodeMessage& node : graph.nodes) waiting.emplace_back(&node, in);
  };
  MissingOperators blockers;
  std::set<const FunctionMessage*> called;
  while (!waiting.empty()) {
    const auto [node, function] = waiting.back();
    waiting.pop_back();
    if (IsRegistered(*node, registry)) continue;
    for (const Attribute& attribute : node->attributes) {
      if (attribute.graph != nullptr) add(*attribute.graph, function);
    }
    if (const FunctionMessage* callee = model.FunctionOf(*node)) {
      CheckAttributeNames(*node, callee->attribute_names, blockers);
      if (called.insert(callee).second) add(callee->body, callee);
    } else {
      CheckOperator(*node, OpsetOf(*node, model, function), blockers);
    }
  }
  return blockers.status();
}

}  // namespace weebill::formats::onnx
