// Padding, and moves between the spatial axes and the channels.

#include <limits>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/spatial.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/indexing/range.h"
#include "ops/indexing/scatter.h"
#include "ops/movement/gather.h"
#include "ops/movement/long_extents.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"

namespace weebill::formats::onnx {
namespace {

enum class PadStyle { kConstant, kReflect, kEdge, kWrap };

// The pads of all axes, where those that they are for come from data.
absl::StatusOr<Dims> ScatterPadCounts(LowerContext& op) {
  Formula f(op);
  const int rank = op.rank(0);
  const Expr axes = WrapNegative(f.input(3).Flatten(), rank);
  const Expr counts = f.Add(ops::Scatter{{.axis = 1}},
                            {f.Size(0).Broadcast({2, rank}), axes,
                             f.input(1).Reshape({2, axes.extent(0)})});
  WEEBILL_RETURN_IF_ERROR(f.status());
  return op.builder().DimsOf(counts.id());
}

// The count before each axis, and then the count after each.
absl::StatusOr<Dims> ReadPadCounts(LowerContext& op) {
  if (op.has_input(3) && !op.is_constant(3)) return ScatterPadCounts(op);
  const int rank = op.rank(0);
  Dims given;
  if (op.opset() < 11) {
    given = graph::ToDims(op.Ints("pads"));
  } else {
    WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 1, 2));
    WEEBILL_ASSIGN_OR_RETURN(given, op.builder().DimsOf(op.input(1)));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int> axes,
      AxesOrAll(op.has_input(3) ? op.ConstantInts(3, "the axes")
                                : std::vector<int64_t>(),
                rank));
  if (given.size() != 2 * axes.size()) {
    return Invalid("there are ", given.size(),
                   " pads, but there must be two for each of ", axes.size(),
                   " axes");
  }
  Dims counts(2 * rank);
  for (size_t i = 0; i < axes.size(); ++i) {
    counts[axes[i]] = given[i];
    counts[rank + axes[i]] = given[axes.size() + i];
  }
  return counts;
}

// Cuts off what negative counts ask for, and makes them zero.
Term CropNegative(ops::GraphBuilder& builder, ValueId x, Dims& counts) {
  const int rank = builder.rank(x);
  Shape kept = builder.shape(x);
  Shape padded = kept;
  for (size_t i = 0; i < counts.size(); ++i) {
    kept[i % rank] += Min(counts[i], 0);
    padded[i % rank] += counts[i];
  }
  if (!graph::IsStatic(counts)) {
    WEEBILL_RETURN_IF_ERROR(ops::ShortenShape(builder, kept));
    WEEBILL_RETURN_IF_ERROR(ops::ShortenShape(builder, padded));
  }
  std::vector<ops::AxisSlice> slices;
  for (int axis = 0; axis < rank; ++axis) {
    Dim& before = counts[axis];
    Dim& after = counts[rank + axis];
    slices.push_back({-Min(before, 0), kept[axis]});
    before = Max(before, 0);
    after =
        after.is_static() ? Max(after, 0) : padded[axis] - kept[axis] - before;
  }
  return ops::AddSlice(builder, x, std::move(slices));
}

// Pads one axis by looking up where each element comes from.
Term PadByGather(ops::GraphBuilder& builder, ValueId x, int axis,
                 PadStyle style, const Dim& before, const Dim& after) {
  using enum schema::BinaryFunction;
  if (before == 0 && after == 0) return x;
  const Arithmetic math(builder);
  const Dim extent = ExtentOf(builder, x, axis);
  const Dim padded = extent + before + after;
  WEEBILL_RETURN_IF_ERROR(builder.RequireAtLeast(
      extent, Min(padded, 1), Joined({"the extent of padded axis ", axis})));
  Term places = ops::AddIndexRange(builder, -before, 1, padded);
  if (style == PadStyle::kEdge) {
    places = math.Apply(kMaximum, places, AddExtent(builder, 0));
    places = math.Apply(kMinimum, places, AddExtent(builder, extent - 1));
  } else if (style == PadStyle::kWrap) {
    places = math.Apply(kFloorModulo, places, AddExtent(builder, extent));
  } else {
    const Term period = AddExtent(builder, Max(2 * extent - 2, 1));
    places = math.Apply(kFloorModulo, places, period);
    places =
        math.Apply(kMinimum, places, math.Apply(kSubtract, period, places));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId indices, std::move(places));
  return builder.Add(ops::Gather{{.axis = axis}}, {x, indices});
}

// Whether one mirror image on each side is enough.
bool PadsByMirror(PadStyle style, const Shape& shape, const Dims& counts) {
  if (style == PadStyle::kWrap) return false;
  for (size_t i = 0; i < counts.size(); ++i) {
    if (counts[i] == 0) continue;
    const bool enough =
        style == PadStyle::kEdge
            ? counts[i] == 1
            : ProveAtLeast(counts[i], shape[i % shape.size()]) !=
                  graph::Proof::kYes;
    if (!enough) return false;
  }
  return true;
}

// `kNoValue` for zero, which a convolution can take over.
Term ReadPadFill(LowerContext& op) {
  if (op.opset() < 11) {
    const float value = op.Float("value");
    return value == 0 ? kNoValue : op.math().Scalar(value, op.element(0));
  }
  if (!op.has_input(2) || op.ConstantScalar(2) == 0.0) return kNoValue;
  return op.ScalarInput(2, "the constant value");
}

absl::Status LowerPad(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(
      const int mode,
      op.Choice("mode", {"constant", "reflect", "edge", "wrap"}));
  const auto style = static_cast<PadStyle>(mode);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId fill, ReadPadFill(op));
  WEEBILL_ASSIGN_OR_RETURN(Dims counts, ReadPadCounts(op));
  WEEBILL_ASSIGN_OR_RETURN(ValueId x,
                           CropNegative(builder, op.input(0), counts));
  if (counts == Dims(counts.size())) return op.SetOutput(x);
  if (style == PadStyle::kConstant) {
    return op.SetOutput(builder.Add(ops::Pad{}, {x, fill}, {.dims = counts}));
  }
  if (PadsByMirror(style, builder.shape(x), counts)) {
    const ops::Pad mirror = {{.mode = style == PadStyle::kEdge
                                          ? schema::PadMode::kSymmetric
                                          : schema::PadMode::kReflect}};
    return op.SetOutput(builder.Add(mirror, {x}, {.dims = counts}));
  }
  const int rank = op.rank(0);
  for (int axis = 0; axis < rank; ++axis) {
    WEEBILL_ASSIGN_OR_RETURN(x, PadByGather(builder, x, axis, style,
                                            counts[axis], counts[rank + axis]));
  }
  return op.SetOutput(x);
}

absl::StatusOr<Dim> ReadBlockSize(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 4));
  const int64_t size = op.Int("blocksize");
  if (size < 1 || size > std::numeric_limits<int32_t>::max()) {
    return Invalid("'blocksize' is ", size,
                   ", but must be positive and fit in 32 bits");
  }
  return size;
}

absl::Status SetRegrouped(LowerContext& op, DimList split,
                          std::initializer_list<int> order,
                          const Shape& merged) {
  return op.SetOutput(
      Shuffled(op.builder(), op.input(0), MakeDims(split), order, merged));
}

absl::Status LowerDepthToSpace(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dim block, ReadBlockSize(op));
  WEEBILL_ASSIGN_OR_RETURN(
      const int channels_first,
      op.opset() >= 11 ? op.Choice("mode", {"DCR", "CRD"}) : 0);
  const Shape& in = op.shape(0);
  const Dim channels = FloorDiv(in[1], block * block);
  const Shape merged =
      MakeDims({in[0], channels, in[2] * block, in[3] * block});
  return channels_first != 0
             ? SetRegrouped(op, {in[0], channels, block, block, in[2], in[3]},
                            {0, 1, 4, 2, 5, 3}, merged)
             : SetRegrouped(op, {in[0], block, block, channels, in[2], in[3]},
                            {0, 3, 4, 1, 5, 2}, merged);
}

absl::Status LowerSpaceToDepth(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const Dim block, ReadBlockSize(op));
  const Shape& in = op.shape(0);
  const Dim height = FloorDiv(in[2], block);
  const Dim width = FloorDiv(in[3], block);
  return SetRegrouped(op, {in[0], in[1], height, block, width, block},
                      {0, 3, 5, 1, 2, 4},
                      MakeDims({in[0], in[1] * block * block, height, width}));
}

constexpr Lowering kSpaceRows[] = {
    {"DepthToSpace", LowerDepthToSpace, {1}, {1}, "blocksize! mode"},
    {"Pad", LowerPad, {2, 10}, {1}, "mode pads! value"},
    {"Pad", LowerPad, {11, 17}, {2, 1}, "mode"},
    {"Pad", LowerPad, {18}, {2, 2}, "mode"},
    {"SpaceToDepth", LowerSpaceToDepth, {1}, {1}, "blocksize!"},
};

}  // namespace

std::span<const Lowering> SpaceLowerings() { return kSpaceRows; }

}  // namespace weebill::formats::onnx
