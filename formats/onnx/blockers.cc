#include "formats/onnx/blockers.h"

#include <algorithm>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "formats/onnx/operator_table.h"

namespace weebill::formats::onnx {
namespace {

// How many nodes have each blocker.
using Blockers = std::map<std::string, int>;

std::string WhyUnknown(const NodeMessage& node, int64_t opset) {
  std::string name = node.OperatorName();
  const std::span<const Lowering* const> rows = FindLowerings(name);
  if (rows.empty()) return name;
  if (opset == 0) return name + ", whose domain is not imported";
  if (node.domain.empty() && opset > kNewestOpset) {
    return absl::StrCat("opset ", opset, ", which is newer than ",
                        kNewestOpset);
  }
  Opsets all = rows[0]->opsets;
  for (const Lowering* row : rows) {
    all = {std::min(all.first, row->opsets.first),
           std::max(all.last, row->opsets.last)};
  }
  return absl::StrCat(name, " in opset ", opset, ", outside ", all.first,
                      " to ", all.last);
}

// `known` is sorted.
void CheckAttributeNames(const NodeMessage& node, const Names& known,
                         Blockers& blockers) {
  for (const Attribute& attribute : node.attributes) {
    if (std::ranges::binary_search(known, attribute.name)) continue;
    ++blockers[absl::StrCat(node.OperatorName(), " with the attribute '",
                            std::string(attribute.name), "'")];
  }
}

void CheckOperator(const NodeMessage& node, int64_t opset, Blockers& blockers) {
  const Lowering* row = FindLowering(node, opset);
  if (row == nullptr) {
    ++blockers[WhyUnknown(node, opset)];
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
  Blockers blockers;
  std::string_view hint;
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
      const size_t before = blockers.size();
      CheckOperator(*node, OpsetOf(*node, model, function), blockers);
      if (blockers.size() > before && !node->domain.empty()) {
        hint = ops::kCustomOperatorHint;
      }
    }
  }
  if (blockers.empty()) return absl::OkStatus();
  std::string list;
  for (const auto& [text, count] : blockers) {
    absl::StrAppend(&list, list.empty() ? "" : ", ", text, " (", count,
                    count == 1 ? " node)" : " nodes)");
  }
  return Unsupported("the model uses unsupported operators: ", list, hint);
}

}  // namespace weebill::formats::onnx
