#include "ops/kernels/peak.h"

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <span>

#include "ops/kernels/isa.h"

namespace weebill::ops {
namespace {

constexpr int64_t kPeakRounds = 20'000;

// Each loop runs independent chains of one instruction, enough to fill every
// pipe, and returns how many it ran. They are in assembly, so that the sums
// stay in registers however this file is optimised.
struct PeakLoop {
  Isa isa;
  int multiply_adds;  // In one instruction.
  int64_t (*run)();
};

constexpr PeakLoop kNoPeakLoop = {Isa::kPortable, 0, nullptr};

#if defined(__x86_64__)
#define WEEBILL_CHAINS(name, mnemonic, bank)                                  \
  int64_t name() {                                                            \
    int64_t rounds = kPeakRounds;                                             \
    asm volatile("vzeroall\n1:\n.irp r,0,1,2,3,4,5,6,7,8,9,10,11\n" mnemonic  \
                 " %%" bank "15, %%" bank "15, %%" bank                       \
                 "\\r\n"                                                      \
                 ".endr\ndec %0\njnz 1b\nvzeroupper"                          \
                 : "+r"(rounds)                                               \
                 :                                                            \
                 : "cc", "xmm0", "xmm1", "xmm2", "xmm3", "xmm4", "xmm5",      \
                   "xmm6", "xmm7", "xmm8", "xmm9", "xmm10", "xmm11", "xmm12", \
                   "xmm13", "xmm14", "xmm15");                                \
    return 12 * kPeakRounds;                                                  \
  }
WEEBILL_CHAINS(FloatChainsAvx2, "vfmadd231ps", "ymm");
WEEBILL_CHAINS(FloatChainsAvx512, "vfmadd231ps", "zmm");
WEEBILL_CHAINS(Int8ChainsAvx2, "vpmaddubsw", "ymm");
WEEBILL_CHAINS(Int8ChainsAvx512, "vpmaddubsw", "zmm");
WEEBILL_CHAINS(Int8ChainsVnni, "vpdpbusd", "zmm");

constexpr PeakLoop kFloatPeakLoops[] = {{Isa::kAvx512, 16, FloatChainsAvx512},
                                        {Isa::kAvx2, 8, FloatChainsAvx2},
                                        kNoPeakLoop};
constexpr PeakLoop kInt8PeakLoops[] = {{Isa::kAvx512Vnni, 64, Int8ChainsVnni},
                                       {Isa::kAvx512, 64, Int8ChainsAvx512},
                                       {Isa::kAvx2, 32, Int8ChainsAvx2},
                                       kNoPeakLoop};
#elif defined(__aarch64__)
// The `.arch` line only lets the assembler accept the instruction.
#define WEEBILL_SUMS "0,1,2,3,4,5,6,7,16,17,18,19,20,21,22,23,24,25,26,27"
#define WEEBILL_CHAINS(name, mnemonic, sum, factor)                         \
  int64_t name() {                                                          \
    int64_t rounds = kPeakRounds;                                           \
    asm volatile(".arch armv8.2-a+dotprod+i8mm\n.irp r,31," WEEBILL_SUMS    \
                 "\nmovi v\\r\\().16b, #0\n.endr\n1:\n.irp r," WEEBILL_SUMS \
                 "\n" mnemonic " v\\r\\()." sum ", v31." factor             \
                 ", v31." factor "\n.endr\nsubs %0, %0, #1\nb.ne 1b"        \
                 : "+r"(rounds)                                             \
                 :                                                          \
                 : "cc", "v0", "v1", "v2", "v3", "v4", "v5", "v6", "v7",    \
                   "v16", "v17", "v18", "v19", "v20", "v21", "v22", "v23",  \
                   "v24", "v25", "v26", "v27", "v31");                      \
    return 20 * kPeakRounds;                                                \
  }
WEEBILL_CHAINS(FloatChainsNeon, "fmla", "4s", "4s");
WEEBILL_CHAINS(Int8ChainsNeon, "smlal", "8h", "8b");
WEEBILL_CHAINS(Int8ChainsDot, "sdot", "4s", "16b");
WEEBILL_CHAINS(Int8ChainsI8mm, "smmla", "4s", "16b");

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
