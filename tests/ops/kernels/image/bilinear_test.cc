#include "ops/kernels/image/bilinear.h"

#include <vector>

#include "ops/reference/image/resize.h"
#include "tests/ops/kernels/elementwise/row_test.h"

namespace weebill::ops {
namespace {

using test::GuardedArray;

class BilinearKernelTest : public test::RowTest<BilinearKernels> {
 protected:
  // Makes one row from the middle of two.
  template <typename T>
  void Check(const BilinearMicrokernels& microkernels,
             const Encoding& encoding) {
    const schema::ResizeT attrs = {.method = schema::ResizeMethod::kBilinear,
                                   .half_pixel_centers = true};
    for (const int64_t channels : test::kAwkwardCounts) {
      const test::Guard guard = test::kGuards[Between(0, 1)];
      const int64_t from[] = {1, 2, Between(1, 5), channels};
      const int64_t to[] = {1, 1, Between(5, 9), channels};
      const reference::ResizeAxis width(attrs, from[2], to[2]);
      std::vector<BilinearTap> taps;
      for (int64_t x = 0; x < to[2]; ++x) {
        const auto [low, high, weight] = width.SourceOf(x);
        taps.push_back({low * channels, high * channels, weight});
      }
      const GuardedArray<T> input(2 * from[2] * channels, guard);
      const GuardedArray<T> actual(to[2] * channels, guard);
      const GuardedArray<float> top(actual.size() + kStretchedRowSlack, guard);
      const GuardedArray<float> bottom(top.size(), guard);
      Randomize(input);
      microkernels.stretch(input.data(), taps.data(), to[2], channels,
                           top.data());
      microkernels.stretch(&input[input.size() / 2], taps.data(), to[2],
                           channels, bottom.data());
      microkernels.blend(top.data(), bottom.data(), 0.5F, actual.size(),
                         actual.data());

      std::vector<T> expected(actual.size());
      reference::Resize(attrs, {input.data(), from, &encoding},
                        {expected.data(), to, &encoding});
      ASSERT_TRUE(test::AllClose<T>(actual.span(), expected));
    }
  }
};

TEST_P(BilinearKernelTest, GivesTheReferenceBits) {
  Check<float>(GetParam().float32, float32);
  Check<int8_t>(GetParam().int8, RandomInt8());
}

WEEBILL_TEST_EACH_ROW(BilinearKernelTest, BilinearKernelTable());

}  // namespace
}  // namespace weebill::ops
