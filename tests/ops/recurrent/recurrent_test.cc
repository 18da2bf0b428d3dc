#include <array>
#include <random>
#include <vector>

#include "gmock/gmock.h"
#include "ops/recurrent/gru.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/rnn.h"
#include "tests/support/graph_test.h"

namespace weebill::ops {
namespace {

using enum graph::ElementType;

using test::Array;
using ::testing::HasSubstr;

const schema::CellActivation kCellTanh(schema::CellFunction::kTanh, 0, 0);
constexpr int64_t kCells = 21;
constexpr int64_t kHidden = 10;
constexpr int64_t kWidth = 4 * kCells;

// Steps and batch sizes: none of either, and enough rows for several tiles.
constexpr std::array<int64_t, 2> kSizes[] = {
    {3, 1}, {0, 2}, {2, 0}, {1, 5}, {4, 29}};

struct Operand {
  graph::ElementType element;
  int64_t width;
};

// Runs of a drive and its states, in each of `kSizes`.
std::vector<std::vector<Array>> Runs(bool time_major, Operand drive,
                                     const std::vector<Operand>& states) {
  std::mt19937 random(2);
  std::vector<std::vector<Array>> runs;
  for (const auto& [steps, batch] : kSizes) {
    std::vector<int64_t> shape = {batch, steps, drive.width};
    if (time_major) std::swap(shape[0], shape[1]);
    runs.push_back({test::RandomArray(drive.element, shape, random)});
    for (const auto& [element, width] : states) {
      runs.back().push_back(test::RandomArray(element, {batch, width}, random));
    }
  }
  return runs;
}

// The inputs of an LSTM with peepholes and a projection, and dynamic sizes.
ValueIds LstmInputs(GraphBuilder& builder, bool is_integer) {
  std::mt19937 random(1);
  const auto type = [&](graph::ElementType integer) {
    return is_integer ? integer : kFloat32;
  };
  const auto constant = [&](graph::ElementType integer,
                            std::vector<int64_t> shape) {
    return test::AddConstant(
        builder, test::RandomArray(type(integer), std::move(shape), random));
  };
  return {
      test::AddInput(builder, {type(kInt32)}, {-1, -1, kWidth}),
      constant(kInt8, {kWidth, kHidden}),
      test::AddInput(
          builder, is_integer ? graph::PerTensor(kInt8, 0.01F, -7) : Encoding(),
          {-1, kHidden}),
      test::AddInput(builder, {type(kInt16)}, {-1, kCells}),
      constant(kInt16, {kWidth - kCells}),
      kNoValue,
      kNoValue,
      constant(kInt8, {kHidden, kCells})};
}

TEST(LstmTest, TunedMatchesReferenceAtAnySize) {
  for (const bool time_major : {false, true}) {
    Lstm lstm;
    lstm.attrs.order = {time_major, /*reversed=*/!time_major};
    lstm.attrs.activation = lstm.attrs.cell_activation = kCellTanh;
    test::ExpectTunedMatchesReference(
        [&](GraphBuilder& builder) {
          return builder.AddMany(lstm, LstmInputs(builder, false));
        },
        Runs(time_major, {kFloat32, kWidth},
             {{kFloat32, kHidden}, {kFloat32, kCells}}),
        2e-5);
  }
}

ValueId AddRandom(GraphBuilder& builder, std::vector<int64_t> shape) {
  std::mt19937 random(shape[0]);
  return test::AddConstant(
      builder, test::RandomArray(kFloat32, std::move(shape), random));
}

TEST(LstmTest, PlainCellsMatchReferenceAtAnySize) {
  Lstm lstm;
  lstm.attrs.activation = lstm.attrs.cell_activation = kCellTanh;
  test::ExpectTunedMatchesReference(
      [&](GraphBuilder& builder) {
        return builder.AddMany(lstm,
                               {test::AddInput(builder, {}, {-1, -1, kWidth}),
                                AddRandom(builder, {kWidth, kCells}),
                                test::AddInput(builder, {}, {-1, kCells}),
                                test::AddInput(builder, {}, {-1, kCells})});
      },
      Runs(false, {kFloat32, kWidth}, {{kFloat32, kCells}, {kFloat32, kCells}}),
      2e-5);
}

TEST(GruTest, TunedMatchesReferenceAtAnySize) {
  for (const bool resets_first : {false, true}) {
    for (const int64_t units : {int64_t{4}, kCells}) {
      Gru gru;
      gru.attrs.order = {/*time_major=*/units == 4, /*reversed=*/resets_first};
      gru.attrs.activation = kCellTanh;
      const int64_t rows = (resets_first ? 2 : 3) * units;
      test::ExpectTunedMatchesReference(
          [&](GraphBuilder& builder) {
            return builder.AddMany(
                gru,
                {test::AddInput(builder, {}, {-1, -1, 3 * units}),
                 AddRandom(builder, {rows, units}),
                 test::AddInput(builder, {}, {-1, units}),
                 AddRandom(builder, {rows}),
                 resets_first ? AddRandom(builder, {units, units}) : kNoValue});
          },
          Runs(units == 4, {kFloat32, 3 * units}, {{kFloat32, units}}), 2e-5);
    }
  }
}

IntegerLstm SomeIntegerLstm() {
  IntegerLstm lstm;
  lstm.attrs.gates.assign(4, {4e-6F, 0.2F, 5e-6F, 0});
  lstm.attrs.cell_integer_bits = 2;
  lstm.attrs.hidden_scale = 1.2e-7F;
  lstm.attrs.hidden_zero_point = 11;
  lstm.attrs.projection_scale = 0.003F;
  return lstm;
}

TEST(IntegerLstmTest, EveryIsaGivesTheSameIntegers) {
  test::ExpectTunedMatchesReference(
      [](GraphBuilder& builder) {
        return builder.AddMany(SomeIntegerLstm(), LstmInputs(builder, true));
      },
      Runs(false, {kInt32, kWidth}, {{kInt8, kHidden}, {kInt16, kCells}}), 0);
}

TEST(IntegerLstmTest, RefusesUnusableScales) {
  const auto error = [](const IntegerLstm& lstm) {
    return test::BuildModel([&](GraphBuilder& builder) {
             return builder.AddMany(lstm, LstmInputs(builder, true));
           })
        .status()
        .message();
  };
  IntegerLstm lstm = SomeIntegerLstm();
  lstm.attrs.hidden_scale = INFINITY;
  EXPECT_THAT(error(lstm), HasSubstr("must be finite"));
  lstm.attrs.gates.pop_back();
  EXPECT_THAT(error(lstm), HasSubstr("scales for 3 gates"));
}

TEST(RnnTest, WalksBackwardsAndReturnsItsState) {
  Rnn rnn;
  rnn.attrs.order = {/*time_major=*/false, /*reversed=*/true};
  rnn.attrs.activation = {schema::CellFunction::kClamp, 0, 100};
  const auto floats = [](std::vector<int64_t> shape,
                         const std::vector<float>& values) {
    return Array::Of(kFloat32, std::move(shape), values);
  };
  const test::GraphRecipe recipe = [&](GraphBuilder& builder) {
    return builder.AddMany(rnn,
                           {test::AddInput(builder, {}, {1, -1, 1}),
                            test::AddConstant(builder, floats({1, 1}, {10})),
                            test::AddInput(builder, {}, {1, 1})});
  };
  const Result<std::vector<Array>> outputs = test::RunReference(
      recipe, {floats({1, 3, 1}, {3, 2, 1}), floats({1, 1}, {0.5})});
  ASSERT_TRUE(outputs.ok()) << outputs.status().message();
  EXPECT_EQ((*outputs)[0], floats({1, 3, 1}, {100, 62, 6}));
  EXPECT_EQ((*outputs)[1], floats({1, 1}, {100}));
}

// One step, since a later one could quantize the two paths' states differently.
TEST(RnnTest, DynamicRangeMatchesReference) {
  std::mt19937 random(3);
  const Array weights = test::RandomArray(kInt8, {kCells, kCells}, random);
  for (const bool asymmetric : {false, true}) {
    Rnn rnn;
    rnn.attrs.activation = kCellTanh;
    rnn.attrs.asymmetric = asymmetric;
    const test::GraphRecipe recipe = [&](GraphBuilder& builder) {
      return builder.AddMany(
          rnn,
          {test::AddInput(builder, {}, {-1, 1, kCells}),
           test::AddConstant(builder, weights,
                             graph::PerTensor(kInt8, 0.004F, 0).quantization),
           test::AddInput(builder, {}, {-1, kCells})});
    };
    test::ExpectTunedMatchesReference(
        recipe,
        {{test::RandomArray(kFloat32, {15, 1, kCells}, random),
          test::RandomArray(kFloat32, {15, kCells}, random)}},
        1e-5);
  }
}

}  // namespace
}  // namespace weebill::ops
