// Times each row of the microkernel tables that this CPU runs, on the shapes of
// real layers. Each family's file registers its own benchmarks.

#include <string>

#include "benchmark/benchmark.h"
#include "benchmarks/kernels/peak.h"

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  benchmark::AddCustomContext(
      "peak float GMAC/s",
      std::to_string(weebill::benchmarks::PeakMultiplyAdds() / 1e9));
  benchmark::RunSpecifiedBenchmarks();
  benchmark::Shutdown();
  return 0;
}
