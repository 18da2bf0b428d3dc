#ifndef WEEBILL_OPS_PRODUCT_TILING_H_
#define WEEBILL_OPS_PRODUCT_TILING_H_

// How a product's output is shared among threads, whatever its element type.

#include <algorithm>
#include <cstdint>

#include "ops/elementwise/prepared_epilogue.h"

namespace weebill::ops {

// A product's output, as a matrix.
struct ProductWork {
  int64_t rows = 0;
  int64_t channels = 0;
  // Tiles start at multiples of these, and the last takes what is left over.
  int64_t row_unit = 1;
  int64_t channel_unit = 16;
  // The pixels in one row, where rows are whole lines of an image.
  int64_t pixels_per_row = 1;
  // With fewer rows, a tile would spend too long on reading its weights.
  int64_t least_rows = 1;
  int64_t cost = 0;  // As in `Step`.
};

// The `Step::cost` of `outputs` sums of `depth` terms.
int64_t ProductCost(int64_t outputs, int64_t depth,
                    double terms_per_nanosecond);

// Splits by rows where it can, so that a thread reads what it wrote in the step
// before, and by channels where the weights outweigh the rows.
class ProductTiles {
 public:
  ProductTiles() = default;
  ProductTiles(const ProductWork& work, int threads);

  int64_t count() const { return row_tiles_ * channel_tiles_; }
  Step step(size_t scratch_per_thread = 0) const {
    return {count(), work_.cost, scratch_per_thread};
  }

  // Calls `visit(OutputTile)` on rectangles that cover `tiles`, none of which
  // has more than `most_rows` rows.
  template <typename Visit>
  void ForEach(TileRange tiles, int64_t most_rows, Visit visit) const {
    while (tiles.begin < tiles.end) {
      OutputTile rest = TakeRectangle(tiles);
      while (rest.rows > 0) visit(TakeRows(rest, most_rows));
    }
  }

 private:
  void SplitForThreads(int threads);
  // So that a run can be stopped soon.
  void SplitLongTiles();
  // These remove what they return from the front of their first argument.
  OutputTile TakeRectangle(TileRange& tiles) const;
  OutputTile TakeRows(OutputTile& rest, int64_t most_rows) const;

  ProductWork work_;
  int64_t row_tiles_ = 1;
  int64_t channel_tiles_ = 1;
};

// Calls `visit(index, first, count)` for each part of `first` to `first +
// count` that lies within one block of `block_size`, with `first` counted from
// the start of block `index`. It cuts rows into lines, or channels into groups.
template <typename Visit>
void ForEachBlock(int64_t first, int64_t count, int64_t block_size,
                  Visit visit) {
  int64_t index = first < block_size ? 0 : first / block_size;
  for (first -= index * block_size; count > 0; first = 0) {
    const int64_t part = std::min(count, block_size - first);
    visit(index++, first, part);
    count -= part;
  }
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_TILING_H_
