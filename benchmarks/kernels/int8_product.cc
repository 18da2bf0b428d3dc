#include <algorithm>
// "%peak" is that of float arithmetic, so these may pass 100.

#include <vector>

#include "benchmarks/kernels/peak.h"
#include "ops/kernels/int8/depthwise.h"
#include "ops/kernels/int8/gemm.h"
#include "ops/kernels/int8/int4_gemm.h"
#include "ops/kernels/int8/panels.h"

namespace weebill::benchmarks {
namespace {

// Zeroed blocks, aligned to a cache line.
class Memory {
 public:
  template <typename T>
  T* New(int64_t count) {
    return reinterpret_cast<T*>(
        blocks_.emplace_back(count * sizeof(T) / sizeof(Line) + 1).data());
  }
  ops::Int8Output NewOutput(int64_t rows, int64_t channels) {
    return {New<int8_t>(rows * channels), channels, New<float>(channels)};
  }

 private:
  struct alignas(64) Line {
    int8_t bytes[64];
  };
  std::vector<std::vector<Line>> blocks_;
};

void TimeInt8Gemm(benchmark::State& state, const ops::Int8GemmKernel* kernel) {
  Memory memory;
  ops::Int8Gemm gemm = {.rows = state.range(0),
                        .channels = state.range(2),
                        .depth = state.range(1)};
  gemm.input = memory.New<int8_t>(gemm.rows * gemm.depth);
  gemm.input_stride = gemm.depth;
  const size_t bytes =
      ops::Int8Panels{gemm.channels, gemm.depth, kernel->depth_group}.bytes();
  auto* weights = memory.New<int8_t>(bytes);
  // Small weights would take a quicker loop on x86.
  std::fill_n(weights, bytes, 100);
  gemm.weights = weights;
  gemm.weight_zero_point = state.range(3);
  gemm.offsets = memory.New<int32_t>(gemm.channels);
  gemm.output = memory.NewOutput(gemm.rows, gemm.channels);
  gemm.scratch = memory.New<int8_t>(
      Int8GemmScratchFor(*kernel, gemm.rows, gemm.depth).bytes);
  while (state.KeepRunning()) kernel->run(gemm);
  ReportMultiplyAdds(state, gemm.rows * gemm.depth * gemm.channels);
}

void Int4(benchmark::State& state, const ops::Int4GemmKernel* kernel) {
  Memory memory;
  const int64_t depth = state.range(1);
  ops::Int4Gemm gemm = {.rows = state.range(0),
                        .channels = state.range(2),
                        .blocks = state.range(3)};
  gemm.block_depth = depth / gemm.blocks;
  gemm.input = memory.New<int8_t>(gemm.rows * depth);
  gemm.input_stride = depth;
  gemm.weights =
      memory.New<int8_t>(ops::Int4Panels{gemm.channels, depth}.bytes());
  if (gemm.blocks > 1)
    gemm.block_scales = memory.New<float>(gemm.channels * gemm.blocks);
  gemm.offsets = memory.New<int32_t>(gemm.channels);
  gemm.output = {memory.New<float>(gemm.rows * gemm.channels), gemm.channels};
  gemm.scratch = memory.New<int32_t>(gemm.rows * gemm.blocks);
  while (state.KeepRunning()) kernel->run(gemm);
  ReportMultiplyAdds(state, gemm.rows * depth * gemm.channels);
}

// One line, padded to keep its width.
void TimeInt8Depthwise(benchmark::State& state,
                       const ops::Int8DepthwiseKernel* kernel) {
  Memory memory;
  const int size = static_cast<int>(state.range(2));
  const int stride = static_cast<int>(state.range(3));
  const ops::DepthwiseTaps taps(*kernel, {size, size, stride, 1});
  ops::Int8Depthwise line = {.channels = state.range(1),
                             .input_width = state.range(0),
                             .first_column = -size / 2};
  std::vector<const void*> rows(size);
  for (const void*& row : rows)
    row = memory.New<int8_t>(line.input_width * line.channels);
  line.rows = rows.data();
  line.output_width = (line.input_width + stride - 1) / stride;
  line.schedule = taps.schedule();
  line.weights = memory.New<int8_t>(taps.PackedBytes(line.channels));
  line.offsets = memory.New<int32_t>(line.channels);
  line.output = memory.NewOutput(line.output_width, line.channels);
  line.scratch = memory.New<int8_t>(taps.scratch_bytes());
  while (state.KeepRunning()) kernel->run(line);
  ReportMultiplyAdds(state, line.output_width * line.channels * size * size);
}

bool RegisterInt8() {
  for (const ops::Int8GemmKernel& kernel : ops::Int8GemmKernels()) {
    if (!ops::CpuRuns(kernel.isa)) continue;
    benchmark::RegisterBenchmark(kernel.name, TimeInt8Gemm, &kernel)
        ->ArgNames({"rows", "depth", "channels", "zero_point"})
        ->Args({192, 8, 16, 0})
        ->Args({192, 28, 32, 0})
        ->Args({192, 16, 96, 0})
        ->Args({72, 144, 24, 0})
        ->Args({72, 96, 576, 0})
        ->Args({72, 96, 576, 5})
        ->Args({49, 960, 160, 0})
        ->Args({1, 1024, 1000, 0});
  }
  for (const ops::Int4GemmKernel& kernel : ops::Int4GemmKernels()) {
    if (!ops::CpuRuns(kernel.isa)) continue;
    benchmark::RegisterBenchmark(kernel.name, Int4, &kernel)
        ->ArgNames({"rows", "depth", "channels", "blocks"})
        ->ArgsProduct({{1, 48}, {1024}, {512}, {1, 32}});
  }
  for (const ops::Int8DepthwiseKernel& kernel : ops::Int8DepthwiseKernels()) {
    if (!ops::CpuRuns(kernel.isa)) continue;
    benchmark::RegisterBenchmark(kernel.name, TimeInt8Depthwise, &kernel)
        ->ArgNames({"width", "channels", "taps", "stride"})
        ->Args({48, 8, 3, 1})
        ->Args({56, 144, 3, 1})
        ->Args({112, 96, 3, 2})
        ->Args({7, 960, 3, 1})
        ->Args({14, 240, 5, 1})
        ->Args({28, 96, 5, 2});
  }
  return true;
}

[[maybe_unused]] const bool kInt8Registered = RegisterInt8();

}  // namespace
}  // namespace weebill::benchmarks
