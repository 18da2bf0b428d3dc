#include "ops/product/window_runs.h"

#include <algorithm>
#include <cstring>

#include "ops/product/tiling.h"

namespace weebill::ops {
namespace {

bool IsIdentity(const ConvAxis& axis) {
  return axis.taps == 1 && axis.pad == 0 && axis.input == axis.output &&
         (axis.stride == 1 || axis.input == 1);
}

// The line under row `tap` of the filter, or null.
const std::byte* LineAt(const ConvAxis& height, const void* images,
                        size_t line_bytes, int64_t image, int64_t y,
                        int64_t tap) {
  const int64_t row = height.At(y, tap);
  if (row < 0 || row >= height.input) return nullptr;
  return static_cast<const std::byte*>(images) +
         (image * height.input + row) * line_bytes;
}

}  // namespace

bool IsPointwise(const ConvShape& shape) {
  return IsIdentity(shape.height) && IsIdentity(shape.width);
}

Interior InteriorOf(const ConvAxis& axis) {
  const int64_t begin =
      std::min((axis.pad + axis.stride - 1) / axis.stride, axis.output);
  const int64_t slack = axis.input + axis.pad - axis.reach();
  const int64_t end = slack < 0 ? 0 : slack / axis.stride + 1;
  return {begin, std::clamp(end, begin, axis.output)};
}

// Hands out the scratch memory that stands in for padding.
class WindowRuns::Gatherer {
 public:
  Gatherer(const WindowRuns& runs, uint8_t fill, std::byte* spare)
      : runs_(runs), fill_(fill), spare_(spare) {}

  // Writes the pointers to the run that starts at `tap`, for `count` pixels
  // from `x` on, whose windows lie on `line`.
  void Point(const std::byte* line, int64_t tap, int64_t x, int64_t count,
             const void** entries) {
    if (line == nullptr) {
      std::fill_n(entries, count, Padding());
      return;
    }
    const ConvAxis& width = runs_.shape_.width;
    const int64_t end = x + count;
    const int64_t inner_begin = std::clamp(runs_.interior_.begin, x, end);
    const int64_t inner_end = std::clamp(runs_.interior_.end, x, end);
    for (; x < inner_begin; ++x) *entries++ = EdgeRun(line, width.At(x, tap));
    const int64_t step = width.stride * runs_.pixel_bytes_;
    const int64_t offset = width.At(x, tap) * runs_.pixel_bytes_;
    // Two at a time: a stem's pixel has few sums to pay for its pointers.
    using Pair [[gnu::vector_size(2 * sizeof(void*))]] = uintptr_t;
    const uintptr_t first = reinterpret_cast<uintptr_t>(line) + offset;
    Pair pair = {first, first + step};
    const int64_t pairs = std::max<int64_t>(inner_end - x, 0) / 2;
#pragma GCC unroll 4
    for (int64_t i = 0; i < pairs;
         ++i, pair += static_cast<uintptr_t>(2 * step)) {
      std::memcpy(static_cast<void*>(entries + 2 * i), &pair, sizeof(pair));
    }
    entries += 2 * pairs;
    x += 2 * pairs;
    if (x < inner_end)
      *entries++ = line + width.At(x++, tap) * runs_.pixel_bytes_;
    for (; x < end; ++x) *entries++ = EdgeRun(line, width.At(x, tap));
  }

 private:
  std::byte* NewRun() {
    const size_t bytes = runs_.taps_per_run_ * runs_.pixel_bytes_;
    std::byte* run = spare_;
    spare_ += bytes;
    std::memset(run, fill_, bytes);
    return run;
  }

  const std::byte* Padding() {
    if (padding_ == nullptr) padding_ = NewRun();
    return padding_;
  }

  const std::byte* EdgeRun(const std::byte* line, int64_t column) {
    const int64_t size = runs_.pixel_bytes_;
    const int64_t begin = std::max<int64_t>(column, 0);
    const int64_t end =
        std::min(column + runs_.taps_per_run_, runs_.shape_.width.input);
    if (begin >= end) return Padding();
    if (end - begin == runs_.taps_per_run_) return line + begin * size;
    std::byte* run = NewRun();
    std::memcpy(run + (begin - column) * size, line + begin * size,
                (end - begin) * size);
    return run;
  }

  const WindowRuns& runs_;
  uint8_t fill_;
  std::byte* spare_;
  const std::byte* padding_ = nullptr;
};

WindowRuns::WindowRuns(const ConvShape& shape, size_t element_size)
    : shape_(shape),
      pixel_bytes_(shape.input_channels * static_cast<int64_t>(element_size)),
      interior_(InteriorOf(shape.width)) {
  const bool whole_rows = shape.width.dilation == 1 && shape.groups == 1;
  (whole_rows ? taps_per_run_ : runs_per_row_) = shape.width.taps;
}

size_t WindowRuns::ScratchBytes(int64_t pixels) const {
  int64_t copies = 1;  // The run that is all padding.
  if (taps_per_run_ > 1) {
    const int64_t width = shape_.width.output;
    const int64_t edge = width - (interior_.end - interior_.begin);
    copies += runs() * std::min(pixels, (pixels / width + 1) * edge);
  }
  return runs() * pixels * sizeof(void*) +
         copies * taps_per_run_ * pixel_bytes_;
}

const void* const* WindowRuns::Gather(const void* images, int64_t first_pixel,
                                      int64_t pixels, uint8_t fill,
                                      void* scratch) const {
  auto* table = static_cast<const void**>(scratch);
  Gatherer gatherer(*this, fill,
                    reinterpret_cast<std::byte*>(table + runs() * pixels));
  const ConvAxis& height = shape_.height;
  const size_t line_bytes = shape_.width.input * pixel_bytes_;
  int64_t done = 0;
  ForEachBlock(first_pixel, pixels, shape_.width.output,
               [&](int64_t output_line, int64_t x, int64_t count) {
                 const int64_t image = output_line / height.output;
                 const int64_t y = output_line % height.output;
                 int64_t run = 0;
                 for (int64_t dy = 0; dy < height.taps; ++dy) {
                   const std::byte* line =
                       LineAt(height, images, line_bytes, image, y, dy);
                   for (int64_t dx = 0; dx < runs_per_row_; ++dx, ++run) {
                     gatherer.Point(line, dx, x, count,
                                    table + run * pixels + done);
                   }
                 }
                 done += count;
               });
  return table;
}

void GatherLines(const ConvShape& shape, const void* images, size_t line_bytes,
                 int64_t first_line, int64_t count, const void** lines) {
  const ConvAxis& height = shape.height;
  ForEachBlock(first_line, count, height.output,
               [&](int64_t image, int64_t first, int64_t part) {
                 for (int64_t y = first; y < first + part; ++y) {
                   for (int64_t dy = 0; dy < height.taps; ++dy) {
                     *lines++ =
                         LineAt(height, images, line_bytes, image, y, dy);
                   }
                 }
               });
}

}  // namespace weebill::ops
