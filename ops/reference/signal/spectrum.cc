#include "ops/reference/signal/spectrum.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {
namespace {

// Transforms `count` numbers, `stride` apart, in place. `count` is a power
// of 2.
void Fft(std::complex<double>* data, int64_t count, int64_t stride) {
  for (int64_t i = 1, reversed = 0; i < count; ++i) {
    // Adds one, with the carry going down.
    int64_t bit = count / 2;
    for (; (reversed & bit) != 0; bit /= 2) reversed ^= bit;
    reversed |= bit;
    if (i < reversed) std::swap(data[i * stride], data[reversed * stride]);
  }
  for (int64_t half = 1; half < count; half *= 2) {
    const auto turn = std::polar(1.0, -std::numbers::pi / half);
    std::complex<double> twiddle = 1;
    for (int64_t k = 0; k < half; ++k, twiddle *= turn) {
      for (int64_t i = k; i < count; i += 2 * half) {
        const std::complex<double> odd = data[(i + half) * stride] * twiddle;
        data[(i + half) * stride] = data[i * stride] - odd;
        data[i * stride] += odd;
      }
    }
  }
}

// Roughly the nanoseconds that `Fft` takes.
int64_t FftWork(int64_t count) {
  return 2 * count * std::bit_width(static_cast<uint64_t>(count));
}

// Transforms of any length. By Bluestein's method, one that is no power of 2 is
// a convolution with a chirp, which longer transforms give.
class AnyLengthFft {
 public:
  static int64_t PaddedLength(int64_t length) {
    const auto bits = static_cast<uint64_t>(length);
    return std::has_single_bit(bits)
               ? length
               : static_cast<int64_t>(std::bit_ceil(2 * bits));
  }

  AnyLengthFft(int64_t length, std::complex<double>* room)
      : length_(length),
        padded_(PaddedLength(length)),
        data_(room),
        filter_(room + padded_),
        chirp_(filter_ + padded_) {
    if (padded_ == length_) return;
    std::fill_n(filter_, padded_, 0);
    for (int64_t i = 0; i < length_; ++i) {
      chirp_[i] = std::polar(
          1.0, -std::numbers::pi * (i * i % (2 * length_)) / length_);
      filter_[i] = filter_[(padded_ - i) % padded_] =
          std::conj(chirp_[i]) / static_cast<double>(padded_);
    }
    Fft(filter_, padded_, 1);
  }

  std::complex<double>* data() const { return data_; }
  int64_t work() const {
    return (padded_ == length_ ? 1 : 2) * FftWork(padded_);
  }

  void Transform() const {
    if (padded_ == length_) return Fft(data_, length_, 1);
    for (int64_t i = 0; i < length_; ++i) data_[i] *= chirp_[i];
    std::fill(data_ + length_, data_ + padded_, 0);
    Fft(data_, padded_, 1);
    // Conjugates before and after make the next transform an inverse.
    for (int64_t i = 0; i < padded_; ++i)
      data_[i] = std::conj(data_[i] * filter_[i]);
    Fft(data_, padded_, 1);
    for (int64_t i = 0; i < length_; ++i)
      data_[i] = std::conj(data_[i]) * chirp_[i];
  }

 private:
  int64_t length_;
  int64_t padded_;
  std::complex<double>* data_;
  std::complex<double>* filter_;
  std::complex<double>* chirp_;
};

}  // namespace

void RealFft(const Tensor& input, std::complex<double>* room,
             const Tensor& output, Watch watch) {
  const int64_t height = input.shape[input.rank() - 2];
  const int64_t width = input.shape.back();
  const int64_t bins = output.shape.back();
  float* to = output.as<float>();
  for (int64_t first = 0; first < input.size(); first += height * width) {
    std::copy_n(input.as<float>() + first, height * width, room);
    for (int64_t y = 0; y < height; ++y) {
      if (watch.MustStop(FftWork(width))) return;
      Fft(room + y * width, width, 1);
    }
    for (int64_t x = 0; x < bins; ++x) {
      if (watch.MustStop(FftWork(height))) return;
      Fft(room + x, height, width);
    }
    for (int64_t y = 0; y < height; ++y) {
      for (int64_t x = 0; x < bins; ++x) {
        *to++ = static_cast<float>(room[y * width + x].real());
        *to++ = static_cast<float>(room[y * width + x].imag());
      }
    }
  }
}

int64_t FourierRoom(int64_t length) {
  return 2 * AnyLengthFft::PaddedLength(length) + length;
}

void Fourier(const Tensor& input, std::complex<double>* room,
             const Tensor& output, Watch watch) {
  const int64_t length = input.shape[input.rank() - 2];
  const AnyLengthFft fft(length, room);
  const Reals from(input);
  const Reals to(output);
  for (int64_t first = 0; first < input.size(); first += 2 * length) {
    if (watch.MustStop(fft.work())) return;
    for (int64_t i = 0; i < length; ++i) {
      fft.data()[i] = {from[first + 2 * i], from[first + 2 * i + 1]};
    }
    fft.Transform();
    for (int64_t i = 0; i < length; ++i) {
      to.Set(first + 2 * i, fft.data()[i].real());
      to.Set(first + 2 * i + 1, fft.data()[i].imag());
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
