// Loop and Scan.

#include <limits>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/structure/counted_loop.h"
#include "formats/onnx/lowerings/structure/subgraphs.h"
#include "formats/onnx/node_state.h"
#include "ops/movement/gather.h"
#include "ops/movement/transpose.h"

namespace weebill::formats::onnx {
namespace {

using ops::GraphBuilder;

absl::Status SetLoopOutputs(LowerContext& op, Bindings results) {
  if (results.size() < op.output_count()) {
    return Invalid("it has ", op.output_count(), " outputs, but makes ",
                   results.size());
  }
  results.resize(op.output_count());
  op.state().outputs() = std::move(results);
  return absl::OkStatus();
}

// A Loop's body may declare its first two inputs as lists of one.
absl::StatusOr<Bindings> LoopBodyInputs(const GraphMessage& body,
                                        const Turn& turn) {
  Bindings inputs = {{turn.number, DataType::kInt64},
                     {turn.goes_on, DataType::kBool}};
  for (size_t i = 0; i < 2 && i < body.inputs.size(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(
        inputs[i].value,
        Reshaped(turn.builder, inputs[i].value,
                 body.inputs[i].extents.empty() ? Shape() : Shape{1}));
  }
  inputs.insert(inputs.end(), turn.carried.begin(), turn.carried.end());
  return inputs;
}

// A sequence has a length that is known at load, so a loop that carries one is
// written out turn by turn.
absl::StatusOr<Bindings> UnrollLoop(LowerContext& op, const GraphMessage& body,
                                    const Subgraphs& subgraphs,
                                    const CountedLoop& loop) {
  GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int64_t> limit,
      builder.StaticValuesOf(loop.limit,
                             "in a loop that carries a sequence, the count"));
  if (body.outputs.size() != 1 + loop.carried.size()) {
    return Unsupported("a loop that carries a sequence has no scan outputs");
  }
  Turn turn = {builder, kNoValue, loop.goes_on, loop.carried};
  for (int64_t number = 0; number < limit[0]; ++number) {
    const std::optional<bool> goes_on = KnownTruth(builder, turn.goes_on);
    if (!goes_on) {
      return Unsupported(
          "in a loop that carries a sequence, the condition must be known at "
          "load");
    }
    if (!*goes_on) break;
    WEEBILL_ASSIGN_OR_RETURN(
        turn.number, builder.AddDims(ElementType::kInt64, {}, {number}));
    WEEBILL_ASSIGN_OR_RETURN(const Bindings inputs, LoopBodyInputs(body, turn));
    WEEBILL_ASSIGN_OR_RETURN(
        const Bindings results,
        subgraphs.Inline(body, inputs, body.OutputNames()));
    turn.goes_on = results[0].value;
    turn.carried.assign(results.begin() + 1, results.end());
  }
  return turn.carried;
}

// The count or the condition of a Loop, which may be left out.
Term LoopControl(const LowerContext& op, int i, ElementType element,
                 std::string_view what) {
  if (i < op.input_count() && op.state().inputs()[i].sequence != nullptr) {
    return Invalid(what, " is a sequence, but must be a tensor");
  }
  if (!op.has_input(i)) {
    return op.math().Scalar(std::numeric_limits<double>::infinity(), element);
  }
  if (op.element(i) != element) {
    return Invalid(what, " is ", ToString(op.type(i)), ", but must be one ",
                   graph::ElementName(element));
  }
  return op.ScalarInput(i, what);
}

absl::Status LowerLoop(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const GraphMessage* body,
                           GraphAttribute(op, "body"));
  WEEBILL_ASSIGN_OR_RETURN(const Subgraphs subgraphs, Subgraphs::Of(op));
  CountedLoop loop = {.fixed = subgraphs.arguments()};
  WEEBILL_ASSIGN_OR_RETURN(
      loop.limit, LoopControl(op, 0, ElementType::kInt64, "the count"));
  WEEBILL_ASSIGN_OR_RETURN(
      loop.goes_on, LoopControl(op, 1, ElementType::kBool, "the condition"));
  bool carries_sequence = false;
  for (int i = 2; i < op.input_count(); ++i) {
    const Binding& input = loop.carried.emplace_back(op.state().inputs()[i]);
    if (input.empty()) return Invalid("input ", i, " is left out");
    carries_sequence |= input.sequence != nullptr;
  }
  if (body->outputs.size() <= loop.carried.size()) {
    return Invalid("its body has ", body->outputs.size(),
                   " outputs, but needs at least ", loop.carried.size() + 1);
  }
  loop.body = [&](const Turn& turn) -> absl::StatusOr<Bindings> {
    WEEBILL_ASSIGN_OR_RETURN(const Bindings inputs,
                             LoopBodyInputs(*body, turn));
    return subgraphs.Read(*body, inputs, body->OutputNames(), turn.builder,
                          turn.fixed);
  };
  WEEBILL_ASSIGN_OR_RETURN(
      Bindings results,
      carries_sequence
          ? UnrollLoop(op, *body, subgraphs, loop)
          : AddCountedLoop(op.builder(), loop,
                           body->outputs.size() > loop.carried.size() + 1));
  return SetLoopOutputs(op, std::move(results));
}

// Moves an axis to the front, or with `back` the front to that axis. The order
// along it may be reversed too.
Term AddScanOrder(GraphBuilder& builder, ValueId value, int64_t stated_axis,
                  bool reversed, bool back) {
  const int rank = builder.rank(value);
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(stated_axis, rank));
  if (reversed) {
    const int along = back ? 0 : axis;
    const Dim length = ExtentOf(builder, value, along);
    WEEBILL_ASSIGN_OR_RETURN(
        value, SliceAxis(builder, value, along, length - 1, length, -1));
  }
  return ops::AddTranspose(builder, value,
                           MovingAxis(rank, back ? 0 : axis, back ? axis : 0));
}

// Puts each of a Scan's inputs or outputs in the order that attributes give.
absl::Status OrderScanned(LowerContext& op, std::span<Binding> values,
                          bool outputs) {
  const std::vector<int64_t> zeros(values.size());
  const std::vector<int64_t> axes =
      op.Ints(outputs ? "scan_output_axes" : "scan_input_axes", zeros);
  const std::vector<int64_t> directions = op.Ints(
      outputs ? "scan_output_directions" : "scan_input_directions", zeros);
  if (axes.size() != values.size() || directions.size() != values.size()) {
    return Invalid("it has ", axes.size(), " axes and ", directions.size(),
                   " directions for ", values.size(), " scanned ",
                   outputs ? "outputs" : "inputs");
  }
  for (size_t i = 0; i < values.size(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(
        values[i].value, AddScanOrder(op.builder(), values[i].value, axes[i],
                                      directions[i] != 0, outputs));
  }
  return absl::OkStatus();
}

// The scanned inputs are the last of the turn's fixed values.
absl::StatusOr<Bindings> ReadScanTurn(const GraphMessage& body,
                                      const Subgraphs& subgraphs,
                                      const Bindings& scanned,
                                      const Turn& turn) {
  Bindings inputs = turn.carried;
  auto whole = turn.fixed.end() - std::ssize(scanned);
  for (const Binding& binding : scanned) {
    WEEBILL_ASSIGN_OR_RETURN(
        inputs.emplace_back(binding).value,
        turn.builder.Add(ops::Gather{}, {*whole++, turn.number}));
  }
  WEEBILL_ASSIGN_OR_RETURN(Bindings results,
                           subgraphs.Read(body, inputs, body.OutputNames(),
                                          turn.builder, turn.fixed));
  results.insert(results.begin(), {turn.goes_on, DataType::kBool});
  return results;
}

absl::Status LowerScan(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const GraphMessage* body,
                           GraphAttribute(op, "body"));
  WEEBILL_ASSIGN_OR_RETURN(const Subgraphs subgraphs, Subgraphs::Of(op));
  const Bindings& inputs = op.state().inputs();
  const int64_t count = op.Int("num_scan_inputs");
  if (count < 1 || count > op.input_count() ||
      body->outputs.size() < inputs.size() - count) {
    return Invalid("num_scan_inputs is ", count, ", but it has ", inputs.size(),
                   " inputs, and its body ", body->outputs.size(), " outputs");
  }
  CountedLoop loop = {.carried = {inputs.begin(), inputs.end() - count},
                      .fixed = subgraphs.arguments()};
  Bindings scanned(inputs.end() - count, inputs.end());
  WEEBILL_RETURN_IF_ERROR(OrderScanned(op, scanned, /*outputs=*/false));
  GraphBuilder& builder = op.builder();
  const Dim length = ExtentOf(builder, scanned[0].value, 0);
  for (const Binding& binding : scanned) {
    WEEBILL_RETURN_IF_ERROR(
        builder.RequireEqual(ExtentOf(builder, binding.value, 0), length,
                             "a scanned input's length"));
    loop.fixed.push_back(binding.value);
  }
  WEEBILL_ASSIGN_OR_RETURN(loop.limit,
                           builder.AddDims(ElementType::kInt64, {}, {length}));
  WEEBILL_ASSIGN_OR_RETURN(loop.goes_on,
                           op.math().Scalar(1, ElementType::kBool));
  loop.body = [&](const Turn& turn) {
    return ReadScanTurn(*body, subgraphs, scanned, turn);
  };
  WEEBILL_ASSIGN_OR_RETURN(
      Bindings results,
      AddCountedLoop(builder, loop,
                     body->outputs.size() > loop.carried.size()));
  const auto stacks = std::span(results).subspan(loop.carried.size());
  for (Binding& stack : stacks) {
    // The While does not know how many turns it takes.
    Shape shape = builder.shape(stack.value);
    shape[0] = length;
    WEEBILL_ASSIGN_OR_RETURN(stack.value,
                             Reshaped(builder, stack.value, shape));
  }
  WEEBILL_RETURN_IF_ERROR(OrderScanned(op, stacks, /*outputs=*/true));
  return SetLoopOutputs(op, std::move(results));
}

constexpr int kManyOptionalInputs = 1 << 16;

constexpr Lowering kLoopRows[] = {
    {"Loop",
     LowerLoop,
     {1},
     {0, kManyOptionalInputs, kAnyCount},
     "body!",
     "Shapes may change from turn to turn, but ranks may not. To carry a "
     "sequence, its turns must be known at load.",
     /*takes_sequences=*/true},
    {"Scan",
     LowerScan,
     {9},
     {1, kAnyCount, kAnyCount},
     "body! num_scan_inputs! scan_input_axes scan_input_directions "
     "scan_output_axes scan_output_directions"},
};

}  // namespace

std::span<const Lowering> LoopLowerings() { return kLoopRows; }

}  // namespace weebill::formats::onnx
