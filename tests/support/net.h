#ifndef WEEBILL_TESTS_SUPPORT_NET_H_
#define WEEBILL_TESTS_SUPPORT_NET_H_

#include <cstdint>
#include <functional>
#include <random>
#include <string>
#include <vector>

#include "gmock/gmock.h"
#include "schema/ops/elementwise_generated.h"
#include "tests/support/graph_test.h"

namespace weebill::test {

using graph::ValueId;
using graph::ValueIds;

// Shorthand for the graphs that test the passes and the engine. A step that
// fails throws, which fails the test.
class Net {
 public:
  explicit Net(ops::GraphBuilder& builder) : builder_(builder) {}

  ops::GraphBuilder& builder() { return builder_; }
  graph::Shape shape(ValueId x) const { return builder_.shape(x); }

  ValueId Input(const std::vector<int64_t>& shape,
                graph::ElementType element = graph::ElementType::kFloat32);
  ValueId Weights(const std::vector<int64_t>& shape);  // Seeded.
  ValueId Float(float value);
  ValueId Int(int32_t value);

  ValueId Unary(schema::UnaryFunction function, ValueId x);
  ValueId Relu(ValueId x);
  ValueId Binary(schema::BinaryFunction function, ValueId a, ValueId b);
  ValueId Add(ValueId a, ValueId b);
  // With SAME padding, and square.
  ValueId Conv(ValueId x, int channels, int size, int stride = 1,
               int groups = 1);
  ValueId Dense(ValueId x, int columns);

  ValueId Reshape(ValueId x, graph::Dims shape);  // One extent may be -1.
  ValueId Transpose(ValueId x, std::vector<int32_t> permutation);
  ValueId Slice(ValueId x, int axis, const graph::Dim& start,
                const graph::Dim& count);
  ValueId Concat(const ValueIds& parts, int axis);
  ValueId Pad(ValueId x, int axis, int before, int after);

 private:
  ops::GraphBuilder& builder_;
  std::mt19937 random_{7};
};

using NetRecipe = std::function<ValueIds(Net& net)>;

GraphRecipe AsGraphRecipe(NetRecipe recipe);

// These throw if they fail.
Model NewModel(NetRecipe recipe, const LoadOptions& options = {});
Executor NewExecutor(NetRecipe recipe, const ExecutorOptions& options = {});
// The stored values of output 0.
std::vector<double> RunFor(Executor& executor,
                           const std::vector<Array>& inputs);

// The operators that run, views aside.
std::vector<std::string> OperatorsOf(const Model& model);

Array Floats(std::vector<int64_t> shape, const std::vector<float>& values);
Array Floats(const std::vector<float>& values);
Array Ints(std::vector<int64_t> shape, const std::vector<int32_t>& values);
Array Noise(std::vector<int64_t> shape);  // Seeded by the shape.

inline Status StatusOf(const Status& status) { return status; }
template <typename T>
Status StatusOf(const Result<T>& result) {
  return result.status();
}

MATCHER(IsOk, "") {
  *result_listener << StatusOf(arg).message();
  return StatusOf(arg).ok();
}

MATCHER_P2(FailsWith, code, text, "") {
  *result_listener << StatusOf(arg).message();
  return StatusOf(arg).code() == code &&
         StatusOf(arg).message().find(text) != std::string::npos;
}

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_SUPPORT_NET_H_
