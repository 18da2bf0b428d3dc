#include "ops/movement/gather.h"

#include <algorithm>

#include "ops/kernels/movement/strided_copy.h"
#include "ops/movement/checks.h"
#include "ops/reference/movement/movement.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

// The output is a list of runs: for each row of the table, one for each index.
class GatherKernel final : public Kernel {
 public:
  explicit GatherKernel(const schema::GatherT& attrs) : attrs_(attrs) {}

  std::string_view name() const override { return "gather"; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    const Extents table = in.input(0).shape;
    const Extents outer = table.first(attrs_.axis);
    auto& g = in.NewGeometry<Geometry>();
    g.extent = table[attrs_.axis];
    g.run_bytes = ElementCount(table.subspan(attrs_.axis + 1)) *
                  ElementSize(in.output().element());
    g.picks = ElementCount(in.input(1).shape.subspan(attrs_.batch_dims));
    g.rows_per_batch = ElementCount(outer.subspan(attrs_.batch_dims));
    g.runs = ElementCount(outer) * g.picks;
    g.tile_runs = std::max<int64_t>(1, kCopyTileBytes / g.run_bytes);
    return Step{(g.runs + g.tile_runs - 1) / g.tile_runs,
                g.runs / 2 + CopyCost(g.runs * g.run_bytes, g.run_bytes)};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<Geometry>();
    const int64_t begin = tiles.begin * g.tile_runs;
    const int64_t end = std::min(g.runs, tiles.end * g.tile_runs);
    const int64_t lowest = attrs_.negative_indices ? -g.extent : 0;
    const std::optional<int64_t> bad_index = WithRunCopier(
        g.run_bytes,
        [&](auto copy) { return CopyPicks(in, begin, end, lowest, copy); });
    if (bad_index) return reference::IndexOutside(*bad_index, g.extent, lowest);
    return absl::OkStatus();
  }

 private:
  struct Geometry {
    int64_t extent;
    int64_t run_bytes;
    int64_t picks;  // Indices for each row.
    int64_t rows_per_batch;
    int64_t runs;
    int64_t tile_runs;
  };

  // Stops at the first index that is out of range, and returns it.
  template <typename Copier>
  static std::optional<int64_t> CopyPicks(const RunContext& in, int64_t run,
                                          int64_t end, int64_t lowest,
                                          Copier copy) {
    const Geometry g = in.geometry<Geometry>();
    const reference::Indices indices(in.input(1));
    const std::byte* table = in.input(0).as<std::byte>();
    std::byte* output = in.output().as<std::byte>();
    int64_t pick = run % g.picks;
    for (int64_t row = run / g.picks; run < end; ++row, pick = 0) {
      const int64_t batch =
          g.runs == g.rows_per_batch * g.picks ? 0 : row / g.rows_per_batch;
      for (; pick < g.picks && run < end; ++pick, ++run) {
        int64_t index = indices[batch * g.picks + pick];
        if (index < lowest || index >= g.extent) return index;
        if (index < 0) index += g.extent;
        copy(table + (row * g.extent + index) * g.run_bytes,
             output + run * g.run_bytes, g.run_bytes);
      }
    }
    return std::nullopt;
  }

  schema::GatherT attrs_;
};

// The attributes with their axes counted from the start.
absl::StatusOr<schema::GatherT> Resolve(schema::GatherT attrs,
                                        const NodeView& in) {
  WEEBILL_ASSIGN_OR_RETURN(attrs.axis,
                           graph::ResolveAxis(attrs.axis, in.rank(0)));
  const int given = attrs.batch_dims;
  if (given < 0) attrs.batch_dims += in.rank(1);
  const int most = std::min(attrs.axis, in.rank(1));
  if (attrs.batch_dims < 0 || attrs.batch_dims > most) {
    return Invalid("batch_dims is ", given, "; it must be in 0..", most);
  }
  return attrs;
}

}  // namespace

absl::StatusOr<TensorTypes> Gather::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 0));
  WEEBILL_RETURN_IF_ERROR(ExpectIndices(in, 1));
  WEEBILL_ASSIGN_OR_RETURN(const schema::GatherT axes, Resolve(attrs, in));
  const Shape& table = in.shape(0);
  const Shape& indices = in.shape(1);
  Shape shape(table.begin(), table.begin() + axes.axis);
  for (int axis = 0; axis < axes.batch_dims; ++axis) {
    WEEBILL_ASSIGN_OR_RETURN(shape[axis],
                             in.RequireEqual(indices[axis], table[axis],
                                             "a batch extent of the indices"));
  }
  shape.insert(shape.end(), indices.begin() + axes.batch_dims, indices.end());
  shape.insert(shape.end(), table.begin() + axes.axis + 1, table.end());
  return TensorTypes{{in.type(0).encoding(), std::move(shape)}};
}

KernelOr Gather::Prepare(const PrepareContext& in) const {
  WEEBILL_ASSIGN_OR_RETURN(const schema::GatherT axes, Resolve(attrs, in));
  if (!in.wants_reference()) return std::make_unique<GatherKernel>(axes);
  return MakeSerialKernel([axes](const RunContext& run) {
    return reference::Gather(axes, run.input(0), run.input(1), run.output());
  });
}

}  // namespace weebill::ops
