#include "ops/kernels/picture/average.h"

#include <algorithm>
#include <cmath>

namespace weebill::ops {
namespace {

// A triangle filter on one axis, cut off at the picture's edges.
struct Triangle {
  Triangle(double at, double reach, int size) : center(at), radius(reach) {
    if (at < -0.5 || at > size - 0.5) {
      center = std::clamp(at, 0.0, size - 1.0);
      radius = 1;
    }
    first = static_cast<int>(std::max(center - radius + 1, 0.0));
    last = static_cast<int>(std::min(center + radius, size - 1.0));
  }

  // Not yet divided by the sum of them all.
  double Weight(int pixel) const { return radius - std::abs(pixel - center); }

  double center;
  double radius;
  int first;
  int last;
};

// Consecutive columns of a plane, each averaged over a filter's rows.
class ColumnMeans {
 public:
  ColumnMeans(const WarpKernels& kernels, const PixelPlane& plane)
      : kernels_(kernels), plane_(plane) {}

  void Forget() { end_ = first_; }

  // The channels of a column. If it must compute them, it goes on towards
  // `last_wanted`.
  const float* At(int column, int last_wanted, const Triangle& rows) {
    if (column < first_ || column >= end_) Compute(column, last_wanted, rows);
    return means_ + int64_t{column - first_} * plane_.pixel_stride;
  }

 private:
  static constexpr int kCapacity = 1024;

  void Compute(int column, int last_wanted, const Triangle& rows) {
    const int stride = plane_.pixel_stride;
    const int more =
        std::min(last_wanted - column, (kCapacity - plane_.channels) / stride);
    const int bytes = more * stride + plane_.channels;
    first_ = column;
    end_ = column + more + 1;
    std::fill_n(means_, (bytes + kPixelGroup - 1) & -kPixelGroup, 0.0F);
    double total = 0;
    for (int y = rows.first; y <= rows.last; ++y) total += rows.Weight(y);
    const double share = 1 / total;
    const uint8_t* top = plane_.data + int64_t{column} * stride;
    for (int y = rows.first; y <= rows.last; ++y) {
      kernels_.add_row(top + int64_t{y >> plane_.shift} * plane_.row_stride,
                       bytes, static_cast<float>(rows.Weight(y) * share),
                       means_);
    }
  }

  const WarpKernels& kernels_;
  const PixelPlane& plane_;
  int first_ = 0;
  int end_ = 0;
  float means_[kCapacity];
};

}  // namespace

void AveragePixels(const WarpKernels& kernels, const PixelPlane& plane,
                   const SampleGrid& line, const FilterRadius& radius,
                   TileChannel* samples, int at) {
  const int count = line.width;
  const auto columns_of = [&](int i) {
    return Triangle(line.first.x + i * line.next_point.x, radius.x,
                    plane.width);
  };
  // The points of a level line share their rows, and so their columns' means.
  // Those are computed ahead, so the points are taken from left to right.
  const bool level = line.next_point.y == 0;
  const bool backwards = line.next_point.x < 0;
  const int last_of_line = columns_of(backwards ? 0 : count - 1).last;
  ColumnMeans means(kernels, plane);
  for (int done = 0; done < count; ++done) {
    const int i = backwards ? count - 1 - done : done;
    const Triangle columns = columns_of(i);
    const Triangle rows(line.first.y + i * line.next_point.y, radius.y,
                        plane.height);
    const int last = std::max(columns.last, level ? last_of_line : 0);
    if (!level) means.Forget();
    double sums[3] = {};
    double total = 0;
    for (int x = columns.first; x <= columns.last; ++x) {
      const float* mean = means.At(x >> plane.shift, last >> plane.shift, rows);
      const double weight = columns.Weight(x);
      total += weight;
      sums[0] += weight * mean[0];
      if (plane.channels > 1) sums[1] += weight * mean[1];
      if (plane.channels > 2) sums[2] += weight * mean[2];
    }
    for (int c = 0; c < plane.channels; ++c) {
      samples[c][at + i] = static_cast<float>(sums[c] / total);
    }
  }
}

}  // namespace weebill::ops
