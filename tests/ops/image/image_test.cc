#include "gtest/gtest.h"
#include "ops/image/pool.h"
#include "ops/image/resize.h"
#include "tests/ops/elementwise/recipes.h"

namespace weebill::test {
namespace {

using graph::ValueId;
using graph::ValueIds;
using schema::Padding;
using schema::PoolFunction;
using schema::Window;

// A clamp and another function, for the epilogue.
ValueId AddActivations(ops::GraphBuilder& builder, ValueId x) {
  x = AddUnary(
      builder,
      {.function = schema::UnaryFunction::kClamp, .alpha = -0.5F, .beta = 2},
      x);
  return AddUnary(builder, {.function = schema::UnaryFunction::kNegate}, x);
}

// Each function with the same windows.
GraphRecipe Pools(graph::ElementType element, const Sizes& shape,
                  const schema::PoolT& windows) {
  return [=](ops::GraphBuilder& builder) {
    const ValueId input =
        AddInput(builder, FloatOrInt8(element, 0.02F, -4), shape);
    ValueIds outputs;
    for (const PoolFunction function : schema::EnumValuesPoolFunction()) {
      ops::Pool pool = {windows};
      pool.attrs.function = function;
      outputs.push_back(
          AddActivations(builder, builder.Add(pool, {input}).value()));
    }
    return outputs;
  };
}

TEST(PoolTest, MatchesOnRandomWindows) {
  std::mt19937 random(3);
  const auto up_to = [&](int most) {
    return static_cast<int>(random() % most) + 1;
  };
  // Pads may be so wide that a window misses the image.
  const auto window = [&] {
    return Window{up_to(3), up_to(2), static_cast<Padding>(up_to(3) - 1),
                  up_to(4) - 1, up_to(4) - 1};
  };
  for (int trial = 0; trial < 16; ++trial) {
    const graph::ElementType element = kTunedElements[trial % 2];
    const schema::PoolT windows = {.height = window(),
                                   .width = window(),
                                   .filter_height = up_to(4),
                                   .filter_width = up_to(4)};
    ExpectSameAsReference(Pools(element, {-1, -1, -1, -1}, windows), element,
                          {{{2, up_to(12), up_to(20), up_to(70)}},
                           {{1, 1, 1, 1}},
                           {{1, 5, 9, 1}},
                           {{1, 0, 4, 3}}});
  }
}

TEST(PoolTest, MatchesOnOneWindowOverTheWholeImage) {
  const Window valid = {1, 1, Padding::kExplicit, 0, 0};
  for (const graph::ElementType element : kTunedElements) {
    const schema::PoolT windows = {.height = valid,
                                   .width = valid,
                                   .filter_height = 19,
                                   .filter_width = 17};
    ExpectSameAsReference(Pools(element, {-1, 19, 17, 24}, windows), element,
                          {{{3, 19, 17, 24}}});
  }
}

TEST(ResizeTest, MatchesWithAResidual) {
  using enum schema::ResizeMethod;
  const schema::ResizeT cases[] = {
      {.method = kNearest},
      {.method = kNearest, .align_corners = true, .half_pixel_centers = true},
      {.method = kBilinear, .align_corners = true},
      {.method = kBilinear, .half_pixel_centers = true},
      {.method = kBilinear,
       .half_pixel_centers = true,
       .fixed_point_step = true},
  };
  for (const graph::ElementType element : kTunedElements) {
    for (const schema::ResizeT& attrs : cases) {
      const GraphRecipe recipe = [&](ops::GraphBuilder& builder) {
        const ValueId input = AddInput(builder, FloatOrInt8(element, 0.02F, -4),
                                       {-1, -1, -1, -1});
        const ValueId sizes =
            AddInput(builder, FloatOrInt8(element, 0.02F, 1), {-1, -1});
        const ops::NodeArgs args = {.dims = builder.shape(sizes)};
        const ValueId resized =
            builder.Add(ops::Resize{attrs}, {input}, args).value();
        const ValueId residual =
            builder.Add(ops::Resize{}, {input}, args).value();
        return ValueIds{AddActivations(
            builder, AddBinary(builder, schema::BinaryFunction::kAdd, resized,
                               residual))};
      };
      ExpectSameAsReference(recipe, element,
                            {{{1, 5, 6, 21}, {41, 37}},
                             {{3, 17, 19, 1}, {5, 40}},
                             {{2, 1, 1, 8}, {3, 4}},
                             {{1, 6, 5, 3}, {1, 1}},
                             {{1, 0, 2, 3}, {0, 4}}});
    }
  }
}

}  // namespace
}  // namespace weebill::test
