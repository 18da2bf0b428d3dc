#include "formats/tosa/order.h"

#include <algorithm>
#include <utility>
#include <vector>

namespace weebill::formats::tosa {
namespace {

constexpr int kNoWriter = -1;
constexpr int kWrittenOutside = -2;  // An input of the block.

// For each tensor, the index of the operator that writes it. A variable may be
// written many times, and has none.
absl::StatusOr<std::vector<int>> FindWriters(const Block& block) {
  std::vector<int> writers(block.tensors.size(), kNoWriter);
  const auto claim = [&](const Tensor* tensor, int writer) {
    if (std::exchange(writers[block.IndexOf(tensor)], writer) == kNoWriter) {
      return absl::OkStatus();
    }
    return Invalid("tensor '", tensor->name,
                   "' is written twice, but only a variable may be");
  };
  for (const Tensor* input : block.inputs) {
    if (!input->variable.empty()) {
      return Invalid("input '", input->name,
                     "' is a variable, but must not be");
    }
    WEEBILL_RETURN_IF_ERROR(claim(input, kWrittenOutside));
  }
  for (int i = 0; i < std::ssize(block.operators); ++i) {
    for (const Tensor* output : block.operators[i].outputs) {
      if (output->variable.empty()) WEEBILL_RETURN_IF_ERROR(claim(output, i));
    }
  }
  return writers;
}

}  // namespace

absl::Status OrderOperators(Block& block) {
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int> writers, FindWriters(block));
  enum class State : uint8_t { kWaiting, kOpen, kPlaced };
  std::vector<State> states(block.operators.size());
  std::vector<size_t> next_inputs(block.operators.size());
  std::vector<Operator> ordered;
  std::vector<int> stack;
  for (int root = 0; root < std::ssize(states); ++root) {
    if (states[root] == State::kWaiting) stack.push_back(root);
    while (!stack.empty()) {
      const int top = stack.back();
      Operator& op = block.operators[top];
      states[top] = State::kOpen;
      if (next_inputs[top] == op.inputs.size()) {
        states[top] = State::kPlaced;
        ordered.push_back(std::move(op));
        stack.pop_back();
        continue;
      }
      const Tensor* input = op.inputs[next_inputs[top]++];
      const int writer = writers[block.IndexOf(input)];
      if (writer < 0 || states[writer] == State::kPlaced) continue;
      if (states[writer] == State::kOpen) {
        return Invalid("tensor '", input->name, "' depends on itself");
      }
      stack.push_back(writer);
    }
  }
  block.operators = std::move(ordered);
  return absl::OkStatus();
}

absl::Status CheckAllWritten(const Block& block) {
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int> writers, FindWriters(block));
  const auto check = [&](const std::vector<const Tensor*>& tensors) {
    for (const Tensor* tensor : tensors) {
      if (tensor->variable.empty() &&
          writers[block.IndexOf(tensor)] == kNoWriter) {
        return Invalid("tensor '", tensor->name,
                       "' is read, but is no input, and nothing writes it");
      }
    }
    return absl::OkStatus();
  };
  for (const Operator& op : block.operators) {
    WEEBILL_RETURN_IF_ERROR(Blame(op, check(op.inputs)));
  }
  return check(block.outputs);
}

void DropUnneeded(Block& block) {
  std::vector<bool> needed(block.tensors.size());
  for (const Tensor* output : block.outputs)
    needed[block.IndexOf(output)] = true;
  const auto is_needed = [&](const Tensor* tensor) {
    return needed[block.IndexOf(tensor)] || !tensor->variable.empty();
  };
  const bool has_variables = std::ranges::any_of(
      block.tensors, [](const Tensor& t) { return !t.variable.empty(); });
  std::vector<Operator> kept;
  for (auto op = block.operators.rbegin(); op != block.operators.rend(); ++op) {
    const bool may_write =
        IsControlFlow(*op) && (has_variables || op->outputs.empty());
    if (!may_write && std::ranges::none_of(op->outputs, is_needed)) continue;
    for (const Tensor* input : op->inputs) needed[block.IndexOf(input)] = true;
    kept.push_back(std::move(*op));
  }
  std::ranges::reverse(kept);
  block.operators = std::move(kept);
}

}  // namespace weebill::formats::tosa
