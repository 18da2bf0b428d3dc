#include "ops/signal/spectrum.h"

#include <random>

#include "gtest/gtest.h"
#include "tests/support/graph_test.h"

namespace weebill::ops {
namespace {

TEST(SpectrumTest, TunedTransformMatchesReference) {
  std::mt19937 random(1);
  for (const auto& plane : {std::pair{1, 512}, {8, 2}, {16, 32}, {4, 1}}) {
    const int64_t height = plane.first;
    const int64_t width = plane.second;
    std::vector<std::vector<test::Array>> runs;
    for (const int64_t batch : {37, 0, 1}) {
      runs.push_back({test::RandomArray(ElementType::kFloat32,
                                        {batch, height, width}, random)});
    }
    test::ExpectTunedMatchesReference(
        [&](GraphBuilder& b) {
          const ValueId bins =
              *b.Add(RealFft{}, {test::AddInput(b, {}, {-1, height, width})});
          ValueIds parts;
          for (const auto function : schema::EnumValuesComplexFunction()) {
            ComplexPart part;
            part.attrs.function = function;
            parts.push_back(*b.Add(part, {bins}));
          }
          return parts;
        },
        runs, 1e-6);
  }
}

}  // namespace
}  // namespace weebill::ops
