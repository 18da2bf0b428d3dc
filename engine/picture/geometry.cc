// Where in a picture each pixel of an input comes from.

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "engine/picture/plan.h"
#include "graph/status.h"

namespace weebill::engine {
namespace {

// A side of the region: its direction in the picture, and its length.
struct Side {
  double x;
  double y;
  double length;

  Side Reversed() const { return {-x, -y, length}; }
};

// The sides along which the input's rows and columns run.
struct Sides {
  Side across;
  Side down;
};

absl::Status CheckRegion(const Region& region) {
  constexpr int kFarthest = 1'000'000;
  const auto in_reach = [](float x) { return std::abs(x) <= kFarthest; };
  if (in_reach(region.center_x) && in_reach(region.center_y) &&
      in_reach(region.width) && in_reach(region.height) &&
      in_reach(region.angle) && region.width > 0 && region.height > 0) {
    return absl::OkStatus();
  }
  return graph::Invalid(
      "the region is ", region.width, "x", region.height, " at (",
      region.center_x, ", ", region.center_y, ") with the angle ", region.angle,
      ", but needs a positive size, and no number beyond ", kFarthest);
}

Sides SidesOf(const Region& region, const PictureOptions& options) {
  // Quarter turns are kept out of the sine and cosine, so that they are exact.
  const int quarters = static_cast<int>(region.angle / 90);
  const double rest = (region.angle - 90.0 * quarters) * std::numbers::pi / 180;
  double x = std::cos(rest);
  double y = std::sin(rest);
  for (int i = 0; i < (quarters & 3); ++i) x = -std::exchange(y, x);
  Sides sides = {{x, y, region.width}, {-y, x, region.height}};
  for (int i = 0; i < (options.rotation / 90 & 3); ++i) {
    sides = {sides.down.Reversed(), sides.across};
  }
  if (options.mirror) sides.across = sides.across.Reversed();
  return sides;
}

// Takes the size that the model has, or else the one that is asked for, or 0.
absl::Status ChooseSize(const char* name, int asked, int64_t& size) {
  if (size == kDynamic) {
    size = asked;
    if (asked == 0) return absl::OkStatus();
  }
  if (asked != 0 && asked != size) {
    return graph::Invalid("the ", name, " asked for is ", asked,
                          ", but the model takes ", size);
  }
  if (size >= 1 && size <= Picture::kMaxSize) return absl::OkStatus();
  return graph::Invalid("the input's ", name, " is ", size,
                        ", but must be from 1 to ", Picture::kMaxSize);
}

int WholePixels(double length) {
  return static_cast<int>(std::clamp<double>(length + 0.5, 1, INT32_MAX));
}

absl::Status ChooseSizes(const PictureOptions& options, const Sides& sides,
                         int64_t& width, int64_t& height) {
  WEEBILL_RETURN_IF_ERROR(ChooseSize("width", options.width, width));
  WEEBILL_RETURN_IF_ERROR(ChooseSize("height", options.height, height));
  double scale = 1;
  if (width != 0) scale = static_cast<double>(width) / sides.across.length;
  if (height != 0) scale = static_cast<double>(height) / sides.down.length;
  if (width == 0) width = WholePixels(sides.across.length * scale);
  if (height == 0) height = WholePixels(sides.down.length * scale);
  WEEBILL_RETURN_IF_ERROR(ChooseSize("width", 0, width));
  return ChooseSize("height", 0, height);
}

// Makes the spans smaller for a letterbox, and the sides shorter for a crop.
void ApplyFit(Fit fit, Sides& sides, ops::WarpGeometry& geometry) {
  const double scale_x = geometry.width / sides.across.length;
  const double scale_y = geometry.height / sides.down.length;
  int columns = geometry.width;
  int rows = geometry.height;
  if (fit == Fit::kLetterbox) {
    columns = WholePixels(sides.across.length * std::min(scale_x, scale_y));
    rows = WholePixels(sides.down.length * std::min(scale_x, scale_y));
  } else if (fit == Fit::kCrop) {
    sides.across.length = columns / std::max(scale_x, scale_y);
    sides.down.length = rows / std::max(scale_x, scale_y);
  }
  const int left = (geometry.width - columns) / 2;
  const int top = (geometry.height - rows) / 2;
  geometry.columns = {left, left + columns};
  geometry.rows = {top, top + rows};
}

// Lays the spans over the sides, with their middle on the region's centre.
std::array<double, 6> MatrixOf(const Region& region, const Sides& sides,
                               ops::PixelSpan columns, ops::PixelSpan rows) {
  const double across = sides.across.length / (columns.end - columns.first);
  const double down = sides.down.length / (rows.end - rows.first);
  std::array<double, 6> m = {sides.across.x * across, sides.down.x * down,
                             region.center_x,         sides.across.y * across,
                             sides.down.y * down,     region.center_y};
  const double middle_x = (columns.first + columns.end) / 2.0;
  const double middle_y = (rows.first + rows.end) / 2.0;
  m[2] -= m[0] * middle_x + m[1] * middle_y;
  m[5] -= m[3] * middle_x + m[4] * middle_y;
  return m;
}

}  // namespace

absl::Status PlanGeometry(const Picture& picture, const PictureOptions& options,
                          int64_t width, int64_t height,
                          ops::WarpGeometry& geometry) {
  const auto frame_width = static_cast<float>(picture.width);
  const auto frame_height = static_cast<float>(picture.height);
  const Region region = options.region.value_or(
      Region{frame_width / 2, frame_height / 2, frame_width, frame_height});
  WEEBILL_RETURN_IF_ERROR(CheckRegion(region));
  if (options.rotation % 90 != 0) {
    return graph::Invalid("the rotation is ", options.rotation,
                          ", but must be a multiple of 90; a region may have "
                          "any angle");
  }
  Sides sides = SidesOf(region, options);
  WEEBILL_RETURN_IF_ERROR(ChooseSizes(options, sides, width, height));
  geometry.width = static_cast<int>(width);
  geometry.height = static_cast<int>(height);
  geometry.repeat_edges = options.repeat_edges;
  ApplyFit(options.fit, sides, geometry);
  geometry.matrix = MatrixOf(region, sides, geometry.columns, geometry.rows);
  if (options.antialias) {
    const std::array<double, 6>& m = geometry.matrix;
    geometry.average = {std::sqrt(std::max(m[0] * m[0] + m[1] * m[1], 1.0)),
                        std::sqrt(std::max(m[3] * m[3] + m[4] * m[4], 1.0))};
  }
  return absl::OkStatus();
}

}  // namespace weebill::engine
