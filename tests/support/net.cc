#include "tests/support/net.h"

#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/concat.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"

namespace weebill::test {
namespace {

using graph::ElementType;

template <typename T>
T ValueOrThrow(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.status().message());
  return *std::move(result);
}

}  // namespace

ValueId Net::Input(const std::vector<int64_t>& shape, ElementType element) {
  return AddInput(builder_, {element}, shape);
}

ValueId Net::Weights(const std::vector<int64_t>& shape) {
  return AddConstant(builder_,
                     RandomArray(ElementType::kFloat32, shape, random_));
}

ValueId Net::Float(float value) {
  return AddConstant(builder_, Floats({}, {value}));
}

ValueId Net::Int(int32_t value) {
  return AddConstant(builder_, Ints({}, {value}));
}

ValueId Net::Unary(schema::UnaryFunction function, ValueId x) {
  return builder_.Add(ops::Unary{{.function = function}}, {x}).value();
}

ValueId Net::Relu(ValueId x) {
  const ops::Unary relu = {
      {.function = schema::UnaryFunction::kClamp, .beta = INFINITY}};
  return builder_.Add(relu, {x}).value();
}

ValueId Net::Binary(schema::BinaryFunction function, ValueId a, ValueId b) {
  return builder_.Add(ops::Binary{{.function = function}}, {a, b}).value();
}

ValueId Net::Add(ValueId a, ValueId b) {
  return Binary(schema::BinaryFunction::kAdd, a, b);
}

ValueId Net::Conv(ValueId x, int channels, int size, int stride, int groups) {
  const schema::Window window(stride, 1, schema::Padding::kSameUpper, 0, 0);
  ops::Conv conv;
  conv.attrs.height = conv.attrs.width = window;
  conv.attrs.groups = groups;
  const ValueId weights =
      Weights({channels, size, size, shape(x)[3].value() / groups});
  return builder_.Add(conv, {x, weights, Weights({channels})}).value();
}

ValueId Net::Dense(ValueId x, int columns) {
  return builder_
      .Add(ops::MatMul{}, {x, Weights({shape(x).back().value(), columns})})
      .value();
}

ValueId Net::Reshape(ValueId x, graph::Dims requested) {
  const graph::Shape full =
      ops::ResolveShape(builder_, shape(x), std::move(requested)).value();
  return builder_.Add(ops::Reshape{}, {x}, {.dims = full}).value();
}

ValueId Net::Transpose(ValueId x, std::vector<int32_t> permutation) {
  ops::Transpose transpose;
  transpose.attrs.permutation = std::move(permutation);
  return builder_.Add(transpose, {x}).value();
}

ValueId Net::Slice(ValueId x, int axis, const graph::Dim& start,
                   const graph::Dim& count) {
  const graph::Shape input = shape(x);
  ops::Slice slice;
  slice.attrs.steps.assign(input.size(), 1);
  graph::Dims dims(input.size());
  dims.insert(dims.end(), input.begin(), input.end());
  dims[axis] = start;
  dims[input.size() + axis] = count;
  return builder_.Add(slice, {x}, {.dims = dims}).value();
}

ValueId Net::Concat(const ValueIds& parts, int axis) {
  return builder_.Add(ops::Concat{{.axis = axis}}, parts).value();
}

ValueId Net::Pad(ValueId x, int axis, int before, int after) {
  graph::Dims dims(2 * shape(x).size());
  dims[axis] = before;
  dims[dims.size() / 2 + axis] = after;
  return builder_.Add(ops::Pad{}, {x}, {.dims = dims}).value();
}

GraphRecipe AsGraphRecipe(NetRecipe recipe) {
  return [recipe = std::move(recipe)](ops::GraphBuilder& builder) {
    Net net(builder);
    return recipe(net);
  };
}

Model NewModel(NetRecipe recipe, const LoadOptions& options) {
  return ValueOrThrow(BuildModel(AsGraphRecipe(std::move(recipe)), options));
}

Executor NewExecutor(NetRecipe recipe, const ExecutorOptions& options) {
  return ValueOrThrow(NewModel(std::move(recipe)).NewExecutor(options));
}

std::vector<double> RunFor(Executor& executor,
                           const std::vector<Array>& inputs) {
  return ValueOrThrow(Run(executor, inputs))[0].values();
}

std::vector<std::string> OperatorsOf(const Model& model) {
  std::vector<std::string> names;
  for (const NodeInfo& node : ValueOrThrow(model.Nodes())) {
    if (node.kernel != "view") names.push_back(node.op);
  }
  return names;
}

Array Floats(std::vector<int64_t> shape, const std::vector<float>& values) {
  return Array::Of(ElementType::kFloat32, std::move(shape), values);
}

Array Floats(const std::vector<float>& values) {
  return Floats({static_cast<int64_t>(values.size())}, values);
}

Array Ints(std::vector<int64_t> shape, const std::vector<int32_t>& values) {
  return Array::Of(ElementType::kInt32, std::move(shape), values);
}

Array Noise(std::vector<int64_t> shape) {
  std::mt19937 random(std::accumulate(shape.begin(), shape.end(), int64_t{1}));
  return RandomArray(ElementType::kFloat32, std::move(shape), random);
}

}  // namespace weebill::test
