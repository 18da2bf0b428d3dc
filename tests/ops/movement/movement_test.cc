#include <random>

#include "gmock/gmock.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"
#include "tests/support/graph_test.h"

namespace weebill::ops {
namespace {

using enum ElementType;
using test::AddInput;
using test::Array;
using testing::ElementsAre;
using testing::HasSubstr;
using Sizes = std::vector<int64_t>;
using Runs = std::vector<std::vector<Array>>;

constexpr ElementType kOneOfEachSize[] = {kInt8, kInt16, kFloat32, kInt64};

// Runs of random inputs, from the shapes of each run's inputs.
Runs RandomRuns(ElementType element,
                const std::vector<std::vector<Sizes>>& shapes) {
  std::mt19937 random(1);
  Runs runs;
  for (const std::vector<Sizes>& run : shapes) {
    runs.emplace_back();
    for (const Sizes& shape : run) {
      runs.back().push_back(test::RandomArray(element, shape, random));
    }
  }
  return runs;
}

Pad PadOf(schema::PadMode mode) {
  Pad pad;
  pad.attrs.mode = mode;
  return pad;
}

Gather GatherOf(int axis, int batch_dims = 0, bool negative_indices = false) {
  Gather gather;
  gather.attrs.axis = axis;
  gather.attrs.batch_dims = batch_dims;
  gather.attrs.negative_indices = negative_indices;
  return gather;
}

TEST(MovementTest, TransposesSlicesAndBroadcastsDynamicShapes) {
  for (const ElementType element : kOneOfEachSize) {
    test::ExpectTunedMatchesReference(
        [&](GraphBuilder& b) {
          const ValueId x = AddInput(b, {element}, {-1, -1, -1});
          const Shape s = b.shape(x);
          return ValueIds{*AddTranspose(b, x, {1, 2, 0}),
                          *AddTranspose(b, x, {2, 0, 1}),
                          *AddTranspose(b, x, {1, 0, 2}),
                          *AddSlice(b, x, 0, ResolveSlice(s[0], 1, {}, 1)),
                          *AddSlice(b, x, 2, ResolveSlice(s[2], {}, -1, 1)),
                          *AddSlice(b, x,
                                    {ResolveSlice(s[0], {}, {}, -1),
                                     ResolveSlice(s[1], -2, 0, -3),
                                     ResolveSlice(s[2], 1, 60, 2)}),
                          *AddBroadcast(b, x, {2, s[0], s[1], s[2]})};
        },
        RandomRuns(element, {{{3, 97, 101}},
                             {{1, 1, 1}},
                             {{2, 0, 3}},
                             {{0, 4, 1}},
                             {{17, 1, 5}}}),
        0);
  }
}

TEST(MovementTest, BroadcastsAnExtentThatTurnsOutOne) {
  test::ExpectTunedMatchesReference(
      [](GraphBuilder& b) {
        const ValueId x = AddInput(b, {kInt16}, {-1, -1});
        return ValueIds{*AddBroadcast(b, x, {5, 40})};
      },
      RandomRuns(kInt16, {{{5, 1}}, {{1, 40}}, {{1, 1}}, {{5, 40}}}), 0);
}

TEST(MovementTest, ConcatenatesShortRowsLongRowsAndEmptyParts) {
  for (const ElementType element : kOneOfEachSize) {
    test::ExpectTunedMatchesReference(
        [&](GraphBuilder& b) {
          const ValueId x = AddInput(b, {element}, {-1, -1});
          const ValueId y = AddInput(b, {element}, {-1, -1});
          return ValueIds{*AddConcat(b, {x, y, x}, -1)};
        },
        RandomRuns(element, {{{3000, 3}, {3000, 1}},
                             {{2, 9001}, {2, 17003}},
                             {{4, 0}, {4, 2}},
                             {{1, 1}, {1, 0}},
                             {{0, 2}, {0, 5}}}),
        0);
  }
}

TEST(MovementTest, ViewsAndPartsInPlaceKeepTheirValues) {
  test::ExpectTunedMatchesReference(
      [](GraphBuilder& b) {
        const ValueId x = AddInput(b, {kFloat32}, {1, -1, 6});
        const Dim rows = b.shape(x)[1];
        const ValueId flipped = *AddSlice(b, x, 2, {5, 6, -1});
        const ValueId tail =
            *AddSlice(b, flipped, 1, ResolveSlice(rows, 1, {}, 1));
        const ValueId halved =
            *AddSlice(b, x, 1, ResolveSlice(rows, {}, {}, 2));
        const ValueId joined =
            *AddConcat(b, {halved, tail, x, flipped, halved}, 1);
        const ValueId moved = *AddTranspose(b, joined, {1, 0, 2});
        return ValueIds{*AddTranspose(b, moved, {2, 1, 0}), tail};
      },
      RandomRuns(kFloat32,
                 {{{1, 0, 6}}, {{1, 1, 6}}, {{1, 900, 6}}, {{1, 2, 6}}}),
      0);
}

TEST(MovementTest, PadsEveryCombinationOfAxes) {
  for (const auto mode : schema::EnumValuesPadMode()) {
    const bool constant = mode == schema::PadMode::kConstant;
    for (const ElementType element : {kInt8, kFloat32}) {
      std::vector<std::vector<Sizes>> shapes = {
          {{3, 3, 3}, {}}, {{4, 37, 70}, {}}, {{40, 53, 3}, {}}};
      if (constant)
        shapes.insert(shapes.end(), {{{1, 0, 2}, {}}, {{2, 1, 0}, {}}});
      test::ExpectTunedMatchesReference(
          [&](GraphBuilder& b) {
            ValueIds inputs = {AddInput(b, {element}, {-1, -1, -1}),
                               AddInput(b, {element}, {})};
            if (!constant) inputs.pop_back();
            ValueIds outputs;
            for (int axes = 0; axes < 8; ++axes) {
              const int x = axes & 1;
              const int y = axes >> 1 & 1;
              const int z = axes >> 2;
              outputs.push_back(*b.Add(PadOf(mode), inputs,
                                       {{x, 2 * y, z * x, 2 * x, y, 2 * z}}));
            }
            return outputs;
          },
          RandomRuns(element, shapes), 0);
    }
  }
}

TEST(MovementTest, GathersAlongEachAxisAndInBatches) {
  for (const ElementType element : kOneOfEachSize) {
    Runs runs = RandomRuns(element, {{{2, 40, 300}}, {{2, 3, 3}}, {{2, 3, 5}}});
    runs[0].push_back(Array::Of<int32_t>(kInt32, {2, 2}, {1, -1, 0, -2}));
    runs[1].push_back(Array::Of<int32_t>(kInt32, {2, 0}, {}));
    runs[2].push_back(Array::Of<int32_t>(kInt32, {2, 1}, {1, 0}));
    test::ExpectTunedMatchesReference(
        [&](GraphBuilder& b) {
          const ValueIds inputs = {AddInput(b, {element}, {2, -1, -1}),
                                   AddInput(b, {kInt32}, {2, -1})};
          return ValueIds{*b.Add(GatherOf(0, 0, true), inputs),
                          *b.Add(GatherOf(1, 0, true), inputs),
                          *b.Add(GatherOf(1, 1, true), inputs),
                          *b.Add(GatherOf(-1, -1, true), inputs)};
        },
        runs, 0);
  }
}

// Checks that need no run.
class MovementGraphTest : public testing::Test {
 protected:
  ValueId Input(const Sizes& shape) { return AddInput(b_, {kFloat32}, shape); }

  // A 2 by 3 constant with a scale for each column.
  ValueId PerColumn(ElementType element, std::vector<int8_t> bytes) {
    const auto scales = std::make_shared<graph::Quantization>(
        graph::Quantization{{1, 2, 3}, {0, 0, 0}, 1});
    return *b_.AddConstant({{element, scales}, {2, 3}},
                           Constant::From(std::move(bytes)));
  }

  std::vector<int8_t> BytesOf(ValueId id) {
    const auto bytes = b_.constant(id)->as<int8_t>();
    return {bytes.begin(), bytes.end()};
  }

  static std::string ErrorOf(const absl::StatusOr<ValueId>& result) {
    return std::string(result.status().message());
  }

  ModuleBuilder module_;
  GraphBuilder b_{module_};
};

TEST_F(MovementGraphTest, ScalesMoveWithTheirAxis) {
  const ValueId x = PerColumn(kInt8, {1, 2, 3, 4, 5, 6});
  const ValueId turned = *AddTranspose(b_, x, {1, 0});
  EXPECT_THAT(BytesOf(turned), ElementsAre(1, 4, 2, 5, 3, 6));
  EXPECT_EQ(b_.type(turned).quantization->axis, 0);
  const ValueId part = *AddSlice(b_, x, 1, {2, 2, -2});
  const ValueId joined = *AddConcat(b_, {part, x}, 1);
  EXPECT_THAT(BytesOf(joined), ElementsAre(3, 1, 1, 2, 3, 6, 4, 4, 5, 6));
  EXPECT_THAT(b_.type(joined).quantization->scales, ElementsAre(3, 1, 1, 2, 3));
}

TEST_F(MovementGraphTest, TransposesInt4Constants) {
  const ValueId x = PerColumn(kInt4, {0x21, 0x43, 0x65});
  EXPECT_THAT(BytesOf(*AddTranspose(b_, x, {1, 0})),
              ElementsAre(0x41, 0x52, 0x63));
}

TEST_F(MovementGraphTest, ShapeChainsFoldOnDims) {
  const Shape s = b_.shape(Input({-1, -1, 3}));
  const ValueId shape = *b_.AddDims(kInt32, {3}, s);
  const ValueId picked =
      *b_.Add(GatherOf(0), {shape, *b_.AddDims(kInt64, {1}, {1})});
  const ValueId joined =
      *AddConcat(b_, {picked, *AddSlice(b_, shape, 0, {2, 2, -2})}, 0);
  EXPECT_THAT(*b_.DimsOf(joined), ElementsAre(s[1], 3, s[0]));
}

TEST_F(MovementGraphTest, ResolvesBoundsAsPythonDoes) {
  const Dim extent = module_.NewSymbol("n", 1);
  const Dim begin = module_.NewSymbol("begin", 1, true);
  const Dim end = module_.NewSymbol("end", 1, true);
  for (const int64_t step : {1, 2, -1, -3}) {
    const AxisSlice dynamic = ResolveSlice(extent, begin, end, step);
    for (int i = 0; i < 4 * 11 * 11; ++i) {
      const Sizes v = {i % 4, i / 4 % 11 - 5, i / 44 - 5};
      const int64_t low = step > 0 ? 0 : -1;
      const auto place = [&](int64_t bound) {
        return std::clamp(bound < 0 ? bound + v[0] : bound, low, v[0] + low);
      };
      int64_t size = 0;
      while ((place(v[1]) + size * step - place(v[2])) * step < 0) ++size;
      for (const AxisSlice& slice :
           {dynamic, ResolveSlice(extent, v[1], v[2], step),
            ResolveSlice(v[0], v[1], v[2], step)}) {
        ASSERT_EQ(slice.size.Evaluate(v), size) << i << " by " << step;
        ASSERT_EQ(slice.start.Evaluate(v), place(v[1])) << i << " by " << step;
      }
    }
  }
}

TEST_F(MovementGraphTest, WholeAxesKeepTheirSymbols) {
  const Dim n = module_.NewSymbol("n", 1);
  EXPECT_EQ(ResolveSlice(n, {}, {}, 1).size, n);
  EXPECT_EQ(ResolveSlice(n, {}, {}, -1).size, n);
  EXPECT_EQ(ResolveSlice(n, 0, n, 1).size, n);
  EXPECT_EQ(ResolveSlice(n, 0, INT64_MAX, 1).size, n);
  EXPECT_EQ(ResolveSlice(n, -1, INT64_MIN, -1).size, n);
}

TEST_F(MovementGraphTest, RefusesBadArguments) {
  const ValueId x = Input({2, 3});
  const ValueId indices = AddInput(b_, {kInt32}, {3});
  EXPECT_THAT(ErrorOf(AddTranspose(b_, x, {1, 1})), HasSubstr("[1, 1]"));
  EXPECT_THAT(ErrorOf(AddSlice(b_, x, 1, {1, 3})), HasSubstr("at least 4"));
  EXPECT_THAT(ErrorOf(AddSlice(b_, x, 1, {1, 3, -1})), HasSubstr("is -1"));
  EXPECT_THAT(ErrorOf(AddSlice(b_, x, 1, {0, 2, 0})), HasSubstr("step"));
  EXPECT_FALSE(AddSlice(b_, x, 1, {0, 3, INT64_MAX}).ok());
  EXPECT_THAT(ErrorOf(AddConcat(b_, {x, Input({3, 3})}, 1)),
              HasSubstr("must be 2"));
  EXPECT_THAT(ErrorOf(AddConcat(b_, {x, x}, 2)), HasSubstr("axis is 2"));
  EXPECT_THAT(ErrorOf(AddConcat(b_, {}, 0)), HasSubstr("missing"));
  EXPECT_THAT(ErrorOf(b_.Add(Pad{}, {x}, {{0, -1, 0, 0}})), HasSubstr("is -1"));
  EXPECT_THAT(
      ErrorOf(b_.Add(PadOf(schema::PadMode::kReflect), {x}, {{2, 0, 0, 0}})),
      HasSubstr("at least 3"));
  EXPECT_THAT(ErrorOf(b_.Add(GatherOf(0, 1), {x, indices})),
              HasSubstr("batch_dims"));
  EXPECT_THAT(ErrorOf(AddBroadcast(b_, x, {2, 1})), HasSubstr("must be 3"));
  EXPECT_THAT(ErrorOf(b_.Add(Pad{}, {PerColumn(kInt8, {1, 2, 3, 4, 5, 6})},
                             {{0, 1, 0, 0}})),
              HasSubstr("3 scales"));
}

}  // namespace
}  // namespace weebill::ops
