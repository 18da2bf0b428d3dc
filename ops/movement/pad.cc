#include "ops/movement/pad.h"

#include <algorithm>
#include <cstring>

#include "ops/kernels/movement/strided_copy.h"
#include "ops/movement/checks.h"
#include "ops/reference/movement/movement.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using schema::PadMode;

// The fill, in the low bytes.
int64_t FillOf(const RunContext& in) {
  if (!in.has_input(1)) return reference::StoredZero(*in.output().encoding);
  int64_t fill = 0;
  std::memcpy(&fill, in.input(1).data, in.input(1).bytes());
  return fill;
}

// Sees the output as rows along its last padded axis. The axes after that one
// make up a unit, which moves whole.
class PadKernel final : public Kernel {
 public:
  explicit PadKernel(PadMode mode) : mode_(mode) {}

  std::string_view name() const override { return "pad"; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    auto& g = in.NewGeometry<Geometry>();
    MergeAxes(in, g);
    g.rows = 1;
    for (int axis = 0; axis < g.row_axes; ++axis) g.rows *= g.axes[axis].padded;
    const int64_t row_bytes = g.columns.padded * g.unit_bytes;
    g.tile_rows = std::max<int64_t>(1, kCopyTileBytes / row_bytes);
    return Step{(g.rows + g.tile_rows - 1) / g.tile_rows,
                CopyCost(g.rows * row_bytes, row_bytes)};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<Geometry>();
    const int64_t fill = FillOf(in);
    const Filler filler(&fill, ElementSize(in.output().element()));
    const int64_t from_bytes = g.columns.extent * g.unit_bytes;
    const int64_t to_bytes = g.columns.padded * g.unit_bytes;
    const int64_t end = std::min(g.rows, tiles.end * g.tile_rows);
    for (int64_t row = tiles.begin * g.tile_rows; row < end;) {
      const Stretch stretch = StretchAt(g, row);
      const int64_t rows = std::min({stretch.rows, g.tile_rows, end - row});
      std::byte* to = in.output().as<std::byte>() + row * to_bytes;
      row += rows;
      if (!stretch.inside || from_bytes == 0) {
        filler.Fill(to, rows * to_bytes);
        continue;
      }
      const std::byte* from =
          in.input(0).as<std::byte>() + stretch.input_row * from_bytes;
      if (mode_ == PadMode::kConstant) {
        FillEdges(g, filler, to, rows);
      } else {
        MirrorEdges(g, from, to, rows);
      }
      CopyRuns(from, to + g.columns.before * g.unit_bytes, from_bytes,
               {rows, from_bytes, to_bytes});
    }
    return absl::OkStatus();
  }

 private:
  struct Axis {
    int64_t before;
    int64_t extent;
    int64_t padded;

    int64_t after() const { return padded - extent - before; }
    bool plain() const { return padded == extent; }
  };

  struct Geometry {
    std::array<Axis, kMaxRank + 1> axes;
    int row_axes;  // At least 1.
    Axis columns;
    int64_t unit_bytes;
    int64_t rows;
    int64_t tile_rows;
  };

  // Output rows that are all fill, or come from consecutive input rows.
  struct Stretch {
    int64_t rows;
    bool inside;
    int64_t input_row;
  };

  static void MergeAxes(const PlanContext& in, Geometry& g) {
    int count = 1;
    g.axes[0] = {0, 1, 1};
    for (int i = 0; i < in.output().rank(); ++i) {
      const Axis axis = {in.dims[i], in.input(0).shape[i],
                         in.output().shape[i]};
      Axis& last = g.axes[count - 1];
      if (axis.plain() && last.plain()) {
        last.padded = last.extent *= axis.extent;
      } else {
        g.axes[count++] = axis;
      }
    }
    g.unit_bytes = ElementSize(in.output().element());
    g.columns = {0, 1, 1};
    if (count > 1) {
      if (g.axes[count - 1].plain()) g.unit_bytes *= g.axes[--count].extent;
      g.columns = g.axes[--count];
    }
    g.row_axes = count;
  }

  Stretch StretchAt(const Geometry& g, int64_t row) const {
    Stretch stretch = {1, true, 0};
    int64_t stride = 1;
    for (int i = g.row_axes - 1; i >= 0; --i) {
      const Axis& axis = g.axes[i];
      int64_t index = row % axis.padded - axis.before;
      row /= axis.padded;
      const bool within = index >= 0 && index < axis.extent;
      if (within && i == g.row_axes - 1) stretch.rows = axis.extent - index;
      if (mode_ != PadMode::kConstant) {
        index = reference::Mirror(index, axis.extent, mode_);
      } else if (!within) {
        stretch.inside = false;
      }
      stretch.input_row += index * stride;
      stride *= axis.extent;
    }
    return stretch;
  }

  static void FillEdges(const Geometry& g, const Filler& filler, std::byte* to,
                        int64_t rows) {
    const int64_t row_bytes = g.columns.padded * g.unit_bytes;
    // Writing short rows twice, in cache, is quicker than many small fills.
    if (row_bytes <= kShortRunBytes) return filler.Fill(to, rows * row_bytes);
    const int64_t after_bytes = g.columns.after() * g.unit_bytes;
    for (int64_t row = 0; row < rows; ++row, to += row_bytes) {
      filler.Fill(to, g.columns.before * g.unit_bytes);
      filler.Fill(to + row_bytes - after_bytes, after_bytes);
    }
  }

  void MirrorEdges(const Geometry& g, const std::byte* from, std::byte* to,
                   int64_t rows) const {
    const Axis& axis = g.columns;
    const int64_t unit = g.unit_bytes;
    const auto mirror = [&](int64_t first, int64_t count) {
      if (count == 0) return;
      CopyRuns(from + reference::Mirror(first, axis.extent, mode_) * unit,
               to + (axis.before + first) * unit, unit, {count, -unit, unit},
               {rows, axis.extent * unit, axis.padded * unit});
    };
    mirror(-axis.before, axis.before);
    mirror(axis.extent, axis.after());
  }

  PadMode mode_;
};

absl::Status CheckCount(InferContext& in, PadMode mode, int axis,
                        const Dim& count) {
  if (count == 0) return absl::OkStatus();
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(count, 0, absl::StrCat("the padding of axis ", axis)));
  if (mode == PadMode::kConstant) return absl::OkStatus();
  // A reflection leaves out the element at the edge.
  const Dim needed = mode == PadMode::kReflect ? count + Min(count, 1) : count;
  return in.RequireAtLeast(in.shape(0)[axis], needed,
                           absl::StrCat("the extent of mirrored axis ", axis));
}

}  // namespace

absl::StatusOr<TensorTypes> Pad::Infer(InferContext& in) const {
  if (attrs.mode > PadMode::MAX) {
    return Invalid("the mode is ", static_cast<int>(attrs.mode),
                   "; it must be constant, reflect or symmetric");
  }
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectInputs(1, attrs.mode == PadMode::kConstant ? 1 : 0));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 0));
  if (in.has_input(1)) WEEBILL_RETURN_IF_ERROR(ExpectSingleValue(in, 1, 0));
  const int rank = in.rank(0);
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(2 * rank));
  TensorType result = in.type(0);
  for (int i = 0; i < 2 * rank; ++i) {
    WEEBILL_RETURN_IF_ERROR(CheckCount(in, attrs.mode, i % rank, in.dims()[i]));
    result.shape[i % rank] += in.dims()[i];
  }
  return TensorTypes{std::move(result)};
}

KernelOr Pad::Prepare(const PrepareContext& in) const {
  if (!in.wants_reference()) return std::make_unique<PadKernel>(attrs.mode);
  return MakeSerialKernel([mode = attrs.mode](const RunContext& run) {
    const int64_t fill = FillOf(run);
    reference::Pad(run.input(0), run.dims, mode, &fill, run.output());
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
