#include "ops/fixed_point/rescaled_binary.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <utility>

#include "ops/elementwise/maps/broadcast_geometry.h"
#include "ops/elementwise/plain/loops.h"
#include "ops/fixed_point/rescale_map.h"

namespace weebill::ops {
namespace {

// Writes out the elements that an operand has for a block.
void SpreadOperand(const BinaryOperand& operand, size_t size,
                   const Block& block, std::byte* to) {
  const size_t row_bytes = block.columns * size;
  for (int64_t row = 0; row < block.rows; ++row, to += row_bytes) {
    size_t filled = operand.repeats ? size : row_bytes;
    std::memcpy(to,
                static_cast<const std::byte*>(operand.data) +
                    row * operand.stride * size,
                filled);
    for (; filled < row_bytes; filled *= 2) {
      std::memcpy(to + filled, to, std::min(filled, row_bytes - filled));
    }
  }
}

class RescaledBinaryKernel final : public Kernel {
 public:
  RescaledBinaryKernel(const RescaledBinary& op, const PrepareContext& in)
      : combine_(FindBinaryLoop(op.function, ElementType::kInt32)),
        after_(*As<Rescale>(op.after.get()), ElementType::kInt32,
               in.result().element, in.isa()) {
    for (const int side : {0, 1}) {
      ElementType element = in.type(side).element;
      for (const auto& rescale : op.before[side]) {
        before_[side].emplace_back(*As<Rescale>(rescale.get()), element,
                                   ElementType::kInt32, in.isa());
        element = ElementType::kInt32;
      }
    }
  }

  std::string_view name() const override { return after_.name(); }
  size_t geometry_bytes() const override { return sizeof(BroadcastGeometry); }

  Steps Plan(const PlanContext& in) const override {
    const BroadcastGeometry& geometry = PlanBroadcast(in, 2);
    return Step{DivideRoundingUp(geometry.size, geometry.tile_size),
                geometry.size / 2, sizeof(Scratch)};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& geometry = in.geometry<BroadcastGeometry>();
    const int64_t end = std::min(tiles.end * geometry.tile_size, geometry.size);
    auto& [a, b, combined, spare] = *static_cast<Scratch*>(in.scratch);
    for (int64_t i = tiles.begin * geometry.tile_size; i < end;) {
      const Block block =
          geometry.BlockAt(i, std::min(end, i + RescaleMap::kMostValues));
      const int64_t count = block.rows * block.columns;
      combine_(Operand(in, 0, block, a, combined, spare),
               Operand(in, 1, block, b, combined, spare), nullptr, combined.at,
               count);
      after_.Run(combined.at, 0, count, combined,
                 ElementAt(in.output().data, *in.output().encoding, i));
      i += count;
    }
    return absl::OkStatus();
  }

  Aliasing aliasing() const override { return {.in_place_inputs = {0, 1}}; }

 private:
  using Values = RescaleMap::Values;
  struct Scratch {
    Values a, b, combined, spare;
  };

  // The int32 values of one side. They lie in `own`, or in the input.
  const void* Operand(const RunContext& in, int side, const Block& block,
                      Values& own, Values& between, Values& spare) const {
    const BinaryOperand operand =
        in.geometry<BroadcastGeometry>().OperandFor(in, side, block);
    const void* values = operand.data;
    // The maps take turns to write these two, and the last writes `own`.
    size_t left = before_[side].size();
    const auto target = [&] { return left % 2 == 0 ? &own : &between; };
    if (operand.repeats ||
        (block.rows > 1 && operand.stride != block.columns)) {
      SpreadOperand(operand, ElementSize(in.input(side).element()), block,
                    reinterpret_cast<std::byte*>(target()->at));
      values = target()->at;
    }
    Values* scratch = &spare;
    for (const RescaleMap& map : before_[side]) {
      --left;
      map.Run(values, 0, block.rows * block.columns, *scratch, target()->at);
      scratch = target();
      values = scratch->at;
    }
    return values;
  }

  std::vector<RescaleMap> before_[2];
  PlainLoop combine_;
  RescaleMap after_;
};

}  // namespace

absl::StatusOr<TensorTypes> RescaledBinary::Infer(InferContext& in) const {
  // The parts were checked as nodes of their own.
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, in.Broadcast(in.shape(0), in.shape(1)));
  return TensorTypes{{in.result(), std::move(shape)}};
}

KernelOr RescaledBinary::Prepare(const PrepareContext& in) const {
  return std::make_unique<RescaledBinaryKernel>(*this, in);
}

}  // namespace weebill::ops
