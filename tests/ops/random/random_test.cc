#include "ops/random/random.h"

#include <vector>

#include "ops/control/variable.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

ValueIds UniformDraws(Net& net) {
  ops::GraphBuilder& builder = net.builder();
  const graph::TensorType type(graph::ElementType::kUint64, {});
  const int variable = builder.module().AddVariable("position", type);
  const ValueId position =
      builder.Add(ops::ReadVariable{variable, type}, {}).value();
  const ValueIds drawn =
      builder.AddMany(ops::Random{}, {position}, {.dims = {6}}).value();
  builder.AddMany(ops::AssignVariable{variable, type}, {drawn[1]}).value();
  return {drawn[0]};
}

TEST(RandomTest, StateHoldsThePosition) {
  Executor executor = NewExecutor(UniformDraws);
  const std::vector<double> first = RunFor(executor, {});
  const std::vector<std::byte> saved = *executor.SaveState();
  const std::vector<double> second = RunFor(executor, {});
  EXPECT_NE(second, first);
  ASSERT_THAT(executor.ResetState(), IsOk());
  EXPECT_EQ(RunFor(executor, {}), first);
  RunFor(executor, {});
  ASSERT_THAT(executor.LoadState(saved), IsOk());
  EXPECT_EQ(RunFor(executor, {}), second);
}

}  // namespace
}  // namespace weebill::test
