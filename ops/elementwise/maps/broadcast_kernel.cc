#include "ops/elementwise/maps/broadcast_kernel.h"

#include <string>
#include <utility>

#include "ops/elementwise/maps/broadcast_geometry.h"
#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/prepared_epilogue.h"

namespace weebill::ops {
namespace {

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
  size_t geometry_bytes() const override { return sizeof(BroadcastGeometry); }

  Steps Plan(const PlanContext& in) const override {
    const BroadcastGeometry& geometry = PlanBroadcast(in, 2);
    return Step{.tiles = DivideRoundingUp(geometry.size, geometry.tile_size),
                .cost = map_.tuned() ? geometry.size / 6 : geometry.size * 10};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& geometry = in.geometry<BroadcastGeometry>();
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
    const auto& geometry = in.geometry<BroadcastGeometry>();
    while (begin < end) {
      const Block block = geometry.BlockAt(begin, end);
      map_.Run({geometry.OperandFor(in, 0, block),
                geometry.OperandFor(in, 1, block),
                ElementAt(in.output().data, *in.output().encoding, begin),
                block.rows, block.columns, geometry.axes[0].extent});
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
