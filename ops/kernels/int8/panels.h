#ifndef WEEBILL_OPS_KERNELS_INT8_PANELS_H_
#define WEEBILL_OPS_KERNELS_INT8_PANELS_H_

// The layouts of packed integer weights.

#include <cstddef>
#include <cstdint>

#include "ops/kernels/int8/output.h"

namespace weebill::ops {

// Weights as they come: element (channel, k) is at
// `channel * channel_stride + k * depth_stride`.
struct WeightMatrix {
  const int8_t* data;
  int64_t channels;
  int64_t depth;
  int64_t channel_stride;
  int64_t depth_stride;
};

// Panels of 16 channels, one after another. A panel holds `group` consecutive
// weights of each of its channels, then the next `group`, and so on. The depth
// is padded to a multiple of 4, and of `group`. Padding holds the zero point,
// so whatever meets it adds nothing.
struct Int8Panels {
  // The group of `Layout::kInt8Panels`, which most microkernels read as it is.
  static constexpr int kStoredGroup = 4;

  int64_t channels;
  int64_t depth;
  int group = kStoredGroup;

  size_t panel_bytes() const;
  size_t bytes() const;
  void Pack(const WeightMatrix& weights, int8_t zero_point,
            int8_t* packed) const;
  // To [channels, depth].
  void Unpack(const int8_t* packed, int8_t* weights) const;
};

// `Layout::kInt4Panels`: the same with 8 weights of a channel in 4 bytes, the
// first four in the low halves. The depth is padded with zeros to a multiple of
// 8. Unpacked weights lie two to a byte, the low half first, and the strides
// count weights.
struct Int4Panels {
  int64_t channels;
  int64_t depth;

  size_t panel_bytes() const;
  size_t bytes() const;
  // These write over zeros.
  void Pack(const WeightMatrix& weights, int8_t* packed) const;
  void Unpack(const int8_t* packed, int8_t* weights) const;
};

// One of the int4 weights that lie two to a byte.
inline int8_t HalfByteAt(const int8_t* bytes, int64_t index) {
  return static_cast<int8_t>(bytes[index >> 1] << (index & 1 ? 0 : 4)) >> 4;
}

// For each channel, the sum of its weights less the zero point, modulo 2^32.
void SumWeights(const WeightMatrix& weights, int32_t zero_point, int32_t* sums);

// Whether the products at depths k and k + 2 add up in 16 bits for any input.
// They overflow only where both weights are -128.
bool PairsFit16Bits(const WeightMatrix& weights, int8_t zero_point);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_PANELS_H_
