#include "ops/kernels/picture/warp.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <deque>
#include <vector>

#include "tests/ops/kernels/elementwise/row_test.h"

namespace weebill::ops {
namespace {

using test::GuardedArray;

// The weight of each pixel along an axis, for a point in the picture's
// coordinates.
std::vector<double> FilterWeights(double at, double radius, int size) {
  if (at < 0 || at > size) radius = 1;
  at = std::clamp<double>(at, 0, size);
  std::vector<double> weights(size);
  double total = 0;
  for (int i = 0; i < size; ++i) {
    total += weights[i] = std::max(1 - std::abs(i + 0.5 - at) / radius, 0.0);
  }
  for (double& weight : weights) weight /= total;
  return weights;
}

std::array<double, 3> ReferenceColor(const WarpSource& source,
                                     const std::vector<double>& columns,
                                     const std::vector<double>& rows) {
  std::array<double, 3> color = {};
  for (int y = 0; y < rows.size(); ++y) {
    for (int x = 0; rows[y] != 0 && x < columns.size(); ++x) {
      for (int p = 0, c = 0; p < source.plane_count; ++p) {
        const PixelPlane& plane = source.planes[p];
        const int offset = (y >> plane.shift) * plane.row_stride +
                           (x >> plane.shift) * plane.pixel_stride;
        for (int k = 0; k < plane.channels; ++k) {
          color[c++] += rows[y] * columns[x] * plane.data[offset + k];
        }
      }
    }
  }
  if (!source.mix) return color;
  std::array<double, 3> mixed = {};
  for (int c = 0; c < 3; ++c) {
    mixed[c] = source.mix->offsets[c];
    for (int k = 0; k < 3; ++k)
      mixed[c] += source.mix->weights[c][k] * color[k];
    mixed[c] = std::clamp<double>(mixed[c], 0, 255);
  }
  return mixed;
}

// One output pixel by the plainest loops, before scaling.
std::array<double, 3> ReferencePixel(const Warp& warp, int column, int row) {
  const auto& [source, geometry, output] = warp;
  const std::array<double, 6>& m = geometry.matrix;
  const double x = m[0] * (column + 0.5) + m[1] * (row + 0.5) + m[2];
  const double y = m[3] * (column + 0.5) + m[4] * (row + 0.5) + m[5];
  const int width = source.planes[0].width;
  const int height = source.planes[0].height;
  const bool outside = x < 0 || x > width || y < 0 || y > height;
  if (column < geometry.columns.first || column >= geometry.columns.end ||
      row < geometry.rows.first || row >= geometry.rows.end ||
      (outside && !geometry.repeat_edges)) {
    return {output.padding[0], output.padding[1], output.padding[2]};
  }
  const FilterRadius radius = geometry.average.value_or(FilterRadius());
  std::array<double, 3> color =
      ReferenceColor(source, FilterWeights(x, radius.x, width),
                     FilterWeights(y, radius.y, height));
  if (source.reversed) std::ranges::reverse(color);
  return color;
}

// Clamped for bytes, but not rounded.
std::vector<double> ReferenceWarp(const Warp& warp) {
  const WarpOutput& output = warp.output;
  const int area = warp.geometry.width * warp.geometry.height;
  const double lowest = output.element == PixelElement::kInt8 ? -128 : 0;
  std::vector<double> values(size_t{1} * area * output.channels);
  for (int i = 0; i < area; ++i) {
    const std::array<double, 3> pixel =
        ReferencePixel(warp, i % warp.geometry.width, i / warp.geometry.width);
    for (int c = 0; c < output.channels; ++c) {
      double value = pixel[c] * output.scales[c].gain + output.scales[c].offset;
      if (output.element != PixelElement::kFloat32) {
        value = std::clamp(value, lowest, lowest + 255);
      }
      values[output.planar ? c * area + i : i * output.channels + c] = value;
    }
  }
  return values;
}

class WarpKernelTest : public test::RowTest<WarpKernels> {
 protected:
  float Real(float low, float high) {
    return std::uniform_real_distribution(low, high)(random);
  }

  // It ends with its last pixel, against an unreadable page.
  PixelPlane RandomPlane(int width, int height, int channels, int shift) {
    const int pixel_stride = channels + (Between(0, 1) * Between(0, 7));
    const int row_bytes = ((width - 1) >> shift) * pixel_stride + channels;
    const int row_stride = row_bytes + Between(0, 1) * Between(0, 9);
    const int bytes = ((height - 1) >> shift) * row_stride + row_bytes;
    Randomize(memory_.emplace_back(bytes, test::kGuards[Between(0, 3) / 3]));
    return {memory_.back().data(),
            bytes,
            row_stride,
            pixel_stride,
            channels,
            width,
            height,
            shift};
  }

  WarpSource RandomSource(int width, int height) {
    memory_.clear();
    WarpSource source = {.plane_count = Between(1, 3)};
    const bool rgb = source.plane_count == 1 && Between(0, 2) > 0;
    source.planes[0] = RandomPlane(width, height, rgb ? 3 : 1, 0);
    for (int p = 1; p < source.plane_count; ++p) {
      source.planes[p] = RandomPlane(width, height, 4 - source.plane_count, 1);
    }
    if (source.plane_count == 1 && !rgb) {
      source.mix = {{{1}, {1}, {1}}};
    } else if (Between(0, 1) == 0) {
      ColorMix& mix = source.mix.emplace();
      for (int c = 0; c < 3; ++c) {
        mix.offsets[c] = Real(-20, 100);
        for (float& weight : mix.weights[c]) weight = Real(-0.5F, 1);
      }
    }
    return source;
  }

  PixelSpan RandomSpan(int size) {
    if (Between(0, 2) > 0) return {0, size};
    return {Between(0, size / 2), Between(size / 2, size)};
  }

  // Level, upright or at any angle, and around or across the picture's edges.
  WarpGeometry RandomGeometry(int picture_width, int picture_height) {
    const int width = static_cast<int>(
        test::kAwkwardCounts[Between(0, std::size(test::kAwkwardCounts) - 1)]);
    const int height = Between(1, width < 40 ? 80 : 10);
    const int kind = Between(0, 2);
    const auto step = [&](bool moves, int from, int to) {
      return moves ? Real(-1.5F, 1.5F) * from / to : 0.0;
    };
    std::array<double, 6> m = {step(kind != 1, picture_width, width),
                               step(kind != 0, picture_width, height),
                               Real(0, 1) * picture_width,
                               step(kind != 0, picture_height, width),
                               step(kind != 1, picture_height, height),
                               Real(0, 1) * picture_height};
    m[2] -= (m[0] * width + m[1] * height) / 2;
    m[5] -= (m[3] * width + m[4] * height) / 2;
    WarpGeometry geometry = {width,
                             height,
                             m,
                             RandomSpan(width),
                             RandomSpan(height),
                             Between(0, 1) == 0};
    if (Between(0, 2) == 0) geometry.average = {Real(1, 9), Real(1, 9)};
    return geometry;
  }

  template <typename T>
  void Check(const WarpSource& source, const WarpGeometry& geometry,
             PixelElement element) {
    Warp warp = {source,
                 geometry,
                 {element, Between(0, 2) > 0 ? 3 : 1, Between(0, 1) == 0}};
    warp.source.reversed = warp.output.channels == 3 && Between(0, 1) == 0;
    for (int c = 0; c < 3; ++c) {
      warp.output.scales[c] = {Real(-1.2F, 1.2F), Real(-100, 100)};
      warp.output.padding[c] = Real(0, 255);
    }
    std::vector<double> expected = ReferenceWarp(warp);
    const GuardedArray<T> stored(expected.size(), test::kGuards[Between(0, 1)]);
    RunWarp(GetParam(), warp, stored.data());
    std::vector<double> actual(stored.begin(), stored.end());
    // Positions and weights are rounded to 1/16384, which moves a sample by
    // about 0.02 at most. The mix and the gain may multiply that by 3.
    ASSERT_TRUE(test::AllClose<double>(actual, expected, 0,
                                       sizeof(T) == 1 ? 0.56 : 0.06));
  }

 private:
  std::deque<GuardedArray<uint8_t>> memory_;
};

TEST_P(WarpKernelTest, AgreesWithPlainLoopsAndStaysInsideThePlanes) {
  for (int round = 0; round < 150 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const int largest = round % 4 == 0 ? 4 : 24;
    const int width = Between(1, largest);
    const int height = Between(1, largest);
    const WarpSource source = RandomSource(width, height);
    const WarpGeometry geometry = RandomGeometry(width, height);
    if (round % 3 == 0) Check<float>(source, geometry, PixelElement::kFloat32);
    if (round % 3 == 1) Check<uint8_t>(source, geometry, PixelElement::kUint8);
    if (round % 3 == 2) Check<int8_t>(source, geometry, PixelElement::kInt8);
  }
}

// Such steps lie on the borders between the ways of loading.
TEST_P(WarpKernelTest, ShrinksByWholeNumbers) {
  for (int round = 0; round < 90 && !HasFailure(); ++round) {
    SCOPED_TRACE(round);
    const int step = round % 3 > 0 ? 2 : Between(1, 15);
    const int width = Between(16, 33);
    const int height = Between(1, 3);
    // The picture may be a pixel smaller or larger, on any side.
    const auto margin = [&] { return Between(0, 1) * Between(-1, 1); };
    const int left = margin();
    const int top = margin();
    const WarpSource source =
        RandomSource(left + step * width + margin(),
                     std::max(top + 2 * height + margin(), 1));
    Check<float>(source,
                 {width,
                  height,
                  {1.0 * step, 0, 1.0 * left, 0, 2, 1.0 * top},
                  {0, width},
                  {0, height},
                  true},
                 PixelElement::kFloat32);
  }
}

TEST_P(WarpKernelTest, HalvesUpToThePlanesLastByte) {
  for (const int stride : {3, 4}) {
    for (int spare = 0; spare <= 17; ++spare) {
      const int bytes = 127 * stride + 3 + spare;
      GuardedArray<uint8_t> pixels(bytes, test::Guard::kEnd);
      Randomize(pixels);
      Check<float>(
          {{{{pixels.data(), bytes, 32 * stride, stride, 3, 32, 4, 0}}}},
          {16, 2, {2, 0, 0, 0, 2, 0}, {0, 16}, {0, 2}}, PixelElement::kFloat32);
    }
  }
}

TEST_P(WarpKernelTest, AveragesMoreColumnsThanItKeepsAtOnce) {
  for (int round = 0; round < 6; ++round) {
    const double step = round % 2 == 0 ? 800 : -800;
    Check<float>(RandomSource(2400, 3),
                 {3,
                  1,
                  {step, 0, 1200 - 1.5 * step, 0, 3, 0},
                  {0, 3},
                  {0, 1},
                  false,
                  FilterRadius{800, 3}},
                 PixelElement::kFloat32);
  }
}

TEST_P(WarpKernelTest, SamplesWithVectorsAwayFromThePlanesEnd) {
  const std::vector<uint8_t> bytes(400, 9);
  const PixelPlane plane = {bytes.data(), 400, 40, 4, 3, 10, 10, 0};
  TileChannel samples[3];
  EXPECT_TRUE(GetParam().sample(
      plane, {{0, 0}, {0.5, 0}, {0, 3}, kPixelGroup, 3}, samples, 0));
  EXPECT_EQ(samples[2][3 * kPixelGroup - 1], 9);
}

WEEBILL_TEST_EACH_ROW(WarpKernelTest, WarpKernelTable());

}  // namespace
}  // namespace weebill::ops
