#include <algorithm>
#include <string>
#include <vector>

#include "benchmarks/kernels/peak.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_layouts.h"

namespace weebill::benchmarks {
namespace {

// Aligned to a cache line, as tensors in the arena are.
class Floats {
 public:
  explicit Floats(int64_t count) : lines_((count + 15) / 16) {
    for (Line& line : lines_) std::ranges::fill(line.values, 0.01f);
  }
  float* data() { return lines_.front().values; }

 private:
  struct alignas(64) Line {
    float values[16];
  };
  std::vector<Line> lines_;
};

void Gemm(benchmark::State& state, const ops::FloatGemmKernel* kernel,
          bool dot) {
  const int64_t rows = state.range(0);
  const int64_t depth = state.range(1);
  const int64_t channels = state.range(2);
  const int64_t panel = depth * ops::kFloatPanelWidth;
  Floats input(rows * depth);
  Floats weights(ops::FloatPanelCount(channels) * panel);
  Floats bias(channels);
  Floats output(rows * channels);
  const ops::FloatGemm gemm = {.rows = rows,
                               .channels = channels,
                               .runs = 1,
                               .run_length = depth,
                               .input = input.data(),
                               .input_stride = depth,
                               .weights = weights.data(),
                               .weights_stride = dot ? depth : panel,
                               .bias = bias.data(),
                               .output = output.data(),
                               .output_stride = channels,
                               .min = 0,
                               .max = 6};
  while (state.KeepRunning()) (dot ? kernel->dot : kernel->multiply)(gemm);
  ReportMultiplyAdds(state, rows * depth * channels);
}

// Up to eight lines of a square image, padded to keep its size.
void Depthwise(benchmark::State& state,
               const ops::FloatDepthwiseKernel* kernel) {
  const int64_t width = state.range(0);
  const int64_t channels = state.range(1);
  const int64_t taps = state.range(2);
  const int64_t stride = state.range(3);
  const int64_t dilation = state.range(4);
  const int64_t output_width = (width + stride - 1) / stride;
  const int64_t lines = std::min<int64_t>(output_width, 8);
  const int64_t pad = taps / 2 * dilation;
  Floats input(width * width * channels);
  Floats weights(taps * taps * channels);
  Floats bias(channels);
  Floats output(lines * output_width * channels);
  Floats padding(width * channels);
  std::vector<const void*> input_lines(lines * taps, padding.data());
  for (int64_t i = 0; i < lines * taps; ++i) {
    const int64_t row = i / taps * stride + i % taps * dilation - pad;
    if (row >= 0 && row < width) {
      input_lines[i] = input.data() + row * width * channels;
    }
  }
  const ops::FloatDepthwise conv = {.lines = lines,
                                    .input_lines = input_lines.data(),
                                    .filter_height = taps,
                                    .input_width = width,
                                    .output_width = output_width,
                                    .filter_width = taps,
                                    .stride = stride,
                                    .dilation = dilation,
                                    .pad = pad,
                                    .channels = channels,
                                    .end_channel = channels,
                                    .weights = weights.data(),
                                    .bias = bias.data(),
                                    .output = output.data(),
                                    .output_stride = output_width * channels,
                                    .min = 0,
                                    .max = 6,
                                    .zeros = padding.data()};
  while (state.KeepRunning()) kernel->convolve(conv);
  // Taps that fall in the padding do not count.
  int64_t columns = 0;
  for (int64_t i = 0; i < output_width * taps; ++i) {
    const int64_t column = i / taps * stride + i % taps * dilation - pad;
    columns += column >= 0 && column < width;
  }
  const int64_t rows =
      lines * taps - std::ranges::count(input_lines, padding.data());
  ReportMultiplyAdds(state, rows * columns * channels);
}

bool RegisterFloat() {
  for (const ops::FloatGemmKernel& kernel : ops::FloatGemmKernels()) {
    if (!ops::CpuRuns(kernel.isa)) continue;
    benchmark::RegisterBenchmark(kernel.name, Gemm, &kernel, /*dot=*/false)
        ->ArgNames({"rows", "depth", "channels"})
        ->Args({240, 8, 8})
        ->Args({240, 27, 16})
        ->Args({96, 24, 28})
        ->Args({48, 16, 96})
        ->Args({48, 144, 24})
        ->Args({96, 64, 384})
        ->Args({49, 960, 160})
        ->Args({96, 512, 256})
        ->Args({1, 1024, 1000});
    const std::string dot = std::string(kernel.name) + " dot";
    benchmark::RegisterBenchmark(dot.c_str(), Gemm, &kernel, /*dot=*/true)
        ->ArgNames({"rows", "depth", "channels"})
        ->Args({48, 72, 1});
  }
  for (const ops::FloatDepthwiseKernel& kernel : ops::FloatDepthwiseKernels()) {
    if (!ops::CpuRuns(kernel.isa)) continue;
    auto* family =
        benchmark::RegisterBenchmark(kernel.name, Depthwise, &kernel)
            ->ArgNames({"width", "channels", "taps", "stride", "dilation"});
    if (kernel.channels <= 8) family->Args({128, 8, 3, 1, 1});
    family->Args({56, 144, 3, 1, 1})
        ->Args({112, 96, 3, 2, 1})
        ->Args({14, 240, 5, 1, 1})
        ->Args({7, 672, 5, 1, 1})
        ->Args({56, 96, 5, 2, 1})
        ->Args({33, 288, 3, 1, 2})
        ->Args({32, 64, 4, 1, 1});
  }
  return true;
}

[[maybe_unused]] const bool kFloatRegistered = RegisterFloat();

}  // namespace
}  // namespace weebill::benchmarks
