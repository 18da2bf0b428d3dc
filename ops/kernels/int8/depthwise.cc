#include "ops/kernels/int8/depthwise.h"

#include <algorithm>
#include <optional>

#include "ops/kernels/int8/arithmetic.h"

namespace weebill::ops {
namespace {

constexpr int64_t kBlock = kInt8PanelChannels;

// Past this, a plane of its own is cheaper than making another longer.
constexpr int kMaxShift = 8;

// The number of words by which `wanted` lies after `plane`, if it is part of
// it.
std::optional<int> ShiftWithin(const DepthwisePlane& plane,
                               const DepthwisePlane& wanted, int stride) {
  const int64_t distance = wanted.columns[0] - plane.columns[0];
  if (plane.rows[0] != wanted.rows[0] || distance % stride != 0 ||
      distance / stride > kMaxShift) {
    return std::nullopt;
  }
  return distance / stride;
}

}  // namespace

DepthwiseTaps::DepthwiseTaps(const Int8DepthwiseKernel& kernel,
                             const DepthwiseWindow& window)
    : kernel_(&kernel), window_(window) {
  // A word runs down a column. Where too few rows are left to fill it, it goes
  // on into the next columns.
  const int taps = kernel.taps_per_word;
  for (int row = 0; row < window.height; row += taps) {
    const int rows = std::min(taps, window.height - row);
    for (int column = 0; column < window.width; column += taps / rows) {
      AddTerm(row, rows, column);
    }
  }
}

void DepthwiseTaps::AddTerm(int first_row, int rows, int first_column) {
  const int taps = kernel_->taps_per_word;
  DepthwisePlane wanted = {};
  for (int tap = 0; tap < taps; ++tap) {
    const int row = first_row + tap % rows;
    const int column = first_column + tap / rows;
    const bool used = tap < taps / rows * rows && column < window_.width;
    wanted.rows[tap] = used ? row : -1;
    wanted.columns[tap] = int64_t{column} * window_.dilation;
    filter_taps_.push_back(used ? row * window_.width + column : -1);
  }
  for (int index = 0; index < std::ssize(planes_); ++index) {
    DepthwisePlane& plane = planes_[index];
    if (const auto shift = ShiftWithin(plane, wanted, window_.stride)) {
      plane.extra_words = *shift;
      extra_words_ = std::max(extra_words_, *shift);
      terms_.push_back({index, *shift});
      return;
    }
  }
  terms_.push_back({static_cast<int32_t>(planes_.size()), 0});
  planes_.push_back(wanted);
}

DepthwiseSchedule DepthwiseTaps::schedule() const {
  return {planes_.data(), static_cast<int>(planes_.size()),
          terms_.data(),  static_cast<int>(terms_.size()),
          extra_words_,   window_.stride};
}

size_t DepthwiseTaps::word_bytes() const {
  return kernel_->taps_per_word * kernel_->bytes_per_tap;
}

size_t DepthwiseTaps::scratch_bytes() const {
  const size_t one_block = planes_.size() * kBlock * word_bytes() *
                           (kDepthwisePiecePixels + extra_words_);
  return RoundUpTo(terms_.size() * sizeof(int64_t), 64) +
         std::max<size_t>(one_block, kDepthwisePieceBytes);
}

size_t DepthwiseTaps::PackedBytes(int64_t channels) const {
  return RoundUpTo(channels, kBlock) * terms_.size() * word_bytes();
}

// The order is block of 16 channels, term, channel, tap. The last block ends at
// the last channel, overlapping the one before, so that it loads whole vectors.
void DepthwiseTaps::Pack(const int8_t* weights, int64_t channels,
                         int32_t zero_point, int8_t* packed) const {
  const int taps = kernel_->taps_per_word;
  const int64_t lanes = std::min(channels, kBlock);
  const int64_t filter_size = window_.height * window_.width;
  for (int64_t block = 0; block < channels; block += kBlock) {
    const int8_t* first =
        weights + std::min(block, channels - lanes) * filter_size;
    for (size_t i = 0; i < filter_taps_.size(); ++i) {
      if (filter_taps_[i] < 0) continue;
      const int64_t start =
          block * filter_taps_.size() + i / taps * kBlock * taps + i % taps;
      for (int64_t lane = 0; lane < lanes; ++lane) {
        const int weight =
            first[lane * filter_size + filter_taps_[i]] - zero_point;
        const int64_t index = start + lane * taps;
        if (kernel_->bytes_per_tap == 1) {
          packed[index] = static_cast<int8_t>(weight);
        } else {
          StoreAs(packed + 2 * index, static_cast<int16_t>(weight));
        }
      }
    }
  }
}

}  // namespace weebill::ops
