#include <string>
#include <utility>
#include <vector>

#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/movement/reshape.h"
#include "passes/rewrites.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using passes::Decline;
using passes::GraphView;
using passes::Patch;
using passes::Proposal;
using ::testing::ElementsAre;

bool IsUnary(const graph::Node* node, schema::UnaryFunction function) {
  const auto* unary = node != nullptr ? ops::As<ops::Unary>(*node) : nullptr;
  return unary != nullptr && unary->attrs.function == function;
}

// (-x)^2 becomes x * (x * 1), where the 1 is folded from -1.
Proposal SquareWithoutSign(const GraphView& graph, const graph::Node& node) {
  if (!IsUnary(&node, schema::UnaryFunction::kSquare) ||
      !IsUnary(graph.producer(node.inputs[0]),
               schema::UnaryFunction::kNegate)) {
    return Decline{"not the square of a negation"};
  }
  return Patch{.inputs = graph.producer(node.inputs[0])->inputs,
               .absorbed = node.inputs,
               .build = [](ops::GraphBuilder& builder,
                           const ValueIds& in) -> absl::StatusOr<ValueIds> {
                 const ops::Binary times = {
                     {.function = schema::BinaryFunction::kMultiply}};
                 const ValueId minus = Net(builder).Float(-1);
                 WEEBILL_ASSIGN_OR_RETURN(ValueId y,
                                          builder.Add(times, {minus, minus}));
                 WEEBILL_ASSIGN_OR_RETURN(y, builder.Add(times, {in[0], y}));
                 return passes::OneResult(builder.Add(times, {in[0], y}));
               }};
}

// Puts a reshape to 6 elements, and back, in the place of an absolute value.
Proposal ReshapeAbs(const GraphView& /*graph*/, const graph::Node& node) {
  if (!IsUnary(&node, schema::UnaryFunction::kAbs)) return Decline{"not abs"};
  return Patch{
      .inputs = node.inputs,
      .build = [](ops::GraphBuilder& builder, const ValueIds& in) {
        Net net(builder);
        return ValueIds{net.Reshape(net.Reshape(in[0], {6}), net.shape(in[0]))};
      }};
}

Proposal FlattenAbs(const GraphView& /*graph*/, const graph::Node& node) {
  if (!IsUnary(&node, schema::UnaryFunction::kAbs)) return Decline{"not abs"};
  return Patch{.inputs = node.inputs,
               .build = [](ops::GraphBuilder& builder, const ValueIds& in) {
                 return ValueIds{Net(builder).Reshape(in[0], {-1})};
               }};
}

class PatchTest : public ::testing::Test {
 protected:
  ValueId SquareOfNegation() {
    negated_ = net_.Unary(schema::UnaryFunction::kNegate, net_.Input({2, -1}));
    return net_.Unary(schema::UnaryFunction::kSquare, negated_);
  }

  std::vector<std::string> Rewritten(
      ValueIds outputs, std::initializer_list<passes::Rewrite> rewrites,
      const ops::BuildLimits& limits = {}) {
    graph_ = std::move(builder_).Finish(std::move(outputs));
    ops::ModuleBuilder budget(limits);
    passes::ApplyRewrites(graph_, budget, rewrites);
    EXPECT_EQ(Validate(graph_), absl::OkStatus());
    std::vector<std::string> names;
    names.reserve(graph_.nodes.size());
    for (const graph::Node& node : graph_.nodes) {
      names.emplace_back(node.op->name());
    }
    return names;
  }

  ops::ModuleBuilder module_;
  ops::GraphBuilder builder_{module_};
  Net net_{builder_};
  ValueId negated_ = graph::kNoValue;
  graph::Graph graph_;
};

TEST_F(PatchTest, AddsNodesAndFoldsConstants) {
  const ValueId y = SquareOfNegation();
  EXPECT_THAT(Rewritten({y}, {SquareWithoutSign}),
              ElementsAre("Binary", "Binary"));
  EXPECT_THAT(graph_.outputs, ElementsAre(y));
  EXPECT_EQ(graph_.values[graph_.nodes[0].inputs[1]].constant->as<float>()[0],
            1);
}

TEST_F(PatchTest, IsRefusedIfAnAbsorbedValueHasOtherUsers) {
  const ValueId y = SquareOfNegation();
  EXPECT_THAT(Rewritten({y, negated_}, {SquareWithoutSign}),
              ElementsAre("Unary", "Unary"));
}

TEST_F(PatchTest, IsRefusedPastALimit) {
  EXPECT_THAT(Rewritten({SquareOfNegation()}, {SquareWithoutSign},
                        {.max_folded_bytes = 0}),
              ElementsAre("Unary", "Unary"));
}

TEST_F(PatchTest, IsRefusedIfItChangesAType) {
  const ValueId y = net_.Unary(schema::UnaryFunction::kAbs, net_.Input({2, 3}));
  EXPECT_THAT(Rewritten({y}, {FlattenAbs}), ElementsAre("Unary"));
}

TEST_F(PatchTest, NewNodesAreRewrittenAndTheirChecksStay) {
  const ValueId x = net_.Input({2, -1});
  const ValueId y = net_.Unary(schema::UnaryFunction::kAbs, x);
  EXPECT_THAT(
      Rewritten({y}, {ReshapeAbs, passes::MergeReshapes, passes::DropIdentity}),
      ElementsAre());
  EXPECT_THAT(graph_.outputs, ElementsAre(x));
  EXPECT_FALSE(graph_.checks.empty());
}

}  // namespace
}  // namespace weebill::test
