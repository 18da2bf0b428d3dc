#include <random>

#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;

using enum graph::ElementType;

TEST(ReshapeTest, KeepsRowMajorOrderForEveryTypeAndRank) {
  std::mt19937 random(5);
  for (const graph::ElementType element :
       {kUint8, kInt8, kUint16, kInt16, kUint32, kInt32, kInt64, kBool,
        kFloat16, kFloat32}) {
    for (int rank = 0; rank <= graph::kMaxRank; ++rank) {
      std::vector<int64_t> from(rank);
      for (int64_t& extent : from)
        extent = static_cast<int64_t>(random() % 3) + 1;
      const std::vector<int64_t> to =
          rank == 0 ? std::vector<int64_t>{1, 1}
                    : std::vector<int64_t>(from.rbegin(), from.rend());
      const GraphRecipe recipe = AsGraphRecipe([&](Net& net) -> ValueIds {
        const ValueId there =
            net.Reshape(net.Input(from, element), graph::ToDims(to));
        return {there, net.Reshape(there, graph::ToDims(from))};
      });
      const Array input = RandomArray(element, from, random);
      const Result<std::vector<Array>> outputs = RunReference(recipe, {input});
      ASSERT_THAT(outputs, IsOk());
      EXPECT_TRUE((*outputs)[0] == (Array{element, to, input.bytes}));
      EXPECT_TRUE((*outputs)[1] == input);
      ExpectTunedMatchesReference(recipe, {{input}}, 0);
    }
  }
}

TEST(ReshapeTest, UnequalCountsAreAnError) {
  EXPECT_ANY_THROW(NewModel([](Net& net) -> ValueIds {
    return {net.Reshape(net.Input({2, 3}), {7})};
  }));
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    return {net.Reshape(net.Input({kDynamic}), {-1, 2})};
  });
  EXPECT_THAT(test::Run(executor, {Floats({1, 2, 3})}),
              FailsWith(StatusCode::kInvalidArgument, "element count"));
  EXPECT_THAT(RunFor(executor, {Floats({1, 2, 3, 4})}),
              ElementsAre(1, 2, 3, 4));
}

TEST(ReshapeTest, AShapeFromDataMayHaveItsGapAnywhere) {
  Executor executor = NewExecutor([](Net& net) -> ValueIds {
    const ValueId x = net.Input({kDynamic});
    return {
        net.Reshape(x, net.builder().DimsOf(net.Input({2}, kInt32)).value())};
  });
  const auto reshape = [&](int32_t rows, int32_t columns) {
    return test::Run(executor, {Noise({12}), Ints({2}, {rows, columns})});
  };
  EXPECT_THAT((*reshape(3, -1))[0].shape, ElementsAre(3, 4));
  EXPECT_THAT((*reshape(-1, 6))[0].shape, ElementsAre(2, 6));
  EXPECT_THAT((*reshape(12, 1))[0].shape, ElementsAre(12, 1));
  for (const auto& [rows, columns] :
       {std::pair(5, -1), {-1, -1}, {-2, 6}, {-3, -4}, {0, -1}}) {
    EXPECT_FALSE(reshape(rows, columns).ok()) << rows << " by " << columns;
  }
}

}  // namespace
}  // namespace weebill::test
