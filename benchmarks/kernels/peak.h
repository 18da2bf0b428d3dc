#ifndef WEEBILL_BENCHMARKS_KERNELS_PEAK_H_
#define WEEBILL_BENCHMARKS_KERNELS_PEAK_H_

#include <cstdint>

#include "benchmark/benchmark.h"

namespace weebill::benchmarks {

// Float multiply-adds per second on this core's widest vectors, with all
// operands in registers. It is measured once, and is 0 on a CPU without them.
double PeakMultiplyAdds();

// Adds two counters: "MAC", the rate of multiply-adds, given those of one
// iteration, and "%peak", its percentage of `PeakMultiplyAdds`.
void ReportMultiplyAdds(benchmark::State& state, int64_t per_iteration);

}  // namespace weebill::benchmarks

#endif  // WEEBILL_BENCHMARKS_KERNELS_PEAK_H_
