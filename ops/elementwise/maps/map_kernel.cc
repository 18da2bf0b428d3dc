#include "ops/elementwise/maps/map_kernel.h"

#include <string>
#include <utility>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/prepared_epilogue.h"

namespace weebill::ops {
namespace {

class MapKernel final : public Kernel {
 public:
  MapKernel(UnaryMap map, int input, const Epilogue& epilogue,
            const PrepareContext& in)
      : map_(std::move(map)),
        input_(input),
        epilogue_(PreparedEpilogue::After(map_, epilogue, in)),
        name_(map_.tuned() ? absl::StrCat(map_.is_table() ? "table " : "unary ",
                                          map_.isa_name())
                           : "reference") {}

  std::string_view name() const override { return name_; }

  Steps Plan(const PlanContext& in) const override {
    const int64_t size = in.output().size();
    return Step{.tiles = DivideRoundingUp(size, kElementsPerTile),
                .cost = map_.tuned() ? size / 6 : size * 10};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const Tensor& input = in.input(input_);
    const Tensor& output = in.output();
    const int64_t end = std::min(tiles.end * kElementsPerTile, output.size());
    const int64_t stride =
        epilogue_.has_tile_functions() ? kElementsPerTile : end;
    for (int64_t begin = tiles.begin * kElementsPerTile; begin < end;
         begin += stride) {
      const int64_t count = std::min(stride, end - begin);
      map_.Run({ElementAt(input.data, *input.encoding, begin),
                ElementAt(output.data, *output.encoding, begin), 1, count, 0});
      epilogue_.ApplyToRange(in, begin, begin + count);
    }
    return absl::OkStatus();
  }

  Aliasing aliasing() const override {
    if (epilogue_.reads_whole_tensors()) return {};
    return {.in_place_inputs = {input_}};
  }

 private:
  UnaryMap map_;
  int input_;
  PreparedEpilogue epilogue_;
  std::string name_;
};

}  // namespace

std::unique_ptr<Kernel> MakeMapKernel(UnaryMap map, int input,
                                      const Epilogue& epilogue,
                                      const PrepareContext& in) {
  return std::make_unique<MapKernel>(std::move(map), input, epilogue, in);
}

}  // namespace weebill::ops
