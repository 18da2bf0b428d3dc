#ifndef WEEBILL_FORMATS_ONNX_QUANTIZED_REBUILD_H_
#define WEEBILL_FORMATS_ONNX_QUANTIZED_REBUILD_H_

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "formats/onnx/lowering.h"
#include "formats/onnx/quantized/targets.h"

namespace weebill::formats::onnx {

// What stands in the new graph for a value of the old one.
struct Counterpart {
  ValueId value = kNoValue;  // Until a node needs it, it may not be there.
  // 8-bit integers that it can be made from: for floats, their real numbers;
  // and otherwise the same bytes, as `AddStoredAs` gives them.
  ValueId integers = kNoValue;
  // The integer product that made it, while that can still take a bias.
  std::optional<graph::Node> product;
};

// A graph, and another that is being made from it, node by node.
class Rebuild {
 public:
  Rebuild(const graph::Graph& old, ops::ModuleBuilder& module)
      : old_(old),
        fates_(FindFates(old)),
        counterparts_(old.values.size()),
        builder_(module) {}

  ops::GraphBuilder& builder() { return builder_; }
  Arithmetic math() { return Arithmetic(builder_); }

  // These take the old graph's ids.
  const graph::Graph& old() const { return old_; }
  const graph::Value& value(ValueId id) const { return old_.values[id]; }
  const TensorType& type(ValueId id) const { return value(id).type; }
  const ValueFate& fate(ValueId id) const { return fates_[id]; }
  Counterpart& counterpart(ValueId id) { return counterparts_[id]; }
  // The new graph's value, which is made now if need be. `kNoValue` stays.
  Term Get(ValueId id);
  // Quantized integers whose real numbers are these floats, or `kNoValue`.
  ValueId IntegersOf(ValueId id) const;

  // Adds an old node with other inputs, and gives its first output. Without
  // `result`, that has the encoding of the first input.
  Term AddLike(const graph::Node& node, ValueIds inputs,
               std::optional<Encoding> result = {});
  // Adds an old node as it is.
  absl::Status Copy(const graph::Node& node);

 private:
  const graph::Graph& old_;
  std::vector<ValueFate> fates_;
  std::vector<Counterpart> counterparts_;
  ops::GraphBuilder builder_;
};

// A constant that counts against the limit on folded bytes, since many nodes
// may each make one from the same tensor.
template <typename T>
Term AddCounted(ops::GraphBuilder& builder, TensorType type,
                const std::vector<T>& numbers) {
  WEEBILL_ASSIGN_OR_RETURN(
      graph::Constant constant,
      builder.module().NewConstant(numbers.size() * sizeof(T), [&](void* to) {
        std::ranges::copy(numbers, static_cast<T*>(to));
      }));
  return builder.AddConstant(std::move(type), std::move(constant));
}

// A rule gives a node's output its counterpart, or else says false. What it has
// added by then is harmless, since nothing uses it. So a rule may leave it to
// an operator to refuse integers: an error that is real recurs in the plain
// copy.
using FoldRule = bool (*)(Rebuild& rebuild, const graph::Node& node);

// In integer_products.cc.

// A float product of dequantized operands.
bool FoldProduct(Rebuild& rebuild, const graph::Node& node);
// Raw sums that are cast to float, and multiplied by their operands' scales.
bool FoldScaledSums(Rebuild& rebuild, const graph::Node& node);
// A constant that is added to the columns of either.
bool FoldProductBias(Rebuild& rebuild, const graph::Node& node);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_QUANTIZED_REBUILD_H_
