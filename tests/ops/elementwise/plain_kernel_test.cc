#include <cmath>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "tests/ops/elementwise/recipes.h"

namespace weebill::test {
namespace {

using graph::ElementType;

constexpr ElementType kPlainElements[] = {
    ElementType::kFloat32, ElementType::kInt32, ElementType::kInt64,
    ElementType::kBool};

// Every function of two inputs that has a plain loop, and a choice between
// them.
graph::ValueIds AddPlainNodes(ops::GraphBuilder& builder, ElementType element) {
  using enum schema::BinaryFunction;
  const graph::ValueId a = AddInput(builder, {element}, {-1, -1, -1});
  const graph::ValueId b = AddInput(builder, {element}, {-1, -1});
  const graph::ValueId c = AddInput(builder, {element}, {-1, -1});
  const auto cast = [&](graph::ValueId x, ElementType to) {
    return builder.Add(ops::Cast{}, {x}, {.result = graph::Encoding{to}})
        .value();
  };
  const bool is_bool = element == ElementType::kBool;
  const graph::ValueId condition =
      is_bool
          ? c
          : AddBinary(builder, kLess, c, AddBinary(builder, kSubtract, c, c));
  graph::ValueIds outputs = {
      builder.Add(ops::Select{}, {condition, a, b}).value()};
  for (const auto function :
       is_bool ? std::vector{kAnd, kOr, kEqual}
               : std::vector{kEqual, kNotEqual, kLess, kLessEqual, kAdd,
                             kSubtract, kMultiply}) {
    outputs.push_back(AddBinary(builder, function, outputs[0], b));
  }
  for (const ElementType to : kPlainElements) outputs.push_back(cast(a, to));
  return outputs;
}

TEST(PlainKernelTest, MatchesTheReferenceHoweverOperandsBroadcast) {
  for (const ElementType element : kPlainElements) {
    auto runs = RandomRuns(element, {{{2, 3, 700}, {3, 700}, {1, 700}},
                                     {{3, 50, 37}, {1, 1}, {50, 37}},
                                     {{2, 9, 1}, {1, 300}, {9, 1}},
                                     {{1, 1, 1}, {1, 1}, {1, 1}},
                                     {{0, 2, 2}, {2, 2}, {2, 1}}});
    if (element == ElementType::kFloat32) {
      runs[3][0] = Array::Of<float>(
          element, {1, 1, 8},
          {NAN, INFINITY, -INFINITY, 0x1p31F, -0x1p31F, 0x1p63F, -2.7F, -0.0F});
    }
    ExpectTunedMatchesReference(
        [&](ops::GraphBuilder& builder) {
          return AddPlainNodes(builder, element);
        },
        runs, 0);
  }
}

}  // namespace
}  // namespace weebill::test
