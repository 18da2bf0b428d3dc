#include "benchmarks/kernels/peak.h"

#include "ops/kernels/peak.h"

namespace weebill::benchmarks {

double PeakMultiplyAdds() {
  static const double kPeak = ops::MeasureFloatPeak();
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
