#include <vector>

#include "tests/support/net.h"

namespace weebill::test {
namespace {

using ::testing::ElementsAre;

TEST(TensorListTest, ResizeAndReshapeKeepListAndSamplesInStep) {
  TensorList list;
  ASSERT_THAT(list.Assign({Floats({1, 2}, {1, 2}).view(),
                           Floats({2, 2}, {3, 4, 5, 6}).view()}),
              IsOk());
  const void* second = list[1].data();
  ASSERT_THAT(list.Reshape({{2}, {4}}), IsOk());
  EXPECT_THAT(list.shapes(), ElementsAre(Shape{2}, Shape{4}));
  EXPECT_EQ(list[1].shape(), Shape{4});
  EXPECT_EQ(list[1].data(), second);
  EXPECT_THAT(list[1].elements<float>(), ElementsAre(3, 4, 5, 6));

  using enum StatusCode;
  EXPECT_THAT(list.Reshape({{3}, {3}}),
              FailsWith(kInvalidArgument, "sample 0"));
  EXPECT_THAT(list.Reshape({{6}}), FailsWith(kInvalidArgument, "2 samples"));
  EXPECT_THAT(list.Reshape({{2}, {2, 2}}), FailsWith(kInvalidArgument, "rank"));
  EXPECT_THAT(list.Resize(ElementType::kInt8, {{-1}}),
              FailsWith(kInvalidArgument, "negative"));
  EXPECT_THAT(list.Assign({list[0]}),
              FailsWith(kInvalidArgument, "lies in the list"));
  EXPECT_THAT(list.shapes(), ElementsAre(Shape{2}, Shape{4}));

  ASSERT_THAT(list.Resize(ElementType::kInt8, {{1}, {0}, {5}}), IsOk());
  EXPECT_EQ(list[2].shape(), Shape{5});
  EXPECT_EQ(list[2].type(), ElementType::kInt8);
}

TEST(TensorListTest, FollowsItsPolicy) {
  BufferPolicy policy;
  ASSERT_THAT(policy.set_growth_factor(2), IsOk());
  ASSERT_THAT(policy.set_shrink_after(2), IsOk());
  TensorList list(policy);
  std::vector<size_t> capacities;
  for (const int64_t bytes : {100, 101, 10, 20}) {
    ASSERT_THAT(list.Resize(ElementType::kUint8, {{bytes}}), IsOk());
    capacities.push_back(list.capacity_bytes());
  }
  EXPECT_THAT(capacities, ElementsAre(100, 200, 200, 20));
}

ValueIds TwoOutputs(Net& net) {
  const ValueId y =
      net.Relu(net.Conv(net.Input({1, kDynamic, kDynamic, 3}), 8, 3, 2));
  return {y, net.Reshape(net.Dense(y, 2), {-1, 2})};
}

TEST(TensorListTest, RunsAsEachSampleWouldAlone) {
  std::vector<Array> samples;
  std::vector<TensorView> views;
  samples.reserve(40);
  views.reserve(40);
  for (int i = 0; i < 40; ++i)
    views.push_back(
        samples.emplace_back(Noise({1, i * 7 % 31, i + 1, 3})).view());
  TensorList inputs;
  ASSERT_THAT(inputs.Assign(views), IsOk());
  for (const int threads : {1, 2, 5}) {
    Executor executor = NewExecutor(TwoOutputs, {.threads = threads});
    std::vector<TensorList> outputs;
    ASSERT_THAT(executor.Run({&inputs}, outputs), IsOk());
    ASSERT_EQ(outputs.size(), 2);
    for (size_t i = 0; i < samples.size(); ++i) {
      const std::vector<Array> alone = *test::Run(executor, {samples[i]});
      EXPECT_TRUE(Array::CopyOf(outputs[0][i]) == alone[0]);
      EXPECT_TRUE(Array::CopyOf(outputs[1][i]) == alone[1]);
    }
  }
}

TEST(TensorListTest, ResultsCountAgainstTheMemoryLimit) {
  Executor executor =
      *NewModel(TwoOutputs, {.limits = {.max_memory_bytes = 1 << 18}})
           .NewExecutor();
  TensorList inputs;
  std::vector<TensorList> outputs;
  ASSERT_THAT(inputs.Resize(ElementType::kFloat32,
                            std::vector<Shape>(200, {1, 16, 16, 3})),
              IsOk());
  EXPECT_THAT(executor.Run({&inputs}, outputs),
              FailsWith(StatusCode::kResourceExhausted, "limit"));
  ASSERT_THAT(inputs.Resize(ElementType::kFloat32, {{1, 16, 16, 3}}), IsOk());
  EXPECT_THAT(executor.Run({&inputs}, outputs), IsOk());
}

TEST(TensorListTest, ABadSampleIsNamed) {
  Executor executor = NewExecutor(TwoOutputs, {.threads = 2});
  TensorList inputs;
  std::vector<TensorList> outputs;
  ASSERT_THAT(
      inputs.Assign({Noise({1, 2, 2, 3}).view(), Noise({1, 2, 2, 4}).view()}),
      IsOk());
  EXPECT_THAT(executor.Run({&inputs}, outputs),
              FailsWith(StatusCode::kInvalidArgument, "sample 1"));
  EXPECT_THAT(executor.Run({&inputs, &inputs}, outputs),
              FailsWith(StatusCode::kInvalidArgument, "2 lists"));
  ASSERT_THAT(inputs.Assign({}), IsOk());
  ASSERT_THAT(executor.Run({&inputs}, outputs), IsOk());
  EXPECT_EQ(outputs[1].size(), 0);
}

}  // namespace
}  // namespace weebill::test
