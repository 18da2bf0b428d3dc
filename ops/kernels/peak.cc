#include "ops/kernels/peak.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {
namespace {

constexpr int64_t kPeakRounds = 20'000;

// Defines a function that runs independent chains of one instruction, enough to
// fill every pipe, and returns how many it ran. It is a macro because each
// function is compiled for its own instruction set.
// NOLINTBEGIN(bugprone-macro-parentheses): `asm` takes bare strings.
#define WEEBILL_CHAINS(name, chains, bytes, instruction, constraint) \
  int64_t name() {                                                   \
    using Vec [[gnu::vector_size(bytes)]] = float;                   \
    Vec sums[chains] = {};                                           \
    const Vec factor = {};                                           \
    for (int64_t round = 0; round < kPeakRounds; ++round) {          \
      _Pragma("GCC unroll 32") for (int i = 0; i < (chains); ++i) {  \
        asm volatile(instruction                                     \
                     : "+" constraint(sums[i])                       \
                     : constraint(factor));                          \
      }                                                              \
    }                                                                \
    return kPeakRounds * (chains);                                   \
  }
// NOLINTEND(bugprone-macro-parentheses)

struct PeakLoop {
  Isa isa;
  int multiply_adds;  // In one instruction.
  int64_t (*run)();
};

constexpr PeakLoop kNoPeakLoop = {Isa::kPortable, 0, nullptr};

#if defined(__x86_64__)
#define WEEBILL_YMM_CHAINS(name, mnemonic)                                     \
  [[gnu::target("avx2")]] WEEBILL_CHAINS(name, 12, 32, mnemonic " %1, %1, %0", \
                                         "x")
#define WEEBILL_ZMM_CHAINS(name, mnemonic)                \
  [[gnu::target("avx512f")]] WEEBILL_CHAINS(name, 12, 64, \
                                            mnemonic " %1, %1, %0", "v")
WEEBILL_YMM_CHAINS(FloatChainsAvx2, "vfmadd231ps");
WEEBILL_ZMM_CHAINS(FloatChainsAvx512, "vfmadd231ps");
WEEBILL_YMM_CHAINS(Int8ChainsAvx2, "vpmaddubsw");
WEEBILL_ZMM_CHAINS(Int8ChainsAvx512, "vpmaddubsw");
WEEBILL_ZMM_CHAINS(Int8ChainsVnni, "vpdpbusd");

constexpr PeakLoop kFloatPeakLoops[] = {{Isa::kAvx512, 16, FloatChainsAvx512},
                                        {Isa::kAvx2, 8, FloatChainsAvx2},
                                        kNoPeakLoop};
constexpr PeakLoop kInt8PeakLoops[] = {{Isa::kAvx512Vnni, 64, Int8ChainsVnni},
                                       {Isa::kAvx512, 64, Int8ChainsAvx512},
                                       {Isa::kAvx2, 32, Int8ChainsAvx2},
                                       kNoPeakLoop};
#elif defined(__aarch64__)
// The directive only lets the assembler accept the instruction.
#define WEEBILL_NEON_CHAINS(name, instruction)                               \
  WEEBILL_CHAINS(name, 24, 16, ".arch armv8.2-a+dotprod+i8mm\n" instruction, \
                 "w")
WEEBILL_NEON_CHAINS(FloatChainsNeon, "fmla %0.4s, %1.4s, %1.4s");
WEEBILL_NEON_CHAINS(Int8ChainsNeon, "smlal %0.8h, %1.8b, %1.8b");
WEEBILL_NEON_CHAINS(Int8ChainsDot, "sdot %0.4s, %1.16b, %1.16b");
WEEBILL_NEON_CHAINS(Int8ChainsI8mm, "smmla %0.4s, %1.16b, %1.16b");

constexpr PeakLoop kFloatPeakLoops[] = {{Isa::kNeon, 4, FloatChainsNeon},
                                        kNoPeakLoop};
constexpr PeakLoop kInt8PeakLoops[] = {{Isa::kNeonI8mm, 32, Int8ChainsI8mm},
                                       {Isa::kNeonDot, 16, Int8ChainsDot},
                                       {Isa::kNeon, 8, Int8ChainsNeon},
                                       kNoPeakLoop};
#else
constexpr PeakLoop kFloatPeakLoops[] = {kNoPeakLoop};
constexpr PeakLoop kInt8PeakLoops[] = {kNoPeakLoop};
#endif

// The best of many short tries, so that an interruption does not lower it.
double MeasurePeak(std::span<const PeakLoop> loops) {
  using Clock = std::chrono::steady_clock;
  const PeakLoop& loop = ChooseRow(loops, BestIsa());
  if (loop.run == nullptr) return 0;
  double best = 0;
  const Clock::time_point end = Clock::now() + std::chrono::milliseconds(20);
  do {
    const Clock::time_point start = Clock::now();
    const auto count = static_cast<double>(loop.run() * loop.multiply_adds);
    const std::chrono::duration<double> taken = Clock::now() - start;
    best = std::max(best, count / taken.count());
  } while (Clock::now() < end);
  return best;
}

}  // namespace

double MeasureFloatPeak() { return MeasurePeak(kFloatPeakLoops); }
double MeasureInt8Peak() { return MeasurePeak(kInt8PeakLoops); }

}  // namespace weebill::ops
