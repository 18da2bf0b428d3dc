#ifndef WEEBILL_TESTS_SUPPORT_GRAPH_TEST_H_
#define WEEBILL_TESTS_SUPPORT_GRAPH_TEST_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <random>
#include <vector>

#include "ops/graph_builder.h"
#include "weebill/executor.h"
#include "weebill/model.h"

namespace weebill::test {

// A tensor that owns its elements.
struct Array {
  graph::ElementType element = graph::ElementType::kFloat32;
  std::vector<int64_t> shape;
  std::vector<std::byte> bytes;

  template <typename T>
  static Array Of(graph::ElementType element, std::vector<int64_t> shape,
                  const std::vector<T>& values) {
    const auto* first = reinterpret_cast<const std::byte*>(values.data());
    return {
        element, std::move(shape), {first, first + values.size() * sizeof(T)}};
  }
  static Array CopyOf(const TensorView& view);

  TensorView view() const;
  // The stored values, of whatever type.
  std::vector<double> values() const;
  bool operator==(const Array&) const = default;
};

// Floats in -1..1, and integers over their whole range.
Array RandomArray(graph::ElementType element, std::vector<int64_t> shape,
                  std::mt19937& random);

// Adds a graph's inputs and nodes, and returns its outputs. It is called once
// for each model made from it, so it must seed its own random constants.
using GraphRecipe =
    std::function<absl::StatusOr<graph::ValueIds>(ops::GraphBuilder& builder)>;

// Adds an input named "in0", "in1" and so on. An extent of -1 is dynamic.
graph::ValueId AddInput(ops::GraphBuilder& builder, graph::Encoding encoding,
                        const std::vector<int64_t>& shape);
graph::ValueId AddConstant(
    ops::GraphBuilder& builder, const Array& array,
    std::shared_ptr<const graph::Quantization> quantization = nullptr);

// A model whose outputs are named "out0", "out1" and so on.
Result<Model> BuildModel(const GraphRecipe& recipe,
                         const LoadOptions& options = {});

Result<std::vector<Array>> Run(Executor& executor,
                               const std::vector<Array>& inputs);
// Builds the model, and runs it once on the reference loops.
Result<std::vector<Array>> RunReference(const GraphRecipe& recipe,
                                        const std::vector<Array>& inputs);

// Expects equal types and shapes, and elements within `tolerance`. For floats
// that is a share of the largest expected magnitude, and for integers it is a
// number of steps. NaN matches only NaN.
void ExpectClose(const Array& actual, const Array& expected, double tolerance);

// Runs each set of inputs in turn through one executor, on every tuned ISA that
// this CPU has. Expects the reference loops' results within `tolerance`, and
// exactly the same bytes on 1 and 3 threads.
void ExpectTunedMatchesReference(const GraphRecipe& recipe,
                                 const std::vector<std::vector<Array>>& runs,
                                 double tolerance);

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_SUPPORT_GRAPH_TEST_H_
