#include "ops/kernels/int8/panels.h"

#include <algorithm>
#include <cstring>

#include "ops/kernels/int8/arithmetic.h"

namespace weebill::ops {
namespace {

constexpr int64_t kWidth = kInt8PanelChannels;

size_t ChannelStart(int64_t channel, size_t panel_bytes, int group) {
  return channel / kWidth * panel_bytes + channel % kWidth * group;
}

template <int kGroup>
void PackChannel(const int8_t* weights, int64_t depth, int64_t stride,
                 int8_t* packed) {
  int64_t k = 0;
  if (stride == 1) {
    for (; k + kGroup <= depth; k += kGroup) {
      std::memcpy(packed + k * kWidth, weights + k, kGroup);
    }
  }
  for (; k < depth; ++k) {
    packed[k / kGroup * kGroup * kWidth + k % kGroup] = weights[k * stride];
  }
}

// A whole panel of weights that lie channel beside channel, in loops of a fixed
// length that compilers turn into vector code.
template <int kGroup>
void PackPanel(const int8_t* weights, int64_t depth, int64_t stride,
               int8_t* packed) {
  int64_t k = 0;
  for (; k + kGroup <= depth; k += kGroup) {
    int8_t groups[kWidth][kGroup];
    for (int lane = 0; lane < kWidth; ++lane) {
      WEEBILL_INT8_UNROLL
      for (int i = 0; i < kGroup; ++i)
        groups[lane][i] = weights[(k + i) * stride + lane];
    }
    std::memcpy(packed + k * kWidth, groups, sizeof(groups));
  }
  for (int lane = 0; k < depth && lane < kWidth; ++lane) {
    PackChannel<kGroup>(weights + k * stride + lane, depth - k, stride,
                        packed + k * kWidth + lane * kGroup);
  }
}

template <int kGroup>
void PackPanels(const WeightMatrix& weights, int8_t zero_point,
                size_t panel_bytes, int8_t* packed) {
  for (int64_t first = 0; first < weights.channels;
       first += kWidth, packed += panel_bytes) {
    const int8_t* source = weights.data + first * weights.channel_stride;
    const int64_t lanes = std::min(weights.channels - first, kWidth);
    std::fill_n(packed, panel_bytes, zero_point);
    if (lanes == kWidth && weights.channel_stride == 1) {
      PackPanel<kGroup>(source, weights.depth, weights.depth_stride, packed);
      continue;
    }
    for (int64_t lane = 0; lane < lanes; ++lane) {
      PackChannel<kGroup>(source + lane * weights.channel_stride, weights.depth,
                          weights.depth_stride, packed + lane * kGroup);
    }
  }
}

// Counts half bytes.
int64_t Int4Position(int64_t channel, int64_t k, size_t panel_bytes) {
  const int64_t byte =
      ChannelStart(channel, panel_bytes, 4) + k / 8 * 4 * kWidth + k % 4;
  return 2 * byte + k % 8 / 4;
}

void CopyHalfByte(const int8_t* from, int64_t source, int8_t* to,
                  int64_t target) {
  const int bits = HalfByteAt(from, source) & 15;
  to[target / 2] |= static_cast<int8_t>(bits << (target % 2 * 4));
}

}  // namespace

size_t Int8Panels::panel_bytes() const {
  return RoundUpTo(depth, std::max(group, 4)) * kWidth;
}

size_t Int8Panels::bytes() const {
  return RoundUpTo(channels, kWidth) / kWidth * panel_bytes();
}

void Int8Panels::Pack(const WeightMatrix& weights, int8_t zero_point,
                      int8_t* packed) const {
  const auto pack = group == 2   ? PackPanels<2>
                    : group == 4 ? PackPanels<4>
                                 : PackPanels<8>;
  pack(weights, zero_point, panel_bytes(), packed);
}

void Int8Panels::Unpack(const int8_t* packed, int8_t* weights) const {
  for (int64_t channel = 0; channel < channels; ++channel, weights += depth) {
    const int8_t* start = packed + ChannelStart(channel, panel_bytes(), group);
    int64_t k = 0;
    for (; group == kStoredGroup && k + group <= depth; k += group) {
      std::memcpy(weights + k, start + k * kWidth, kStoredGroup);
    }
    for (; k < depth; ++k) {
      weights[k] = start[k / group * group * kWidth + k % group];
    }
  }
}

size_t Int4Panels::panel_bytes() const {
  return RoundUpTo(depth, 8) / 2 * kWidth;
}

size_t Int4Panels::bytes() const {
  return RoundUpTo(channels, kWidth) / kWidth * panel_bytes();
}

void Int4Panels::Pack(const WeightMatrix& weights, int8_t* packed) const {
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (int64_t k = 0; k < depth; ++k) {
      CopyHalfByte(weights.data,
                   channel * weights.channel_stride + k * weights.depth_stride,
                   packed, Int4Position(channel, k, panel_bytes()));
    }
  }
}

void Int4Panels::Unpack(const int8_t* packed, int8_t* weights) const {
  for (int64_t channel = 0; channel < channels; ++channel) {
    for (int64_t k = 0; k < depth; ++k) {
      CopyHalfByte(packed, Int4Position(channel, k, panel_bytes()), weights,
                   channel * depth + k);
    }
  }
}

void SumWeights(const WeightMatrix& weights, int32_t zero_point,
                int32_t* sums) {
  int64_t channel = 0;
  for (; weights.channel_stride == 1 && channel + kWidth <= weights.channels;
       channel += kWidth) {
    uint32_t lanes[kWidth] = {};
    for (int64_t k = 0; k < weights.depth; ++k) {
      const int8_t* row = weights.data + k * weights.depth_stride + channel;
      for (int lane = 0; lane < kWidth; ++lane)
        lanes[lane] += row[lane] - zero_point;
    }
    std::memcpy(sums + channel, lanes, sizeof(lanes));
  }
  for (; channel < weights.channels; ++channel) {
    const int8_t* first = weights.data + channel * weights.channel_stride;
    int64_t sum = -zero_point * weights.depth;
    if (weights.depth_stride == 1) {
      sum += SumBytes(first, weights.depth);
    } else {
      for (int64_t k = 0; k < weights.depth; ++k) {
        sum += first[k * weights.depth_stride];
      }
    }
    sums[channel] = static_cast<int32_t>(sum);
  }
}

bool PairsFit16Bits(const WeightMatrix& weights, int8_t zero_point) {
  if (zero_point == -128 && weights.depth % 4 != 0) return false;
  for (int64_t channel = 0; channel < weights.channels; ++channel) {
    const int8_t* first = weights.data + channel * weights.channel_stride;
    for (int64_t k = 2; k < weights.depth; ++k) {
      if (first[k * weights.depth_stride] == -128 &&
          first[(k - 2) * weights.depth_stride] == -128) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace weebill::ops
