#include "scheduler/big_cores.h"

#if defined(__linux__)
#include <sched.h>
#endif
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "gtest/gtest.h"

namespace weebill::scheduler {
namespace {

// A core's files in a made-up sysfs. Null is a file that is missing.
struct CoreFiles {
  int count;
  const char* capacity;
  const char* clock;
};

Cores LittleCoresOf(const std::vector<CoreFiles>& clusters) {
  const std::filesystem::path root =
      absl::StrCat(testing::TempDir(), "/weebill_cpus_", getpid());
  int core = 0;
  for (const auto& [count, capacity, clock] : clusters) {
    for (int i = 0; i < count; ++i) {
      const std::filesystem::path folder = root / absl::StrCat("cpu", core++);
      std::filesystem::create_directories(folder / "cpufreq");
      if (capacity) std::ofstream(folder / "cpu_capacity") << capacity << '\n';
      if (clock) std::ofstream(folder / "cpufreq/cpuinfo_max_freq") << clock;
    }
  }
  const Cores little = FindLittleCores(root.string());
  std::filesystem::remove_all(root);
  return little;
}

TEST(BigCoresTest, FindsTheSlowestKindWhereverItIsNumbered) {
  EXPECT_EQ(LittleCoresOf({{4, "261"}, {3, "861"}, {1, "1024"}}), 0x0f);
  EXPECT_EQ(LittleCoresOf({{2, "1024"}, {6, "400"}}), 0xfc);
  EXPECT_EQ(LittleCoresOf({{63, "1024"}, {1, "400"}}), Cores{1} << 63);
}

TEST(BigCoresTest, GoesByCapacityAndElseByClock) {
  EXPECT_EQ(LittleCoresOf({{2, "400", "2000000"}, {2, "1024", "1800000"}}), 3);
  EXPECT_EQ(LittleCoresOf({{2, "1024", "2000000"}, {2, "1024", "1800000"}}), 0);
  EXPECT_EQ(LittleCoresOf({{6, nullptr, "1800000"}, {2, nullptr, "2000000"}}),
            0x3f);
}

TEST(BigCoresTest, FindsNoneWhereCoresAreAlikeOrUnknown) {
  EXPECT_EQ(LittleCoresOf({{8, "1024"}}), 0);
  EXPECT_EQ(LittleCoresOf({{6, nullptr, "4700000"}, {2, nullptr, "4900000"}}),
            0);
  EXPECT_EQ(LittleCoresOf({{4}}), 0);
  EXPECT_EQ(LittleCoresOf({}), 0);
  EXPECT_EQ(LittleCoresOf({{4, "400"}, {61, "1024"}}), 0);
}

TEST(BigCoresTest, TakesNoUnreadableCoreForLittle) {
  EXPECT_EQ(LittleCoresOf({{1},
                           {1, "-5"},
                           {1, "fast"},
                           {1, "99999999999999999999"},
                           {2, "400"},
                           {2, "1024"}}),
            0x30);
}

TEST(BigCoresTest, StaysWithinTheAllowedCoresAndLeavesOneForEachThread) {
  EXPECT_EQ(ChooseCores(0xff, 0x0f, 2), 0xf0);
  EXPECT_EQ(ChooseCores(0xff, 0x0f, 4), 0xf0);
  EXPECT_EQ(ChooseCores(0xff, 0x0f, 5), 0xff);
  EXPECT_EQ(ChooseCores(0x7f, 0x0f, 3), 0x70);
  EXPECT_EQ(ChooseCores(0x1f, 0x0f, 2), 0x1f);
  EXPECT_EQ(ChooseCores(0x0f, 0x0f, 2), 0x0f);
}

#if defined(__linux__)

std::vector<int> CoresOfThisThread() {
  cpu_set_t set;
  EXPECT_EQ(sched_getaffinity(0, sizeof set, &set), 0);
  std::vector<int> cores;
  for (int core = 0; core < CPU_SETSIZE; ++core) {
    if (CPU_ISSET(core, &set)) cores.push_back(core);
  }
  return cores;
}

TEST(BigCoresTest, MovesAThreadForTheScopeAlone) {
  const std::vector<int> all = CoresOfThisThread();
  if (all.size() < 2 || all.back() >= 64) {
    GTEST_SKIP() << "it needs from 2 to 64 cores";
  }
  const Cores little = Cores{1} << all[0];
  const int count = static_cast<int>(all.size());
  {
    const ScopedCorePreference scope({.little = little, .threads = count - 1});
    EXPECT_EQ(CoresOfThisThread(), std::vector(all.begin() + 1, all.end()));
  }
  EXPECT_EQ(CoresOfThisThread(), all);
  const ScopedCorePreference scope({.little = little, .threads = count});
  EXPECT_EQ(CoresOfThisThread(), all);
}

#endif

}  // namespace
}  // namespace weebill::scheduler
