// Sequences of tensors. Their lengths and positions must be known at load, so
// they leave no trace in the graph.

#include <memory>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/structure/arguments.h"
#include "formats/onnx/node_state.h"
#include "ops/movement/concat.h"

namespace weebill::formats::onnx {
namespace {

// Input 0. The others must be tensors.
absl::StatusOr<ValueIds> SequenceInput(const LowerContext& op) {
  const Bindings& inputs = op.state().inputs();
  for (size_t i = 0; i < inputs.size(); ++i) {
    if ((inputs[i].sequence != nullptr) != (i == 0)) {
      return Invalid("input ", i, " must be a ",
                     i == 0 ? "sequence" : "tensor");
    }
  }
  WEEBILL_RETURN_IF_ERROR(
      op.state().reader().model().Charge(inputs[0].sequence->size() / 8));
  return *inputs[0].sequence;
}

absl::Status SetSequence(LowerContext& op, ValueIds tensors, DataType type) {
  op.state().outputs()[0] = {kNoValue, type,
                             std::make_shared<ValueIds>(std::move(tensors))};
  return absl::OkStatus();
}

// Input `i`, which may count from the end, as a place in 0..last.
absl::StatusOr<int64_t> SequencePosition(const LowerContext& op, int i,
                                         int64_t length, int64_t last) {
  int64_t stated = last;
  if (op.has_input(i)) {
    WEEBILL_RETURN_IF_ERROR(op.ScalarInput(i, "the position").status());
    WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> given,
                             op.ConstantInts(i, "the position"));
    stated = given[0];
  }
  if (stated < -length || stated > last) {
    return Invalid("the position is ", stated, ", but the sequence has ",
                   length, " tensors");
  }
  return stated < 0 ? stated + length : stated;
}

absl::Status LowerSequenceEmpty(LowerContext& op) {
  return SetSequence(op, {}, static_cast<DataType>(op.Int("dtype", 1)));
}

absl::Status LowerSequenceConstruct(LowerContext& op) {
  return SetSequence(op, op.inputs(), op.data_type(0));
}

absl::Status LowerSequenceInsert(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ValueIds tensors, SequenceInput(op));
  const int64_t length = std::ssize(tensors);
  WEEBILL_ASSIGN_OR_RETURN(const int64_t at,
                           SequencePosition(op, 2, length, length));
  tensors.insert(tensors.begin() + at, op.input(1));
  return SetSequence(op, std::move(tensors), op.data_type(1));
}

absl::Status LowerSequenceErase(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ValueIds tensors, SequenceInput(op));
  const int64_t length = std::ssize(tensors);
  WEEBILL_ASSIGN_OR_RETURN(const int64_t at,
                           SequencePosition(op, 1, length, length - 1));
  tensors.erase(tensors.begin() + at);
  return SetSequence(op, std::move(tensors), op.data_type(0));
}

absl::Status LowerSequenceAt(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds tensors, SequenceInput(op));
  const int64_t length = std::ssize(tensors);
  WEEBILL_ASSIGN_OR_RETURN(const int64_t at,
                           SequencePosition(op, 1, length, length - 1));
  op.SetDataType(op.data_type(0));
  return op.SetOutput(tensors[at]);
}

absl::Status LowerSequenceLength(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds tensors, SequenceInput(op));
  return op.SetOutput(
      op.builder().AddDims(ElementType::kInt64, {}, {std::ssize(tensors)}));
}

absl::Status LowerConcatFromSequence(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ValueIds tensors, SequenceInput(op));
  if (tensors.empty()) return Invalid("the sequence is empty");
  ops::GraphBuilder& builder = op.builder();
  const bool stacks = op.Flag("new_axis");
  int axis = 0;
  for (ValueId& tensor : tensors) {
    WEEBILL_ASSIGN_OR_RETURN(
        axis, op.Axis("axis", 0, builder.rank(tensor) + (stacks ? 1 : 0)));
    if (!stacks) continue;
    WEEBILL_ASSIGN_OR_RETURN(tensor, InsertUnitAxis(builder, tensor, axis));
  }
  op.SetDataType(op.data_type(0));
  return op.SetOutput(ops::AddConcat(builder, tensors, axis));
}

// Parts of one size, and then what is left.
absl::StatusOr<Dims> ChunkSizes(const LowerContext& op, const Dim& extent) {
  int64_t size = 1;
  if (op.has_input(1)) {
    WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> given,
                             op.ConstantInts(1, "the size of a part"));
    size = given[0];
  }
  if (size < 1) {
    return Invalid("the size of a part is ", size, ", but must be 1 or more");
  }
  const Dim count = CeilDiv(extent, size);
  if (!count.is_static() ||
      count.value() > op.builder().module().limits().max_nodes) {
    return Unsupported("the sequence has ", count.ToString(),
                       " tensors, but needs a short length that is known at "
                       "load");
  }
  Dims sizes(count.value(), size);
  if (!sizes.empty()) sizes.back() = extent - size * (count - 1);
  return sizes;
}

absl::Status LowerSplitToSequence(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(const Dims sizes,
                           op.has_input(1) && op.rank(1) > 0
                               ? ExtentsInput(op, 1, "the sizes")
                               : ChunkSizes(op, op.shape(0)[axis]));
  WEEBILL_ASSIGN_OR_RETURN(ValueIds parts,
                           SplitAxis(builder, op.input(0), axis, sizes));
  if (!op.Flag("keepdims", true) && !op.has_input(1)) {
    Shape shape = op.shape(0);
    shape.erase(shape.begin() + axis);
    for (ValueId& part : parts) {
      WEEBILL_ASSIGN_OR_RETURN(part, Reshaped(builder, part, shape));
    }
  }
  return SetSequence(op, std::move(parts), op.data_type(0));
}

// For an operator whose first input is a sequence.
constexpr Lowering OnSequence(Lowering row) {
  row.takes_sequences = true;
  return row;
}

constexpr Lowering kSequenceRows[] = {
    OnSequence({"ConcatFromSequence",
                LowerConcatFromSequence,
                {11},
                {1},
                "axis! new_axis"}),
    OnSequence({"SequenceAt", LowerSequenceAt, {11}, {2}}),
    {"SequenceConstruct", LowerSequenceConstruct, {11}, {1, kAnyCount}},
    {"SequenceEmpty", LowerSequenceEmpty, {11}, {0}, "dtype"},
    OnSequence({"SequenceErase", LowerSequenceErase, {11}, {1, 1}}),
    OnSequence({"SequenceInsert", LowerSequenceInsert, {11}, {2, 1}}),
    OnSequence({"SequenceLength", LowerSequenceLength, {11}, {1}}),
    {"SplitToSequence", LowerSplitToSequence, {11}, {1, 1}, "axis keepdims"},
};

}  // namespace

std::span<const Lowering> SequenceLowerings() { return kSequenceRows; }

}  // namespace weebill::formats::onnx
