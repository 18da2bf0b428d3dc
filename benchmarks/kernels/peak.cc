#include "benchmarks/kernels/peak.h"

#include <algorithm>
#include <chrono>

#include "ops/kernels/isa.h"

namespace weebill::benchmarks {
namespace {

constexpr int64_t kRounds = 100'000;

// Defines a function that runs independent chains of one instruction, enough to
// fill every pipe, and returns the multiply-adds done. It is a macro because
// each function is compiled for its own instruction set.
// NOLINTBEGIN(bugprone-macro-parentheses): `asm` takes bare strings.
#define WEEBILL_CHAINS(name, chains, lanes, instruction, constraint) \
  int64_t name() {                                                   \
    using Vec [[gnu::vector_size(4 * (lanes))]] = float;             \
    Vec sums[chains] = {};                                           \
    const Vec factor = {};                                           \
    for (int64_t round = 0; round < kRounds; ++round) {              \
      _Pragma("GCC unroll 32") for (int i = 0; i < (chains); ++i) {  \
        asm volatile(instruction                                     \
                     : "+" constraint(sums[i])                       \
                     : constraint(factor));                          \
      }                                                              \
    }                                                                \
    return kRounds * (chains) * (lanes);                             \
  }
// NOLINTEND(bugprone-macro-parentheses)

#if defined(__x86_64__)
[[gnu::target("avx2,fma")]] WEEBILL_CHAINS(RunAvx2, 12, 8,
                                           "vfmadd231ps %1, %1, %0", "x");
[[gnu::target("avx512f")]] WEEBILL_CHAINS(RunAvx512, 12, 16,
                                          "vfmadd231ps %1, %1, %0", "v");
#elif defined(__aarch64__)
WEEBILL_CHAINS(RunNeon, 24, 4, "fmla %0.4s, %1.4s, %1.4s", "w");
#endif

int64_t RunWidest() {
#if defined(__x86_64__)
  if (ops::CpuRuns(ops::Isa::kAvx512)) return RunAvx512();
  if (ops::CpuRuns(ops::Isa::kAvx2)) return RunAvx2();
#elif defined(__aarch64__)
  return RunNeon();
#endif
  return 0;
}

// The best of many short tries, so that an interruption does not lower it.
double MeasurePeak() {
  double best = 0;
  for (int i = 0; i < 200; ++i) {
    const auto start = std::chrono::steady_clock::now();
    const auto count = static_cast<double>(RunWidest());
    const std::chrono::duration<double> taken =
        std::chrono::steady_clock::now() - start;
    best = std::max(best, count / taken.count());
  }
  return best;
}

}  // namespace

double PeakMultiplyAdds() {
  static const double kPeak = MeasurePeak();
  return kPeak;
}

void ReportMultiplyAdds(benchmark::State& state, int64_t per_iteration) {
  constexpr auto kRate = benchmark::Counter::kIsIterationInvariantRate;
  const auto count = static_cast<double>(per_iteration);
  state.counters["MAC"] = {count, kRate};
  if (PeakMultiplyAdds() > 0) {
    // The library divides it by the time, and so prints it with "/s".
    state.counters["%peak"] = {100 * count / PeakMultiplyAdds(), kRate};
  }
}

}  // namespace weebill::benchmarks
