// Long use leaves the process as large as it was.

#include <filesystem>
#include <fstream>
#include <iterator>
#include <random>
#include <string>
#include <vector>

#include "tests/engine/allocations.h"
#include "tests/engine/samples.h"
#include "tests/support/net.h"

namespace weebill::test {
namespace {

// A sanitizer is slow, and finds a leak at once.
constexpr int kSoakDivisor = kSanitized ? 50 : 1;

struct Footprint {
  static Footprint Now() {
    Footprint now = {.heap = HeapBytes(), .resident = ResidentBytes()};
    std::ifstream maps("/proc/self/maps");
    // The allocators' own regions come and go, so only files are counted.
    for (std::string line; std::getline(maps, line);) {
      if (line.find('/') != std::string::npos) ++now.mapped_files;
    }
    now.mapped = MappedBytes();
    now.descriptors =
        std::distance(std::filesystem::directory_iterator("/proc/self/fd"), {});
    return now;
  }

  int64_t heap = 0;
  size_t resident = 0;
  size_t mapped = 0;
  int mapped_files = 0;
  int64_t descriptors = 0;
};

void ExpectFlat(const Footprint& before) {
  const Footprint after = Footprint::Now();
  // The allocator may round the same request differently.
  EXPECT_LE(after.heap, before.heap + 512);
  EXPECT_EQ(after.descriptors, before.descriptors);
  if (kSanitized) return;  // It holds on to freed memory.
  EXPECT_EQ(after.mapped_files, before.mapped_files);
  EXPECT_LE(after.mapped, before.mapped + (1 << 20));
  EXPECT_LE(after.resident, before.resident + (1 << 20));
}

TEST(SoakTest, AHundredThousandRunsWithChangingShapes) {
  // Buffers are replaced thousands of times.
  BufferPolicy restless;
  ASSERT_THAT(restless.set_shrink_after(4), IsOk());
  Executor executor = NewExecutor(
      [](Net& net) -> ValueIds {
        const ValueId x = net.Conv(net.Input({1, kDynamic, 2, 1}), 16, 3);
        const ValueId rows = net.Input({1}, graph::ElementType::kInt32);
        const ValueId y = net.Conv(net.Add(x, net.Relu(x)), 1, 1);
        return {net.Slice(y, 1, 0, net.builder().DimsOf(rows).value()[0])};
      },
      {.buffer_policy = restless});
  constexpr int kMostRows = 2000;
  const std::vector<float> pixels(size_t{2} * kMostRows);
  std::vector<int32_t> kept(1);
  std::minstd_rand random(3);
  const auto soak = [&](int runs) {
    for (int run = 0; run <= runs; ++run) {
      const int64_t rows = run % 100 == 0 ? kMostRows : random() % 16;
      kept[0] = static_cast<int32_t>(rows / 2);
      executor.SetInput(0, {pixels, {1, rows, 2, 1}});
      executor.SetInput(1, {kept, {1}});
      ASSERT_TRUE(executor.Run().ok());
      ASSERT_EQ(executor.Output(0)->shape()[1], kept[0]);
    }
  };
  soak(200);
  const Footprint before = Footprint::Now();
  soak(100'000 / kSoakDivisor);
  ExpectFlat(before);
  EXPECT_GE(executor.MemoryUsage()->shrinks, 1000 / kSoakDivisor);
}

TEST(SoakTest, AThousandLoadsAndUnloads) {
  const auto soak = [](size_t loads) {
    for (size_t load = 0; load < loads; ++load) {
      const Model model = *Model::Load(kSamples[load % std::size(kSamples)]);
      Executor executor = *model.NewExecutor();
      ASSERT_TRUE(test::Run(executor, InputsFor(model, 2)).ok());
      // Another team of threads, and a load that fails.
      ASSERT_TRUE(model.NewExecutor({.threads = 2}).ok());
      ASSERT_FALSE(Model::Load("LICENSE").ok());
    }
  };
  soak(2 * std::size(kSamples));
  const Footprint before = Footprint::Now();
  soak(1000 / kSoakDivisor);
  ExpectFlat(before);
}

}  // namespace
}  // namespace weebill::test
