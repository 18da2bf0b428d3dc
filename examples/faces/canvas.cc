#include "canvas.h"

#include <stb_image.h>
#include <stb_image_write.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stdexcept>

namespace faces {

Canvas::Canvas(const std::string& path)
    : pixels_(stbi_load(path.c_str(), &width_, &height_, nullptr, 3),
              stbi_image_free) {
  if (!pixels_) {
    throw std::runtime_error("cannot read " + path + " as a JPEG, PNG or BMP");
  }
}

weebill::Picture Canvas::AsPicture() const {
  return {.format = weebill::PixelFormat::kRgb,
          .width = width_,
          .height = height_,
          .planes = {{{pixels_.get(), size_t{3} * width_ * height_}}}};
}

void Canvas::DrawDot(weebill::Point at, const Color& color) {
  const bool inside = at.x >= 0 && at.x < static_cast<float>(width_) &&
                      at.y >= 0 && at.y < static_cast<float>(height_);
  if (!inside) return;
  const int size = 2 + std::min(width_, height_) / 1000;
  const int left = std::max(static_cast<int>(std::lround(at.x)) - size / 2, 0);
  const int top = std::max(static_cast<int>(std::lround(at.y)) - size / 2, 0);
  for (int y = top; y < std::min(top + size, height_); ++y) {
    for (int x = left; x < std::min(left + size, width_); ++x) {
      std::ranges::copy(color, pixels_.get() + 3 * (int64_t{y} * width_ + x));
    }
  }
}

void Canvas::DrawOutline(const std::array<weebill::Point, 4>& corners,
                         const Color& color) {
  const int steps = width_ + height_;
  weebill::Point from = corners.back();
  for (const weebill::Point to : corners) {
    for (int i = 0; i < steps; ++i) {
      const float part = static_cast<float>(i) / static_cast<float>(steps);
      DrawDot({std::lerp(from.x, to.x, part), std::lerp(from.y, to.y, part)},
              color);
    }
    from = to;
  }
}

void Canvas::WritePng(const std::string& path) const {
  if (stbi_write_png(path.c_str(), width_, height_, 3, pixels_.get(), 0) == 0) {
    throw std::runtime_error("cannot write " + path);
  }
}

}  // namespace faces
