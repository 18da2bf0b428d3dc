#ifndef WEEBILL_FORMATS_ONNX_LOWERING_H_
#define WEEBILL_FORMATS_ONNX_LOWERING_H_

// A lowering turns one ONNX node into nodes of ours:
//
//   absl::Status LowerConcat(LowerContext& op) {
//     WEEBILL_ASSIGN_OR_RETURN(const int axis, op.Axis("axis", 0, op.rank(0)));
//     return op.SetOutput(ops::AddConcat(op.builder(), op.inputs(), axis));
//   }
//
//   constexpr Lowering kJoiningRows[] = {
//       {"Concat", LowerConcat, {4}, {1, kAnyCount}, "axis!"},
//   };
//
// Errors need not name the node or the operator: the reader adds both.

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "formats/doc_text.h"
#include "formats/errors.h"
#include "formats/movement.h"
#include "formats/node_inputs.h"
#include "formats/onnx/data_type.h"
#include "ops/graph_builder.h"

namespace weebill::formats::onnx {

using graph::Dim;
using graph::Dims;
using graph::ElementType;
using graph::Encoding;
using graph::Invalid;
using graph::kNoValue;
using graph::Shape;
using graph::TensorType;
using graph::Unsupported;
using graph::ValueId;
using graph::ValueIds;

class NodeState;

// One node of the file, with its inputs already in the graph.
//
// Tensors are plain numbers, held as `InnerElement` says: a lowering never
// sees float16 or bfloat16. Only constants are int4.
class LowerContext : public NodeInputs {
 public:
  explicit LowerContext(NodeState& state);

  // For control flow and sequences.
  NodeState& state() const { return state_; }
  // Without its domain, such as "Conv".
  std::string_view op_type() const;
  // The version that is imported for the node's domain.
  int opset() const;

  // What the file means: this tells float16 from float, and uint4 from uint8.
  DataType data_type(int i) const;

  // These check that the input is there. `what` names it, as "the axes".
  // All elements of an input that must be known at load.
  absl::StatusOr<std::vector<int64_t>> ConstantInts(
      int i, std::string_view what) const;

  // An input that must hold one element, as a tensor of rank 0.
  absl::StatusOr<ValueId> ScalarInput(int i, std::string_view what) const;
  // The number, if the input is there and is a constant of one element.
  std::optional<double> ConstantScalar(int i) const;

  // The node of ours that makes a value, valid until the next is added. Null
  // for constants, and for what a graph is given.
  const graph::Node* Producer(ValueId value) const;

  // Attributes. After the lowering, the reader refuses the node if it has one
  // that was not read, or was read as another type. So read one only in the
  // opsets that have it.
  bool has_attribute(std::string_view name) const;
  int64_t Int(std::string_view name, int64_t fallback = 0);
  bool Flag(std::string_view name, bool fallback = false) {
    return Int(name, fallback) != 0;
  }
  float Float(std::string_view name, float fallback = 0);
  std::string_view String(std::string_view name,
                          std::string_view fallback = {});
  std::vector<int64_t> Ints(std::string_view name);
  std::vector<int64_t> Ints(std::string_view name,
                            const std::vector<int64_t>& fallback);
  std::vector<float> Floats(std::string_view name);
  std::vector<std::string_view> Strings(std::string_view name);
  // For one that cannot change the result here.
  void Ignore(std::string_view name);
  // The index in `choices` of a string, which is 0 if the node has none.
  absl::StatusOr<int> Choice(std::string_view name,
                             std::initializer_list<std::string_view> choices);
  // An integer that may count from the end, as one in 0..rank-1.
  absl::StatusOr<int> Axis(std::string_view name, int64_t fallback, int rank);
  // A list that was an attribute, and is constant input `i` from opset `since`
  // on. Nothing if the node gives none.
  absl::StatusOr<std::optional<std::vector<int64_t>>> IntsOrInput(
      std::string_view name, int i, int since);

  // As many as the node lists, those that it leaves out included.
  int output_count() const;
  // Whether the node has this output, and something uses it. Each such output
  // must be set. Setting another does nothing. An error is passed through.
  bool needs_output(int i) const;
  absl::Status SetOutput(const absl::StatusOr<ValueId>& value, int i = 0);
  absl::Status SetOutputs(const absl::StatusOr<ValueIds>& values);
  // An output has the data type of the first input that is held as it is, else
  // that of its own elements. This is for one that an attribute gives.
  void SetDataType(DataType type, int i = 0);

 private:
  NodeState& state_;
};

// Axes that may count from the end, as distinct ones in 0..rank-1, in the order
// given.
absl::StatusOr<std::vector<int>> ResolveAxes(std::span<const int64_t> axes,
                                             int rank);

// Of the default domain, as ONNX 1.24 defines it.
inline constexpr int kNewestOpset = 29;

// The versions of its domain in which a row is right.
struct Opsets {
  int first;
  int last = kNewestOpset;
};

// An operator may have several rows, for different opsets.
struct Lowering {
  // With any domain but the default before it, as in "com.microsoft.Gelu".
  std::string_view name;
  absl::Status (*lower)(LowerContext& op);
  Opsets opsets;
  Arity arity;  // The reader checks it before it calls `lower`.
  // All that it knows, between spaces. One that ends in '!' must be there.
  std::string_view attributes = {};
  // For docs/operators.md: any limits, in a sentence.
  DocText notes = {};
  // Whether an input may be a sequence, which `NodeState` then gives.
  bool takes_sequences = false;
};

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERING_H_
