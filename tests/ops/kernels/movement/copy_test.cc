#include <algorithm>
#include <cstring>
#include <numeric>
#include <random>
#include <vector>

#include "gtest/gtest.h"
#include "ops/kernels/movement/strided_copy.h"
#include "ops/reference/movement/movement.h"
#include "tests/support/guarded_array.h"
#include "tests/support/isa_test.h"

namespace weebill::ops {
namespace {

using Bytes = test::GuardedArray<std::byte>;
using test::Guard;

constexpr Guard kGuards[] = {Guard::kEnd, Guard::kStart};

void Scramble(const Bytes& bytes) {
  uint32_t state = 1;
  for (std::byte& byte : bytes) {
    state = state * 1664525 + 1013904223;
    byte = static_cast<std::byte>(state >> 24);
  }
}

ElementType ElementOfSize(int64_t size) {
  return size == 1   ? ElementType::kInt8
         : size == 2 ? ElementType::kInt16
         : size == 4 ? ElementType::kInt32
                     : ElementType::kInt64;
}

// Copies a view with `StridedCopy`, in two parts, and with the reference loop.
void ExpectCopiesView(const TransposeMicrokernel& microkernel, int64_t size,
                      int64_t input_count, const std::vector<int64_t>& shape,
                      const reference::StridedView& view, Guard guard) {
  const Bytes input(input_count * size, guard);
  const Bytes actual(ElementCount(shape) * size, guard);
  std::vector<std::byte> expected(actual.size());
  Scramble(input);
  const Encoding encoding = {ElementOfSize(size)};
  reference::CopyView({input.data(), {}, &encoding}, view,
                      {expected.data(), shape, &encoding});

  const reference::PerAxis strides = reference::RowMajorStrides(shape);
  std::vector<CopyAxis> axes(shape.size());
  for (size_t i = 0; i < shape.size(); ++i) {
    axes[i] = {shape[i], view.strides[i] * size, strides[i] * size};
  }
  StridedCopy copy;
  copy.Plan(axes, size);
  const std::byte* first = input.data() + view.offset * size;
  const int64_t middle = copy.tiles() / 2;
  copy.Run(microkernel, first, actual.data(), middle, copy.tiles());
  if (middle > 0) copy.Run(microkernel, first, actual.data(), 0, middle);
  ASSERT_EQ(std::memcmp(actual.data(), expected.data(), actual.size()), 0)
      << graph::ToString(Extents(shape)) << " of " << size << " bytes, strides "
      << graph::ToString(Extents(view.strides));
}

class CopyTest : public testing::TestWithParam<TransposeMicrokernel> {};

TEST_P(CopyTest, TransposesMatricesOfEveryNarrowShape) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  constexpr int64_t kExtents[] = {1, 2, 3, 4, 5, 7, 8, 9, 16, 17, 37};
  for (const int64_t size : {1, 2, 4}) {
    for (const int64_t rows : kExtents) {
      for (const int64_t columns : kExtents) {
        for (const Guard guard : kGuards) {
          ExpectCopiesView(GetParam(), size, rows * columns, {rows, columns},
                           {0, {1, rows}}, guard);
        }
      }
    }
  }
}

TEST_P(CopyTest, TransposesInSeveralBlocks) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  for (const int64_t size : {1, 4, 8}) {
    for (const auto& [rows, columns] :
         {std::pair{301, 173}, {3, 7001}, {7001, 3}}) {
      const int64_t plane = rows * columns;
      ExpectCopiesView(GetParam(), size, 2 * plane, {2, rows, columns},
                       {0, {plane, 1, rows}}, Guard::kEnd);
    }
  }
}

TEST_P(CopyTest, CopiesRandomViews) {
  WEEBILL_SKIP_UNLESS_CPU_RUNS(GetParam().isa);
  std::mt19937 random(1);
  const auto pick = [&](std::initializer_list<int64_t> choices) {
    return choices.begin()[random() % choices.size()];
  };
  for (int trial = 0; trial < 300; ++trial) {
    std::vector<int64_t> input(random() % 6);
    int64_t count = 1;
    for (int64_t& extent : input) {
      extent = count > 500 ? pick({1, 2}) : pick({1, 2, 3, 4, 18, 67});
      count *= extent;
    }
    std::vector<int> order(input.size());
    std::iota(order.begin(), order.end(), 0);
    if (trial % 2 == 0) std::shuffle(order.begin(), order.end(), random);
    reference::StridedView view;
    std::vector<int64_t> shape;
    for (const int axis : order) {
      const int64_t stride = reference::RowMajorStrides(input)[axis];
      const int64_t step = pick({1, 1, 1, 1, -1, 2, 0});
      if (step < 0) view.offset += (input[axis] - 1) * stride;
      view.strides[shape.size()] = step * stride;
      shape.push_back(step == 2 ? (input[axis] + 1) / 2 : input[axis]);
    }
    ExpectCopiesView(GetParam(), pick({1, 2, 4, 8}), count, shape, view,
                     kGuards[trial / 2 % 2]);
  }
}

INSTANTIATE_TEST_SUITE_P(Rows, CopyTest,
                         testing::ValuesIn(TransposeMicrokernels().begin(),
                                           TransposeMicrokernels().end()),
                         [](const auto& row) {
                           return std::string(IsaName(row.param.isa));
                         });

TEST(RunsTest, CopiesEveryLengthAndNothingBetween) {
  for (int64_t run = 1; run < kShortRunBytes + 8; ++run) {
    const Guard guard = kGuards[run % 2];
    const Bytes from(2 * run, guard);
    const Bytes to(2 * run + 1, guard);
    Scramble(from);
    CopyRuns(from.data(), to.data(), run, {2, run, run + 1});
    ASSERT_EQ(std::memcmp(to.data(), from.data(), run), 0) << run;
    ASSERT_EQ(to[run], std::byte{0}) << run;
    ASSERT_EQ(std::memcmp(&to[run + 1], &from[run], run), 0) << run;
  }
}

TEST(RunsTest, FillsEveryLength) {
  for (const uint64_t element : {0x0807060504030201, 0x0505050505050505}) {
    for (const int64_t size : {1, 2, 4, 8}) {
      for (int64_t bytes = size; bytes < kShortRunBytes + 24; bytes += size) {
        const Bytes to(bytes, kGuards[bytes / size % 2]);
        Filler(&element, size).Fill(to.data(), bytes);
        for (int64_t i = 0; i < bytes; i += size) {
          ASSERT_EQ(std::memcmp(&to[i], &element, size), 0) << bytes;
        }
      }
    }
  }
}

}  // namespace
}  // namespace weebill::ops
