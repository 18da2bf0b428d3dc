#include "formats/onnx/lowerings/structure/counted_loop.h"

#include <algorithm>
#include <vector>

#include "formats/onnx/lowerings/structure/arguments.h"
#include "ops/control/control_flow.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"

namespace weebill::formats::onnx {
namespace {

using ops::GraphBuilder;

// The While's values are these three, the carried ones, the fixed ones, and
// then the stacks.
enum : uint8_t { kTurnNumber, kGoesOn, kTurnLimit, kFirstCarried };

absl::StatusOr<Bindings> ReadTurn(const CountedLoop& loop,
                                  GraphBuilder& builder,
                                  const ValueIds& values) {
  Turn turn = {builder, values[kTurnNumber], values[kGoesOn], loop.carried};
  auto next = values.begin() + kFirstCarried;
  for (Binding& binding : turn.carried) binding.value = *next++;
  turn.fixed.assign(next, next + std::ssize(loop.fixed));
  return loop.body(turn);
}

// Empty stacks, whose types a trial reading of the body gives.
absl::StatusOr<Bindings> AddEmptyStacks(GraphBuilder& builder,
                                        const CountedLoop& loop,
                                        const ValueIds& arguments) {
  const size_t known_symbols = builder.module().module().symbols.size();
  GraphBuilder trial(builder.module(), builder.nesting() + 1);
  ValueIds values;
  for (const ValueId id : arguments) {
    const graph::Value& argument = builder.graph().values[id];
    const bool is_fixed = values.size() >= kFirstCarried + loop.carried.size();
    const TensorType& type = argument.type;
    WEEBILL_ASSIGN_OR_RETURN(
        values.emplace_back(),
        is_fixed && argument.symbolic
            ? trial.AddDims(type.element, type.shape, *argument.symbolic)
            : trial.AddInput("", type));
  }
  WEEBILL_ASSIGN_OR_RETURN(Bindings stacks, ReadTurn(loop, trial, values));
  stacks.erase(stacks.begin(), stacks.begin() + 1 + std::ssize(loop.carried));
  for (Binding& stack : stacks) {
    TensorType type = trial.type(stack.value);
    for (Dim& extent : type.shape) {
      std::vector<graph::SymbolId> used;
      extent.CollectSymbols(used);
      if (!used.empty() && std::ranges::max(used) >= known_symbols) extent = 0;
    }
    type.shape.insert(type.shape.begin(), 0);
    WEEBILL_ASSIGN_OR_RETURN(stack.value, ops::AddZeros(builder, type));
  }
  return stacks;
}

Term AddToStack(GraphBuilder& builder, ValueId stack, ValueId value) {
  WEEBILL_ASSIGN_OR_RETURN(value, InsertUnitAxis(builder, value, 0));
  // An empty stack may not know the other extents yet.
  Shape shape = builder.shape(value);
  shape[0] = ExtentOf(builder, stack, 0);
  WEEBILL_ASSIGN_OR_RETURN(stack, Reshaped(builder, stack, shape));
  return ops::AddConcat(builder, {stack, value}, 0);
}

absl::StatusOr<ValueIds> AddTurn(const CountedLoop& loop, GraphBuilder& builder,
                                 ValueIds values) {
  WEEBILL_ASSIGN_OR_RETURN(const Bindings results,
                           ReadTurn(loop, builder, values));
  const Arithmetic math(builder);
  WEEBILL_ASSIGN_OR_RETURN(
      values[kTurnNumber],
      math.Apply(schema::BinaryFunction::kAdd, values[kTurnNumber],
                 math.Scalar(1, ElementType::kInt64)));
  WEEBILL_ASSIGN_OR_RETURN(values[kGoesOn],
                           Reshaped(builder, results[0].value, {}));
  for (size_t i = 0; i + 1 < results.size(); ++i) {
    const ValueId result = results[i + 1].value;
    if (i < loop.carried.size()) {
      values[kFirstCarried + i] = result;
    } else {
      ValueId& stack = values[kFirstCarried + loop.fixed.size() + i];
      WEEBILL_ASSIGN_OR_RETURN(stack, AddToStack(builder, stack, result));
    }
  }
  return values;
}

absl::StatusOr<ValueIds> AddLoopCondition(GraphBuilder& builder,
                                          const ValueIds& values) {
  using enum schema::BinaryFunction;
  const Arithmetic math(builder);
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId goes_on,
      math.Apply(kAnd, values[kGoesOn],
                 math.Apply(kLess, values[kTurnNumber], values[kTurnLimit])));
  return ValueIds{goes_on};
}

}  // namespace

absl::StatusOr<Bindings> AddCountedLoop(GraphBuilder& builder,
                                        const CountedLoop& loop,
                                        bool has_stacks) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId zero,
                           Arithmetic(builder).Scalar(0, ElementType::kInt64));
  ValueIds arguments = {zero, loop.goes_on, loop.limit};
  for (const Binding& binding : loop.carried)
    arguments.push_back(binding.value);
  std::vector<bool> invariant(arguments.size());
  invariant[kTurnLimit] = true;
  arguments.insert(arguments.end(), loop.fixed.begin(), loop.fixed.end());
  invariant.resize(arguments.size(), true);
  Bindings results = loop.carried;
  if (has_stacks) {
    WEEBILL_ASSIGN_OR_RETURN(const Bindings stacks,
                             AddEmptyStacks(builder, loop, arguments));
    for (const Binding& stack : stacks) arguments.push_back(stack.value);
    results.insert(results.end(), stacks.begin(), stacks.end());
    invariant.resize(arguments.size());
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds values,
      ops::AddWhile(builder, arguments, invariant, AddLoopCondition,
                    [&](GraphBuilder& inner, const ValueIds& given) {
                      return AddTurn(loop, inner, given);
                    }));
  for (size_t i = 0; i < results.size(); ++i) {
    const size_t skipped = i < loop.carried.size() ? 0 : loop.fixed.size();
    results[i].value = values[kFirstCarried + skipped + i];
  }
  return results;
}

}  // namespace weebill::formats::onnx
