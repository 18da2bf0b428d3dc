#include <chrono>
#include <string>
#include <vector>

#include "ops/control/control_flow.h"
#include "tests/engine/allocations.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

Profile ProfileOf(Executor& executor,
                  const std::vector<std::vector<Array>>& runs,
                  size_t max_events = 0) {
  EXPECT_THAT(executor.StartProfiling(max_events), IsOk());
  for (const std::vector<Array>& inputs : runs) RunFor(executor, inputs);
  Profile profile = *executor.StopProfiling();
  std::chrono::nanoseconds sum = profile.between_nodes;
  for (const NodeProfile& row : profile.nodes) sum += row.time;
  EXPECT_EQ(sum, profile.time);
  EXPECT_EQ(profile.runs, runs.size());
  return profile;
}

ValueIds CountsUp(Net& net) {
  const auto goes_on = [](ops::GraphBuilder& inner,
                          const ValueIds& in) -> ValueIds {
    inner.set_scope("less");
    return {Net(inner).Binary(schema::BinaryFunction::kLess, in[0], in[1])};
  };
  const auto step = [](ops::GraphBuilder& inner,
                       const ValueIds& in) -> ValueIds {
    inner.set_scope("step");
    Net body(inner);
    return {body.Add(in[0], body.Float(1)), in[1]};
  };
  net.builder().set_scope("loop");
  const ValueIds start = {net.Float(0), net.Input({})};
  return {
      ops::AddWhile(net.builder(), start, {false, true}, goes_on, step)->at(0)};
}

TEST(ProfileTest, ANodeHasTheNamesOfAllThatWereFusedIntoIt) {
  const Model model = NewModel([](Net& net) -> ValueIds {
    const auto named = [&](const char* name) -> Net& {
      net.builder().set_scope(name);
      return net;
    };
    const ValueId skip = named("skip").Relu(net.Input({1, 4, 4, 8}));
    const ValueId padded = named("pad").Pad(skip, 1, 1, 1);
    const ValueId other = named("other").Pad(skip, 1, 2, 0);
    const ValueId conv = named("conv").Conv(padded, 8, 1);
    const ValueId sum = named("add").Add(conv, other);
    return {named("relu").Relu(sum)};
  });
  const std::vector<NodeInfo> nodes = *model.Nodes();
  ASSERT_EQ(nodes.size(), 3);
  EXPECT_THAT(nodes[0].source_names, ElementsAre("skip"));
  EXPECT_THAT(nodes[1].source_names, ElementsAre("other"));
  EXPECT_THAT(nodes[2].source_names, ElementsAre("pad", "conv", "add", "relu"));
}

TEST(ProfileTest, MultiplyAddsFollowEachRunsShape) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    return {net.Dense(net.Input({kDynamic, 5}), 3)};
  });
  const Profile profile =
      ProfileOf(executor, {{Noise({2, 5})}, {Noise({7, 5})}});
  const NodeProfile& row = profile.nodes[0];
  EXPECT_EQ(row.calls, 2);
  EXPECT_EQ(row.multiply_adds, (2 + 7) * 5 * 3);
  EXPECT_EQ(row.node.outputs[0].shape[0].size, 7);
  const double seconds = std::chrono::duration<double>(row.time).count();
  EXPECT_DOUBLE_EQ(profile.ShareOfPeak(row, {.float32 = 1e9, .int8 = 1}),
                   row.multiply_adds / seconds / 1e9);
}

TEST(ProfileTest, AChainListsItsMembers) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const ValueId wide = net.Conv(net.Input({1, 64, 64, 8}), 16, 1);
    return {net.Conv(wide, 16, 3, /*stride=*/2, /*groups=*/16)};
  });
  const NodeProfile row =
      ProfileOf(executor, {{Noise({1, 64, 64, 8})}}).nodes[0];
  ASSERT_EQ(row.members.size(), 2);
  EXPECT_EQ(row.members[0].multiply_adds, 64 * 64 * 8 * 16);
  EXPECT_EQ(row.members[1].output, Shape({1, 32, 32, 16}));
  EXPECT_EQ(row.multiply_adds, 64 * 64 * 8 * 16 + 32 * 32 * 16 * 9);
}

TEST(ProfileTest, NodesInALoopAreCountedAndNestInTheTrace) {
  Executor executor = NewExecutor(CountsUp);
  const Profile profile = ProfileOf(executor, {{Floats({}, {3})}}, 4);
  EXPECT_EQ(profile.nodes[0].calls, 1);
  EXPECT_EQ(profile.nodes[1].calls, 4);
  EXPECT_EQ(profile.nodes[2].calls, 3);
  EXPECT_THAT(profile.nodes[2].node.source_names, ElementsAre("step"));

  ASSERT_EQ(profile.events.size(), 4);
  EXPECT_GT(profile.dropped_events, 0);
  EXPECT_EQ(profile.events[0].node, ProfileEvent::kRun);
  for (const int i : {1, 2}) {
    const ProfileEvent& outer = profile.events[i - 1];
    const ProfileEvent& inner = profile.events[i];
    EXPECT_EQ(inner.node, i - 1);
    EXPECT_GE(inner.start, outer.start);
    EXPECT_LE(inner.start + inner.duration, outer.start + outer.duration);
  }
}

TEST(ProfileTest, AReferenceLoopSaysWhy) {
  const NetRecipe recipe = [](Net& net) -> ValueIds {
    const ValueId x = net.Input({4}, graph::ElementType::kInt64);
    return {net.Unary(schema::UnaryFunction::kNegate, x),
            net.Relu(net.Input({4}))};
  };
  const std::vector<NodeInfo> nodes = *NewModel(recipe).Nodes();
  EXPECT_THAT(nodes[0].why_reference, HasSubstr("Negate from (int64)"));
  EXPECT_EQ(nodes[1].why_reference, "");
  EXPECT_THAT(
      NewModel(recipe, {.isa = Isa::kReference}).Nodes()->at(1).why_reference,
      HasSubstr("asked for"));
}

TEST(ProfileTest, ProfiledRunsAllocateNothingAndMisuseIsRefused) {
  Executor executor = NewExecutor(CountsUp);
  EXPECT_THAT(executor.StopProfiling(),
              FailsWith(StatusCode::kInvalidArgument, "not being profiled"));
  EXPECT_THAT(executor.StartProfiling(SIZE_MAX),
              FailsWith(StatusCode::kResourceExhausted, "memory limit"));
  const std::vector<Array> inputs = {Floats({}, {3})};
  RunFor(executor, inputs);
  ASSERT_THAT(executor.StartProfiling(100), IsOk());
  EXPECT_EQ(CountAllocations([&] { executor.Run(); }), 0);
  std::vector<TensorList> outputs;
  EXPECT_THAT(executor.Run({}, outputs),
              FailsWith(StatusCode::kInvalidArgument, "while it is profiling"));
  EXPECT_EQ(executor.StopProfiling()->runs, 1);
}

}  // namespace
}  // namespace weebill::test
