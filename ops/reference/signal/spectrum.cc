#include "ops/reference/signal/spectrum.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weebill::ops::reference {
namespace {

// Transforms `count` numbers, `stride` apart, in place. `count` is a power
// of 2.
void Fft(std::complex<double>* data, int64_t count, int64_t stride) {
  for (int64_t i = 0; i < count; ++i) {
    int64_t reversed = 0;
    for (int64_t bit = 1; bit < count; bit *= 2) {
      reversed = 2 * reversed + ((i & bit) != 0 ? 1 : 0);
    }
    if (i < reversed) std::swap(data[i * stride], data[reversed * stride]);
  }
  for (int64_t half = 1; half < count; half *= 2) {
    for (int64_t k = 0; k < half; ++k) {
      const auto twiddle = std::polar(1.0, -std::numbers::pi * k / half);
      for (int64_t i = k; i < count; i += 2 * half) {
        const std::complex<double> odd = data[(i + half) * stride] * twiddle;
        data[(i + half) * stride] = data[i * stride] - odd;
        data[i * stride] += odd;
      }
    }
  }
}

}  // namespace

void RealFft(const Tensor& input, std::complex<double>* room,
             const Tensor& output) {
  const int64_t height = input.shape[input.rank() - 2];
  const int64_t width = input.shape.back();
  const int64_t bins = output.shape.back();
  float* to = output.as<float>();
  for (int64_t first = 0; first < input.size(); first += height * width) {
    std::copy_n(input.as<float>() + first, height * width, room);
    for (int64_t y = 0; y < height; ++y) Fft(room + y * width, width, 1);
    for (int64_t x = 0; x < bins; ++x) Fft(room + x, height, width);
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = 0; x < bins; ++x) {
        *to++ = static_cast<float>(room[y * width + x].real());
        *to++ = static_cast<float>(room[y * width + x].imag());
      }
    }
  }
}

void ComplexPart(schema::ComplexFunction function, const Tensor& input,
                 const Tensor& output) {
  const float* pairs = input.as<float>();
  float* to = output.as<float>();
  const int64_t count = output.size();
  if (function != schema::ComplexFunction::kMagnitude) {
    const int part = function == schema::ComplexFunction::kReal ? 0 : 1;
    for (int64_t i = 0; i < count; ++i) to[i] = pairs[2 * i + part];
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    // No float's square overflows a double.
    const double real = pairs[2 * i];
    const double imaginary = pairs[2 * i + 1];
    to[i] = static_cast<float>(std::sqrt(real * real + imaginary * imaginary));
  }
}

}  // namespace weebill::ops::reference
