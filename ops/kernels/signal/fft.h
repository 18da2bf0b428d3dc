#ifndef WEEBILL_OPS_KERNELS_SIGNAL_FFT_H_
#define WEEBILL_OPS_KERNELS_SIGNAL_FFT_H_

#include <cstddef>
#include <cstdint>

namespace weebill::ops {

// Fourier transforms of one length, a power of 2. Several signals are done at
// once, one in each lane of a vector, so no stage needs a shuffle. Complex
// numbers are pairs of floats.
class Fft {
 public:
  static constexpr int kLanes = 4;

  // A table depends on the length alone, and must outlive its users.
  static size_t TableBytes(int64_t length);
  static void FillTable(int64_t length, void* table);

  Fft(int64_t length, const void* table);

  // Scratch must be aligned to 16 bytes.
  size_t scratch_bytes() const { return length_ * 2 * kLanes * sizeof(float); }

  // Transforms up to `kLanes` consecutive rows of real numbers, at least 2
  // long, into rows of length/2 + 1 complex ones.
  void RealRows(const float* input, int rows, float* output,
                void* scratch) const;

  // Transforms up to `kLanes` neighbouring columns of complex numbers in place.
  // `row_stride` counts floats.
  void ComplexColumns(float* data, int64_t row_stride, int columns,
                      void* scratch) const;

 private:
  struct Number;

  void Butterflies(Number* data, int64_t count) const;

  int64_t length_;
  const float* twiddles_;     // exp(-2 pi i k / length), over half a turn.
  const uint32_t* reversed_;  // Each index, with its bits in reverse.
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_SIGNAL_FFT_H_
