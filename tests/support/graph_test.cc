#include "tests/support/graph_test.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <string>
#include <utility>

#include "engine/api/boundary.h"
#include "engine/compile/compiled_model.h"
#include "engine/compile/describe.h"
#include "gtest/gtest.h"

namespace weebill::test {
namespace {

using graph::ElementType;

template <typename T>
std::vector<double> Widen(const std::vector<std::byte>& bytes) {
  std::vector<double> values(bytes.size() / sizeof(T));
  for (size_t i = 0; i < values.size(); ++i) {
    T value;
    std::memcpy(&value, bytes.data() + i * sizeof(T), sizeof(T));
    values[i] = static_cast<double>(value);
  }
  return values;
}

double HalfToDouble(int bits) {
  const int exponent = bits >> 10 & 31;
  const int fraction = bits & 1023;
  const double magnitude = exponent == 0 ? std::ldexp(fraction, -24)
                           : exponent < 31
                               ? std::ldexp(fraction + 1024, exponent - 25)
                           : fraction == 0 ? INFINITY
                                           : NAN;
  return bits >= 0x8000 ? -magnitude : magnitude;
}

template <typename T>
Array RandomReals(ElementType element, std::vector<int64_t> shape, size_t count,
                  std::mt19937& random) {
  std::uniform_real_distribution<T> uniform(-1, 1);
  std::vector<T> values(count);
  for (T& value : values) value = uniform(random);
  return Array::Of(element, std::move(shape), values);
}

graph::ValueId ValueOrFail(const absl::StatusOr<graph::ValueId>& id) {
  EXPECT_TRUE(id.ok()) << id.status();
  return id.value();
}

Result<Executor> NewExecutor(const GraphRecipe& recipe, Isa isa, int threads) {
  const Result<Model> model = BuildModel(recipe, {.isa = isa});
  if (!model.ok()) return model.status();
  return model->NewExecutor({.threads = threads});
}

}  // namespace

Array Array::CopyOf(const TensorView& view) {
  const auto* first = static_cast<const std::byte*>(view.data());
  return {engine::FromPublic(view.type()),
          {view.shape().begin(), view.shape().end()},
          {first, first + engine::UsedBytes(view)}};
}

TensorView Array::view() const {
  return {engine::ToPublic(element), shape, bytes.data(), bytes.size()};
}

std::vector<double> Array::values() const {
  switch (element) {
    case ElementType::kFloat32:
    case ElementType::kComplex64:
      return Widen<float>(bytes);
    case ElementType::kFloat16: {
      std::vector<double> values = Widen<uint16_t>(bytes);
      for (double& value : values)
        value = HalfToDouble(static_cast<int>(value));
      return values;
    }
    case ElementType::kFloat64:
      return Widen<double>(bytes);
    case ElementType::kInt8:
      return Widen<int8_t>(bytes);
    case ElementType::kInt16:
      return Widen<int16_t>(bytes);
    case ElementType::kUint16:
      return Widen<uint16_t>(bytes);
    case ElementType::kInt32:
      return Widen<int32_t>(bytes);
    case ElementType::kUint32:
      return Widen<uint32_t>(bytes);
    case ElementType::kInt64:
      return Widen<int64_t>(bytes);
    case ElementType::kUint64:
      return Widen<uint64_t>(bytes);
    default:
      return Widen<uint8_t>(bytes);
  }
}

Array RandomArray(ElementType element, std::vector<int64_t> shape,
                  std::mt19937& random) {
  const int64_t count = graph::ElementCount(shape);
  if (element == ElementType::kFloat32 || element == ElementType::kComplex64) {
    return RandomReals<float>(element, std::move(shape),
                              graph::ByteSize(element, count) / sizeof(float),
                              random);
  }
  if (element == ElementType::kFloat64) {
    return RandomReals<double>(element, std::move(shape), count, random);
  }
  std::vector<uint8_t> bytes(graph::ByteSize(element, count));
  for (size_t i = 0; i < bytes.size(); ++i) {
    // A half whose upper byte is masked so has a magnitude below 1.
    const bool half_top = element == ElementType::kFloat16 && i % 2 == 1;
    bytes[i] = random() & (element == ElementType::kBool ? 1
                           : half_top                    ? 0xbb
                                                         : 0xff);
  }
  return Array::Of(element, std::move(shape), bytes);
}

graph::ValueId AddInput(ops::GraphBuilder& builder, graph::Encoding encoding,
                        const std::vector<int64_t>& shape) {
  constexpr int64_t kTypicalExtent = 8;
  graph::Dims dims = graph::ToDims(shape);
  graph::Dims symbols;
  for (graph::Dim& dim : dims) {
    if (dim == kDynamic) {
      dim =
          symbols.emplace_back(builder.module().NewSymbol("d", kTypicalExtent));
    }
  }
  return ValueOrFail(
      builder.AddInput("in" + std::to_string(builder.graph().inputs.size()),
                       {std::move(encoding), dims}, symbols));
}

graph::ValueId AddConstant(
    ops::GraphBuilder& builder, const Array& array,
    std::shared_ptr<const graph::Quantization> quantization) {
  return ValueOrFail(builder.AddConstant(
      {{array.element, std::move(quantization)}, graph::ToDims(array.shape)},
      graph::Constant::From(array.bytes)));
}

Result<Model> BuildModel(const GraphRecipe& recipe,
                         const LoadOptions& options) {
  ops::ModuleBuilder module;
  ops::GraphBuilder builder(module);
  builder.set_scope("node");
  const absl::StatusOr<graph::ValueIds> outputs = recipe(builder);
  if (!outputs.ok()) return engine::ToPublic(outputs.status());

  graph::EntryPoint entry = {"main", std::move(builder).Finish(*outputs)};
  for (const graph::ValueId id : entry.graph.inputs) {
    const std::string& name = entry.graph.values[id].name;
    entry.inputs.push_back({name, name});
  }
  for (const graph::ValueId id : entry.graph.outputs) {
    entry.outputs.push_back({"out" + std::to_string(entry.outputs.size()),
                             entry.graph.values[id].name});
  }
  module.module().entry_points.push_back(std::move(entry));
  return engine::ToPublic(
      engine::CompiledModel::Compile(std::move(module.module()), options));
}

Result<std::vector<Array>> Run(Executor& executor,
                               const std::vector<Array>& inputs) {
  for (size_t i = 0; i < inputs.size(); ++i) {
    if (Status status = executor.SetInput(i, inputs[i].view()); !status.ok())
      return status;
  }
  if (Status status = executor.Run(); !status.ok()) return status;
  std::vector<Array> outputs(executor.entry_point().outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    outputs[i] = Array::CopyOf(*executor.Output(i));
  }
  return outputs;
}

Result<std::vector<Array>> RunReference(const GraphRecipe& recipe,
                                        const std::vector<Array>& inputs) {
  Result<Executor> executor = NewExecutor(recipe, Isa::kReference, 1);
  if (!executor.ok()) return executor.status();
  return Run(*executor, inputs);
}

void ExpectClose(const Array& actual, const Array& expected, double tolerance) {
  ASSERT_EQ(actual.element, expected.element);
  ASSERT_EQ(actual.shape, expected.shape);
  const std::vector<double> got = actual.values();
  const std::vector<double> wanted = expected.values();
  const bool whole = graph::RangeOf(expected.element).max > 0;
  double largest = 0;
  for (const double value : wanted) {
    if (std::isfinite(value)) largest = std::max(largest, std::abs(value));
  }
  const double allowed = whole ? tolerance : tolerance * largest;
  for (size_t i = 0; i < wanted.size(); ++i) {
    const bool close = got[i] == wanted[i] ||
                       std::abs(got[i] - wanted[i]) <= allowed ||
                       (std::isnan(got[i]) && std::isnan(wanted[i]));
    if (!close) {
      FAIL() << "element " << i << " of " << graph::ToString(expected.shape)
             << " is " << got[i] << ", but should be within " << allowed
             << " of " << wanted[i];
    }
  }
  // Doubles cannot tell all 64-bit integers apart.
  if (whole && tolerance == 0) {
    EXPECT_TRUE(actual.bytes == expected.bytes);
  }
}

void ExpectTunedMatchesReference(const GraphRecipe& recipe,
                                 const std::vector<std::vector<Array>>& runs,
                                 double tolerance) {
  std::vector<std::vector<Array>> expected;
  for (const Isa isa : AvailableIsas()) {
    SCOPED_TRACE(IsaName(isa));
    Result<Executor> single = NewExecutor(recipe, isa, 1);
    ASSERT_TRUE(single.ok()) << single.status().message();
    Result<Executor> threaded = NewExecutor(recipe, isa, 3);
    ASSERT_TRUE(threaded.ok()) << threaded.status().message();
    for (size_t run = 0; run < runs.size(); ++run) {
      SCOPED_TRACE("run " + std::to_string(run));
      const Result<std::vector<Array>> outputs = Run(*single, runs[run]);
      ASSERT_TRUE(outputs.ok()) << outputs.status().message();
      if (isa == Isa::kReference) {
        expected.push_back(*outputs);
        continue;
      }
      for (size_t i = 0; i < outputs->size(); ++i) {
        ExpectClose((*outputs)[i], expected[run][i], tolerance);
      }
      const Result<std::vector<Array>> shared = Run(*threaded, runs[run]);
      ASSERT_TRUE(shared.ok()) << shared.status().message();
      EXPECT_TRUE(*shared == *outputs) << "3 threads give other bytes than 1";
    }
  }
}

}  // namespace weebill::test
