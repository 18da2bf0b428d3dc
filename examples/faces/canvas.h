#ifndef WEEBILL_EXAMPLES_FACES_CANVAS_H_
#define WEEBILL_EXAMPLES_FACES_CANVAS_H_

#include <array>
#include <cstdint>
#include <memory>
#include <string>

#include "weebill/picture.h"

namespace faces {

using Color = std::array<uint8_t, 3>;

// An RGB picture to draw on. Reading and writing throw `std::runtime_error`.
class Canvas {
 public:
  explicit Canvas(const std::string& path);

  weebill::Picture AsPicture() const;
  void DrawDot(weebill::Point at, const Color& color);
  void DrawOutline(const std::array<weebill::Point, 4>& corners,
                   const Color& color);
  void WritePng(const std::string& path) const;

 private:
  int width_ = 0;
  int height_ = 0;
  std::unique_ptr<uint8_t, void (*)(void*)> pixels_;
};

}  // namespace faces

#endif  // WEEBILL_EXAMPLES_FACES_CANVAS_H_
