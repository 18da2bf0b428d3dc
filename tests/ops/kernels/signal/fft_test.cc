#include "ops/kernels/signal/fft.h"

#include <complex>
#include <numbers>
#include <random>

#include "gtest/gtest.h"
#include "tests/support/guarded_array.h"

namespace weebill::ops {
namespace {

using Floats = test::GuardedArray<float>;
using Signal = std::vector<std::complex<double>>;

void Scramble(const Floats& floats) {
  std::mt19937 random(1);
  for (float& value : floats) {
    value = std::uniform_real_distribution<float>(-1, 1)(random);
  }
}

// Compares one bin with the transform's definition.
void ExpectBin(const float* actual, const Signal& signal, int bin) {
  std::complex<double> sum;
  for (size_t i = 0; i < signal.size(); ++i) {
    sum += signal[i] *
           std::polar(1.0, -2 * std::numbers::pi * bin * i / signal.size());
  }
  EXPECT_NEAR(actual[0], sum.real(), 1e-5) << bin << " of " << signal.size();
  EXPECT_NEAR(actual[1], sum.imag(), 1e-5) << bin << " of " << signal.size();
}

TEST(FftTest, TransformsRealRows) {
  for (int length = 2; length <= 64; length *= 2) {
    const test::GuardedArray<std::byte> table(Fft::TableBytes(length));
    Fft::FillTable(length, table.data());
    const Fft fft(length, table.data());
    const Floats scratch(fft.scratch_bytes() / sizeof(float));
    for (int rows = 1; rows <= Fft::kLanes; ++rows) {
      const Floats input(rows * length);
      const Floats output(rows * (length + 2));
      Scramble(input);
      fft.RealRows(input.data(), rows, output.data(), scratch.data());
      for (int row = 0; row < rows; ++row) {
        const float* first = &input[row * length];
        for (int bin = 0; bin <= length / 2; ++bin) {
          ExpectBin(&output[row * (length + 2) + 2 * bin],
                    Signal(first, first + length), bin);
        }
      }
    }
  }
}

TEST(FftTest, TransformsComplexColumns) {
  for (int length = 1; length <= 32; length *= 2) {
    const test::GuardedArray<std::byte> table(Fft::TableBytes(length));
    Fft::FillTable(length, table.data());
    const Fft fft(length, table.data());
    const Floats scratch(fft.scratch_bytes() / sizeof(float));
    for (int columns = 1; columns <= Fft::kLanes; ++columns) {
      const Floats data(2 * length * columns);
      Scramble(data);
      std::vector<Signal> signals(columns);
      for (int i = 0; i < length * columns; ++i) {
        signals[i % columns].emplace_back(data[2 * i], data[2 * i + 1]);
      }
      fft.ComplexColumns(data.data(), 2 * columns, columns, scratch.data());
      for (int i = 0; i < length * columns; ++i) {
        ExpectBin(&data[2 * i], signals[i % columns], i / columns);
      }
    }
  }
}

}  // namespace
}  // namespace weebill::ops
