// Operators that read images at computed places.

#include <algorithm>
#include <limits>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/patches.h"
#include "formats/onnx/lowerings/math/taps.h"

namespace weebill::formats::onnx {
namespace {

absl::Status LowerGridSample(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3, graph::kMaxRank));
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, op.rank(0)));
  WEEBILL_ASSIGN_OR_RETURN(
      const int mode,
      op.opset() < 20 ? op.Choice("mode", {"bilinear", "nearest", "bicubic"})
                      : op.Choice("mode", {"linear", "nearest", "cubic"}));
  WEEBILL_ASSIGN_OR_RETURN(
      const int outside,
      op.Choice("padding_mode", {"zeros", "border", "reflection"}));
  const bool align_corners = op.Flag("align_corners");
  const int axes = op.rank(0) - 2;
  Formula f(op);
  const Expr image = f.input(0);
  Shape shape = op.shape(1);
  shape.pop_back();
  const Expr grid =
      f.input(1).Reshape(
          {shape[0], graph::ElementCount(std::span(shape).subspan(1)), axes}) +
      1;
  const auto taps_along = [&](int axis) {
    const Dim extent = image.extent(2 + axis);
    const Expr place =
        grid.Slice(2, axes - 1 - axis, 1) *
            (grid.LikeSize(align_corners ? extent - 1 : extent) / 2) -
        (align_corners ? 0 : 0.5);
    return Confined(TapsAround(place, static_cast<Interpolation>(mode)), extent,
                    static_cast<Outside>(outside), align_corners);
  };
  Taps taps = taps_along(0);
  for (int axis = 1; axis < axes; ++axis)
    taps = Crossed(taps, taps_along(axis), image.extent(2 + axis));
  shape.insert(shape.begin() + 1, image.extent(1));
  return f.SetOutput(Sampled(image.Cast(grid.element()), taps)
                         .SwapAxes(1, 2)
                         .Reshape(shape)
                         .Cast(image.element()));
}

absl::Status LowerAffineGrid(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 1));
  const Dim& rank = op.shape(1)[0];
  if (rank != 4 && rank != 5)
    return Invalid("the size has ", rank.ToString(),
                   " entries, but must have 4 or 5");
  const int axes = static_cast<int>(rank.value()) - 2;
  const int edge = op.Flag("align_corners") ? 1 : 0;
  Formula f(op);
  const Dims size = f.DimsOf(f.input(1), axes + 2);
  Shape shape(axes + 1, 1);
  shape[0] = size[0];
  shape.emplace_back(axes);
  // Its terms often cancel, so they are summed in double.
  const Expr theta =
      f.input(0).Cast(ElementType::kFloat64).Reshape({size[0], axes, axes + 1});
  Expr grid = theta.Slice(2, axes, 1).Reshape(shape);
  for (int axis = 0; axis < axes; ++axis) {
    const Dim& extent = size[2 + axis];
    const Expr places =
        (f.Count(extent, ElementType::kFloat64, axes - axis) * 2 + (1 - edge)) /
            theta.LikeSize(Max(extent - edge, 1)) -
        1;
    grid = grid + places * theta.Slice(2, axes - 1 - axis, 1).Reshape(shape);
  }
  return f.SetOutput(grid.Cast(op.element(0)));
}

// One axis of RoiAlign: its regions' corners are in columns `column` and
// `column + 2`.
struct RegionAxis {
  int column;
  Dim extent;
  int64_t cells;
  int64_t samples;  // To a cell. 0 is as many as the cell has pixels.
  bool averages;
};

// [regions, cells, taps]. Regions with fewer samples repeat their last one,
// which adds nothing to an average.
Taps RegionTaps(Expr regions, const RegionAxis& axis, float least_size) {
  Formula& f = regions.formula();
  const Expr start = regions.Slice(1, axis.column, 1).AddAxis();
  const Expr cell =
      Maximum(regions.Slice(1, axis.column + 2, 1).AddAxis() - start,
              regions.Like(least_size)) /
      static_cast<double>(axis.cells);
  const Expr count = axis.samples > 0
                         ? regions.LikeSize(axis.samples)
                         : cell.Apply(schema::UnaryFunction::kCeil);
  const Expr divisor = Maximum(count, count.Like(1));
  const Dim most =
      axis.samples > 0
          ? axis.samples
          : f.DimsOf(Maximum(divisor.Flatten().Reduce(
                                 schema::ReduceFunction::kMaximum, {0}),
                             count.Like(1))
                         .Cast(ElementType::kInt64),
                     1)[0];
  const Expr steps = f.Count(most, regions.element());
  const Expr place = start + f.Count(axis.cells, regions.element(), 1) * cell +
                     (Minimum(steps, divisor - 1) + 0.5) * cell / divisor;
  const Expr last = place.LikeSize(axis.extent - 1);
  const auto both = [](Expr a, Expr b) {
    return a.Apply(schema::BinaryFunction::kAnd, b);
  };
  const Expr counts =
      both(both(LessEqual(place.Like(-1), place), LessEqual(place, last + 1)),
           Less(axis.averages ? steps : steps.Like(0), count));
  const Expr share =
      Where(counts, count.Like(1) / (axis.averages ? divisor : count.Like(1)),
            count.Like(0));
  const Taps taps = Confined(
      TapsAround(Minimum(Maximum(place, place.Like(0)), last).AddAxis(),
                 Interpolation::kLinear),
      axis.extent, Outside::kBorder);
  const Shape shape = MakeDims({regions.extent(0), axis.cells, 2 * most});
  return {taps.pixels.Reshape(shape),
          (taps.weights * share.AddAxis()).Reshape(shape)};
}

absl::Status LowerRoiAlign(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 4));
  WEEBILL_ASSIGN_OR_RETURN(const int maximum,
                           op.Choice("mode", {"avg", "max"}));
  int shifted = 1;
  if (op.opset() >= 16) {
    WEEBILL_ASSIGN_OR_RETURN(shifted,
                             op.Choice("coordinate_transformation_mode",
                                       {"half_pixel", "output_half_pixel"}));
  }
  const int64_t height = op.Int("output_height", 1);
  const int64_t width = op.Int("output_width", 1);
  const int64_t samples = op.Int("sampling_ratio");
  Formula f(op);
  f.RequireAtLeast(std::min(height, width), 1, "the output's size");
  f.RequireAtLeast(samples, 0, "the sampling ratio");
  const Expr image = f.input(0);
  const Dim count = ElementCount(op.shape(2));
  const Expr regions =
      f.input(1).Reshape({count, 4}) * op.Float("spatial_scale", 1) -
      (shifted != 0 ? 0 : 0.5);
  const float least_size =
      shifted != 0 ? 1 : -std::numeric_limits<float>::infinity();
  const auto placed = [&](const RegionAxis& axis, const Dim& rows,
                          const Dim& columns) {
    const Taps taps = RegionTaps(regions, axis, least_size);
    const Shape shape =
        MakeDims({count, rows, columns, taps.pixels.extent(-1)});
    return Taps{taps.pixels.Reshape(shape), taps.weights.Reshape(shape)};
  };
  const Taps down =
      placed({1, image.extent(2), height, samples, maximum == 0}, height, 1);
  const Taps along =
      placed({0, image.extent(3), width, samples, maximum == 0}, 1, width);
  const Taps taps = Crossed(down, along, image.extent(3));
  const Expr rows = PixelRows(image);
  const Expr firsts = (f.Count(rows.extent(0)) * f.Size(rows.extent(1)))
                          .Gather(f.input(2).Reshape({count, 1, 1, 1}));
  const Expr picked =
      rows.Reshape({rows.extent(0) * rows.extent(1), rows.extent(2)})
          .Gather(taps.pixels.Cast(ElementType::kInt64) + firsts);
  return f.SetOutput((picked * taps.weights.AddAxis())
                         .Reduce(maximum != 0 ? schema::ReduceFunction::kMaximum
                                              : schema::ReduceFunction::kSum,
                                 {3})
                         .Transpose({0, 3, 1, 2}));
}

constexpr DocText kSamplingNote =
    "Images have up to 2^24 pixels. Every pixel that is read is held in memory "
    "at once.";

constexpr Lowering kSamplingRows[] = {
    {"AffineGrid", LowerAffineGrid, {20}, {2}, "align_corners"},
    {"Col2Im", LowerCol2Im, {18}, {3}, "dilations pads strides"},
    {"DeformConv",
     LowerDeformConv,
     {19},
     {3, 2},
     "dilations group kernel_shape offset_group pads strides",
     "2-D only."},
    {"GridSample",
     LowerGridSample,
     {16},
     {2},
     "align_corners mode padding_mode",
     kSamplingNote},
    {"RoiAlign",
     LowerRoiAlign,
     {10},
     {3},
     "coordinate_transformation_mode mode output_height output_width "
     "sampling_ratio spatial_scale",
     kSamplingNote},
};

}  // namespace

std::span<const Lowering> SamplingLowerings() { return kSamplingRows; }

}  // namespace weebill::formats::onnx
