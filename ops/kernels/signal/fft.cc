#include "ops/kernels/signal/fft.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace weebill::ops {

// One complex number of each signal. Every baseline CPU has vectors this wide.
struct Fft::Number {
  using Lanes = float __attribute__((vector_size(kLanes * sizeof(float))));

  // Reads lanes that are `stride` floats apart. Those past `count` repeat one.
  static Number Load(const float* from, int64_t stride, int count) {
    const float* b = from + std::min(1, count - 1) * stride;
    const float* c = from + std::min(2, count - 1) * stride;
    const float* d = from + std::min(3, count - 1) * stride;
    return {Lanes{from[0], b[0], c[0], d[0]}, Lanes{from[1], b[1], c[1], d[1]}};
  }

  void Store(float* to, int64_t stride, int count) const {
#pragma GCC unroll 4
    for (int lane = 0; lane < kLanes; ++lane) {
      if (lane == count) return;
      to[lane * stride] = re[lane];
      to[lane * stride + 1] = im[lane];
    }
  }

  Number operator+(const Number& b) const { return {re + b.re, im + b.im}; }
  Number operator-(const Number& b) const { return {re - b.re, im - b.im}; }
  Number Turned(float cosine, float sine) const {
    return {re * cosine - im * sine, re * sine + im * cosine};
  }

  Lanes re;
  Lanes im;
};

size_t Fft::TableBytes(int64_t length) {
  return length * sizeof(uint32_t) + (length + 2) * sizeof(float);
}

void Fft::FillTable(int64_t length, void* table) {
  auto* reversed = static_cast<uint32_t*>(table);
  reversed[0] = 0;
  for (int64_t i = 1; i < length; ++i) {
    reversed[i] = reversed[i / 2] / 2 + i % 2 * (length / 2);
  }
  float* twiddles = static_cast<float*>(table) + length;
  for (int64_t k = 0; k <= length / 2; ++k) {
    const double angle = -2 * std::numbers::pi * k / length;
    twiddles[2 * k] = static_cast<float>(std::cos(angle));
    twiddles[2 * k + 1] = static_cast<float>(std::sin(angle));
  }
  // The sine of half a turn must be exact, for the last bin to be real.
  twiddles[length + 1] = 0;
}

Fft::Fft(int64_t length, const void* table)
    : length_(length),
      twiddles_(static_cast<const float*>(table) + length),
      reversed_(static_cast<const uint32_t*>(table)) {}

// Radix 2, on `count` numbers that are in bit-reversed order.
void Fft::Butterflies(Number* data, int64_t count) const {
  for (int64_t half = 1, step = length_; half < count; half *= 2, step /= 2) {
    for (int64_t k = 0; k < half; ++k) {
      const float cosine = twiddles_[k * step];
      const float sine = twiddles_[k * step + 1];
      for (int64_t i = k; i < count; i += 2 * half) {
        const Number even = data[i];
        const Number odd = data[i + half].Turned(cosine, sine);
        data[i] = even + odd;
        data[i + half] = even - odd;
      }
    }
  }
}

void Fft::RealRows(const float* input, int rows, float* output,
                   void* scratch) const {
  // Neighbouring samples pair up into a complex signal of half the length.
  auto* data = static_cast<Number*>(scratch);
  const int64_t half = length_ / 2;
  for (int64_t i = 0; i < half; ++i) {
    data[reversed_[2 * i]] = Number::Load(input + 2 * i, length_, rows);
  }
  Butterflies(data, half);
  // Symmetry then parts the spectra of the even and the odd samples.
  for (int64_t k = 0; k <= half; ++k) {
    const Number a = data[k & (half - 1)];
    const Number b = data[(half - k) & (half - 1)];
    const Number even = {(a.re + b.re) * 0.5f, (a.im - b.im) * 0.5f};
    const Number odd = {(a.im + b.im) * 0.5f, (b.re - a.re) * 0.5f};
    (even + odd.Turned(twiddles_[2 * k], twiddles_[2 * k + 1]))
        .Store(output + 2 * k, length_ + 2, rows);
  }
}

void Fft::ComplexColumns(float* data, int64_t row_stride, int columns,
                         void* scratch) const {
  auto* numbers = static_cast<Number*>(scratch);
  for (int64_t i = 0; i < length_; ++i) {
    numbers[reversed_[i]] = Number::Load(data + i * row_stride, 2, columns);
  }
  Butterflies(numbers, length_);
  for (int64_t i = 0; i < length_; ++i) {
    numbers[i].Store(data + i * row_stride, 2, columns);
  }
}

}  // namespace weebill::ops
