#include "ops/elementwise/broadcast_kernel.h"

#include <string>
#include <utility>

#include "ops/elementwise/flat_range.h"
#include "ops/elementwise/prepared_epilogue.h"

namespace weebill::ops {
namespace {

// Neighbouring axes that broadcast alike are merged into one of these.
struct Axis {
  int64_t extent = 1;
  int64_t strides[2] = {0, 0};  // Of each operand; 0 where it repeats.
};

struct Geometry {
  Axis axes[kMaxRank];  // The innermost first.
  int rank = 0;
  int64_t size = 0;
  int64_t tile_size = 0;
};

int64_t ExtentFromEnd(const Tensor& tensor, int back) {
  return back < tensor.rank() ? tensor.shape[tensor.rank() - 1 - back] : 1;
}

void MergeAxes(const PlanContext& in, Geometry& geometry) {
  int64_t strides[2] = {1, 1};
  for (int back = 0; back < in.output().rank(); ++back) {
    Axis axis = {.extent = ExtentFromEnd(in.output(), back)};
    if (axis.extent == 1) continue;
    for (int i = 0; i < 2; ++i) {
      if (ExtentFromEnd(in.input(i), back) == 1) continue;
      axis.strides[i] = strides[i];
      strides[i] *= axis.extent;
    }
    Axis& inner = geometry.axes[std::max(geometry.rank - 1, 0)];
    if (geometry.rank > 0 &&
        axis.strides[0] == inner.strides[0] * inner.extent &&
        axis.strides[1] == inner.strides[1] * inner.extent) {
      inner.extent *= axis.extent;
    } else {
      geometry.axes[geometry.rank++] = axis;
    }
  }
}

BinaryOperand OperandFor(const RunContext& in, int input, const Block& block) {
  const auto& geometry = in.geometry<Geometry>();
  const Axis* axes = geometry.axes;
  int64_t offset = block.first_column * axes[0].strides[input];
  int64_t row = block.first_row;
  for (int axis = 1; axis < geometry.rank; row /= axes[axis++].extent) {
    offset += row % axes[axis].extent * axes[axis].strides[input];
  }
  return {ElementAt(in.input(input).data, *in.input(input).encoding, offset),
          axes[1].strides[input], axes[0].strides[input] == 0};
}

class BroadcastKernel final : public Kernel {
 public:
  BroadcastKernel(BinaryMap map, PreparedEpilogue epilogue)
      : map_(std::move(map)),
        epilogue_(std::move(epilogue)),
        name_(map_.tuned() ? absl::StrCat("binary ", map_.isa_name())
                           : "reference") {
    map_.SetClamp(epilogue_.min(), epilogue_.max());
  }

  std::string_view name() const override { return name_; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    auto& geometry = in.NewGeometry<Geometry>();
    MergeAxes(in, geometry);
    geometry.size = in.output().size();
    // Whole rows where they are short, so that blocks stay large.
    const int64_t columns = geometry.axes[0].extent;
    geometry.tile_size =
        kElementsPerTile -
        (columns < kElementsPerTile ? kElementsPerTile % columns : 0);
    return Step{.tiles = DivideRoundingUp(geometry.size, geometry.tile_size),
                .cost = map_.tuned() ? geometry.size / 6 : geometry.size * 10};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& geometry = in.geometry<Geometry>();
    const int64_t end = std::min(tiles.end * geometry.tile_size, geometry.size);
    const int64_t stride =
        epilogue_.has_tile_functions() ? geometry.tile_size : end;
    for (int64_t begin = tiles.begin * geometry.tile_size; begin < end;
         begin += stride) {
      const int64_t stop = std::min(begin + stride, end);
      RunRange(in, begin, stop);
      epilogue_.ApplyToRange(in, begin, stop);
    }
    return absl::OkStatus();
  }

  Aliasing aliasing() const override {
    if (epilogue_.reads_whole_tensors()) return {};
    return {.in_place_inputs = {0, 1}};
  }

 private:
  void RunRange(const RunContext& in, int64_t begin, int64_t end) const {
    const Axis* axes = in.geometry<Geometry>().axes;
    while (begin < end) {
      Block block = FirstBlock(begin, end, axes[0].extent);
      block.rows = std::min(block.rows,
                            axes[1].extent - block.first_row % axes[1].extent);
      map_.Run({OperandFor(in, 0, block), OperandFor(in, 1, block),
                ElementAt(in.output().data, *in.output().encoding, begin),
                block.rows, block.columns, axes[0].extent});
      begin += block.rows * block.columns;
    }
  }

  BinaryMap map_;
  PreparedEpilogue epilogue_;
  std::string name_;
};

}  // namespace

KernelOr MakeBroadcastKernel(BinaryMap map, const Epilogue& epilogue,
                             const PrepareContext& in) {
  WEEBILL_ASSIGN_OR_RETURN(
      PreparedEpilogue prepared,
      PreparedEpilogue::Make(
          epilogue, in,
          map.tuned() ? MicrokernelStages::kClamp : MicrokernelStages::kNone));
  return std::make_unique<BroadcastKernel>(std::move(map), std::move(prepared));
}

}  // namespace weebill::ops
