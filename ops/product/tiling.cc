#include "ops/product/tiling.h"

#include "ops/reference/watch.h"

namespace weebill::ops {
namespace {

// A thread has several tiles so that others can take some, if they are long
// enough to be worth claiming one by one.
constexpr int64_t kMostTilesPerThread = 4;
constexpr int64_t kLeastTileCost = 8'000;
// Splitting by channels pays from this many channels for each pixel.
constexpr int64_t kChannelsPerPixel = 3;

int64_t Units(int64_t size, int64_t unit) {
  return std::max<int64_t>(size / unit, 1);
}

// At most `wanted` and `possible`, and an equal number for each thread.
int64_t TileCount(int64_t wanted, int64_t possible, int threads) {
  const int64_t count = std::min(wanted, possible);
  return count > threads ? count - count % threads : count;
}

// Where tile `index` of `tiles` starts.
int64_t Boundary(int64_t index, int64_t tiles, int64_t size, int64_t unit) {
  if (index == 0) return 0;
  if (index == tiles) return size;
  return index * (size / unit) / tiles * unit;
}

}  // namespace

int64_t ProductCost(int64_t outputs, int64_t depth,
                    double terms_per_nanosecond) {
  // Storing an output takes about as long as a few terms.
  const double terms =
      static_cast<double>(outputs) * static_cast<double>(depth + 4);
  return static_cast<int64_t>(std::min(terms / terms_per_nanosecond, 1e15));
}

ProductTiles::ProductTiles(const ProductWork& work, int threads) : work_(work) {
  if (threads > 1) SplitForThreads(threads);
  if (work.cost >= 2 * kLongestTileCost) SplitLongTiles();
}

void ProductTiles::SplitLongTiles() {
  // Few enough that `Boundary` cannot overflow.
  constexpr int64_t kMostTiles = 1 << 20;
  // A few channels take as long as a whole panel, so would be slow to stop.
  constexpr int64_t kPanelWidth = 16;
  work_.cost *= kPanelWidth / std::clamp<int64_t>(
                                  std::min(work_.channels, work_.channel_unit),
                                  1, kPanelWidth);
  const int64_t wanted = std::min(work_.cost / kLongestTileCost, kMostTiles);
  // A tile reads all its weights, which pays only with this many pixels.
  constexpr int64_t kLeastPixels = 256;
  const int64_t least_rows =
      std::max({work_.row_unit, work_.least_rows,
                kLeastPixels / std::max<int64_t>(work_.pixels_per_row, 1)});
  row_tiles_ = std::max(
      row_tiles_, std::min(wanted / channel_tiles_, work_.rows / least_rows));
  channel_tiles_ = std::max(
      channel_tiles_,
      std::min(wanted / row_tiles_, Units(work_.channels, work_.channel_unit)));
}

void ProductTiles::SplitForThreads(int threads) {
  const ProductWork& work = work_;
  const int64_t wanted =
      threads * std::clamp<int64_t>(work.cost / (threads * kLeastTileCost), 1,
                                    kMostTilesPerThread);
  const int64_t row_units = Units(work.rows, work.row_unit);
  const int64_t channel_units = Units(work.channels, work.channel_unit);
  const int64_t pixels = work.rows * work.pixels_per_row;
  if (row_units < threads || work.channels >= kChannelsPerPixel * pixels) {
    channel_tiles_ = TileCount(wanted, channel_units, threads);
    row_tiles_ = std::clamp<int64_t>(threads / channel_tiles_, 1, row_units);
  } else {
    const int64_t worthwhile =
        std::max<int64_t>(work.rows / work.least_rows, threads);
    row_tiles_ = TileCount(wanted, std::min(worthwhile, row_units), threads);
  }
}

OutputTile ProductTiles::TakeRectangle(TileRange& tiles) const {
  int64_t row = tiles.begin;
  int64_t row_end = tiles.end;
  int64_t column = 0;
  int64_t column_end = 1;
  if (channel_tiles_ > 1) {
    row = tiles.begin / channel_tiles_;
    row_end = row + 1;
    column = tiles.begin - row * channel_tiles_;
    column_end = std::min(tiles.end - row * channel_tiles_, channel_tiles_);
  }
  tiles.begin += (row_end - row) * (column_end - column);

  const auto row_at = [&](int64_t index) {
    return Boundary(index, row_tiles_, work_.rows, work_.row_unit);
  };
  const auto channel_at = [&](int64_t index) {
    return Boundary(index, channel_tiles_, work_.channels, work_.channel_unit);
  };
  const int64_t first_row = row_at(row);
  const int64_t first_channel = channel_at(column);
  return {first_row, row_at(row_end) - first_row, first_channel,
          channel_at(column_end) - first_channel, work_.channels};
}

OutputTile ProductTiles::TakeRows(OutputTile& rest, int64_t most_rows) const {
  OutputTile part = rest;
  if (rest.rows >= 2 * most_rows) {
    part.rows = most_rows;
  } else if (rest.rows > most_rows) {
    part.rows = (rest.rows + 1) / 2;  // Leaves no sliver for last.
  }
  rest.first_row += part.rows;
  rest.rows -= part.rows;
  return part;
}

}  // namespace weebill::ops
