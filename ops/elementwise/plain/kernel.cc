#include "ops/elementwise/plain/kernel.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "ops/elementwise/maps/broadcast_geometry.h"

namespace weebill::ops {
namespace {

// An element that repeats along a row is first copied up to this many times.
constexpr int64_t kMostRepeats = 256;

void RepeatElement(const std::byte* element, size_t size, int64_t count,
                   uint64_t* words) {
  uint64_t word = 0;
  std::memcpy(&word, element, size);
  for (size_t filled = size; filled < sizeof word; filled *= 2)
    word |= word << (8 * filled);
  std::fill_n(words, DivideRoundingUp(count * size, sizeof word), word);
}

class PlainKernel final : public Kernel {
 public:
  explicit PlainKernel(PlainLoop loop) : loop_(loop) {}

  std::string_view name() const override { return "plain loop"; }
  size_t geometry_bytes() const override { return sizeof(BroadcastGeometry); }

  Steps Plan(const PlanContext& in) const override {
    const BroadcastGeometry& geometry = PlanBroadcast(in, in.input_count());
    return Step{.tiles = DivideRoundingUp(geometry.size, geometry.tile_size),
                .cost = geometry.size / 3};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& geometry = in.geometry<BroadcastGeometry>();
    const int64_t end = std::min(tiles.end * geometry.tile_size, geometry.size);
    for (int64_t begin = tiles.begin * geometry.tile_size; begin < end;) {
      Block block = geometry.BlockAt(begin, end);
      if (block.columns > kMostRepeats) {
        block.rows = 1;
        block.columns = kMostRepeats;
      }
      RunBlock(in, block, begin);
      begin += block.rows * block.columns;
    }
    return absl::OkStatus();
  }

 private:
  static constexpr int kOperands = BroadcastGeometry::kMostOperands;

  void RunBlock(const RunContext& in, const Block& block, int64_t begin) const {
    BinaryOperand operands[kOperands];
    size_t sizes[kOperands];
    for (int i = 0; i < in.input_count(); ++i) {
      operands[i] = in.geometry<BroadcastGeometry>().OperandFor(in, i, block);
      sizes[i] = ElementSize(in.input(i).element());
    }
    const size_t size = ElementSize(in.output().element());
    uint64_t repeated[kOperands][kMostRepeats];
    const void* rows[kOperands] = {};
    for (int64_t row = 0; row < block.rows; ++row) {
      for (int i = 0; i < in.input_count(); ++i) {
        const BinaryOperand& operand = operands[i];
        const auto* first = static_cast<const std::byte*>(operand.data) +
                            row * operand.stride * sizes[i];
        if (operand.repeats && (row == 0 || operand.stride != 0)) {
          RepeatElement(first, sizes[i], block.columns, repeated[i]);
        }
        rows[i] =
            operand.repeats ? static_cast<const void*>(repeated[i]) : first;
      }
      loop_(rows[0], rows[1], rows[2],
            in.output().as<std::byte>() + (begin + row * block.columns) * size,
            block.columns);
    }
  }

  PlainLoop loop_;
};

}  // namespace

std::unique_ptr<Kernel> MakePlainKernel(PlainLoop loop,
                                        const PrepareContext& in) {
  if (loop == nullptr || in.wants_reference()) return nullptr;
  return std::make_unique<PlainKernel>(loop);
}

}  // namespace weebill::ops
