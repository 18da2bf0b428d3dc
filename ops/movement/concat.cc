#include "ops/movement/concat.h"

#include <algorithm>

#include "ops/kernels/movement/strided_copy.h"
#include "ops/movement/checks.h"
#include "ops/reference/movement/movement.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

// Sees the output as rows, to which each input gives one run. A tile is some
// short rows, or a piece of a long one.
class ConcatKernel final : public Kernel {
 public:
  ConcatKernel(int axis, Dims part_offsets)
      : axis_(axis), part_offsets_(std::move(part_offsets)) {}

  std::string_view name() const override { return "concat"; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }
  Aliasing aliasing() const override { return {.part_offsets = part_offsets_}; }

  Steps Plan(const PlanContext& in) const override {
    const Extents shape = in.output().shape;
    auto& g = in.NewGeometry<Geometry>();
    g.rows = ElementCount(shape.first(axis_));
    g.index_bytes = ElementCount(shape.subspan(axis_ + 1)) *
                    ElementSize(in.output().element());
    g.row_bytes = shape[axis_] * g.index_bytes;
    g.pieces = (g.row_bytes + kCopyTileBytes - 1) / kCopyTileBytes;
    g.tile_rows = std::max<int64_t>(1, kCopyTileBytes / g.row_bytes);
    // Inputs that are made in their places leave nothing to share out.
    const int64_t cost =
        part_offsets_.empty()
            ? CopyCost(g.rows * g.row_bytes, g.row_bytes / in.input_count())
            : 0;
    return Step{(g.rows + g.tile_rows - 1) / g.tile_rows * g.pieces, cost};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<Geometry>();
    for (int64_t tile = tiles.begin; tile < tiles.end;) {
      const int64_t row = tile / g.pieces * g.tile_rows;
      const int64_t piece = tile % g.pieces;
      const int64_t pieces = std::min(g.pieces - piece, tiles.end - tile);
      CopyParts(in, row, std::min(g.tile_rows, g.rows - row),
                piece * kCopyTileBytes, (piece + pieces) * kCopyTileBytes);
      tile += pieces;
    }
    return absl::OkStatus();
  }

 private:
  struct Geometry {
    int64_t rows;
    int64_t row_bytes;
    int64_t index_bytes;  // For one step along the axis.
    int64_t tile_rows;
    int64_t pieces;  // In a row.
  };

  // Writes bytes `begin` to `end` of some rows.
  void CopyParts(const RunContext& in, int64_t first_row, int64_t rows,
                 int64_t begin, int64_t end) const {
    const auto& g = in.geometry<Geometry>();
    std::byte* row = in.output().as<std::byte>() + first_row * g.row_bytes;
    int64_t start = 0;
    for (const Tensor* input : in.inputs) {
      const int64_t bytes = input->shape[axis_] * g.index_bytes;
      const int64_t first = std::max(start, begin);
      const int64_t count = std::min(start + bytes, end) - first;
      if (count > 0) {
        const std::byte* from =
            input->as<std::byte>() + first_row * bytes + (first - start);
        if (from != row + first) {
          CopyRuns(from, row + first, count, {rows, bytes, g.row_bytes});
        }
      }
      start += bytes;
    }
  }

  int axis_;
  Dims part_offsets_;
};

// Empty unless each input is one piece of the output.
Dims PartOffsets(const NodeView& in, int axis) {
  for (int outer = 0; outer < axis; ++outer) {
    if (in.shape(0)[outer] != 1) return {};
  }
  const auto size = static_cast<int64_t>(ElementSize(in.type(0).element));
  Dims offsets;
  Dim offset = 0;
  for (int i = 0; i < in.input_count(); ++i) {
    if (!offset.valid()) return {};
    offsets.push_back(offset);
    offset += graph::ElementCount(in.shape(i)) * size;
  }
  return offsets;
}

// Scales for each index of the joined axis are joined too.
absl::StatusOr<Encoding> JoinEncodings(const NodeView& in, int axis) {
  WEEBILL_RETURN_IF_ERROR(ExpectNoBlocks(in, 0));
  const Encoding& first = in.type(0);
  if (!HasManyScales(first) || first.quantization->axis != axis) {
    for (int i = 1; i < in.input_count(); ++i) {
      WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in, i, 0));
    }
    return first;
  }
  auto joined = std::make_shared<graph::Quantization>();
  joined->axis = axis;
  for (int i = 0; i < in.input_count(); ++i) {
    const graph::Quantization* part = in.type(i).quantization.get();
    if (in.type(i).element != first.element || part == nullptr ||
        part->block_size != 0 || (!part->per_tensor() && part->axis != axis) ||
        in.shape(i)[axis] != std::ssize(part->scales)) {
      return Unsupported(
          "input ", i, " must be ", graph::ElementName(first.element),
          " with a scale for each index of axis ", axis, ", as input 0 is");
    }
    // One input may be repeated, so the file's size does not bound these.
    constexpr size_t kMostScales = 1 << 20;
    if (joined->scales.size() + part->scales.size() > kMostScales) {
      return graph::TooLarge("the result has more scales than the limit of ",
                             kMostScales);
    }
    std::ranges::copy(part->scales, std::back_inserter(joined->scales));
    std::ranges::copy(part->zero_points,
                      std::back_inserter(joined->zero_points));
  }
  return Encoding{first.element, std::move(joined)};
}

}  // namespace

absl::StatusOr<TensorTypes> Concat::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(std::max(1, in.input_count())));
  Shape shape = in.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(attrs.axis, in.rank(0)));
  for (int i = 1; i < in.input_count(); ++i) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(i, in.rank(0)));
    shape[axis] += in.shape(i)[axis];
    for (int other = 0; other < in.rank(0); ++other) {
      if (other == axis) continue;
      WEEBILL_ASSIGN_OR_RETURN(
          shape[other], in.RequireEqual(in.shape(i)[other], shape[other],
                                        absl::StrCat("the extent of input ", i,
                                                     " on axis ", other)));
    }
  }
  WEEBILL_ASSIGN_OR_RETURN(Encoding encoding, JoinEncodings(in, axis));
  return TensorTypes{{std::move(encoding), std::move(shape)}};
}

KernelOr Concat::Prepare(const PrepareContext& in) const {
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(attrs.axis, in.rank(0)));
  if (in.wants_reference() || in.type(0).element == ElementType::kInt4) {
    return MakeSerialKernel([axis](const RunContext& run) {
      reference::Concat(run.inputs, axis, run.output());
      return absl::OkStatus();
    });
  }
  return std::make_unique<ConcatKernel>(axis, PartOffsets(in, axis));
}

absl::StatusOr<ValueId> AddConcat(GraphBuilder& builder, const ValueIds& inputs,
                                  int axis) {
  Concat concat;
  concat.attrs.axis = axis;
  return builder.Add(concat, inputs);
}

}  // namespace weebill::ops
