// Operators that read or write images at computed places.

#include <limits>
#include <utility>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/indexing/scatter.h"

namespace weebill::formats::onnx {
namespace {

// Pixels are numbered in floats, which have tuned kernels.
constexpr int64_t kMostSampledPixels = int64_t{1} << 24;

// The pixels that make up each sample, along a last axis. Both have one shape.
struct Taps {
  Expr pixels;
  Expr weights;
};

enum class Interpolation { kLinear, kNearest, kCubic };
enum class Outside { kZeros, kBorder, kReflection };

// `place` is in pixels, and has a last axis of 1.
Taps TapsAround(Expr place, Interpolation interpolation) {
  using enum schema::UnaryFunction;
  Formula& f = place.formula();
  if (interpolation == Interpolation::kNearest) {
    return {place.Apply(kRound), place.Like(1).Broadcast(place.shape())};
  }
  const int reach = interpolation == Interpolation::kLinear ? 1 : 2;
  const Expr pixels =
      place.Apply(kFloor) + (f.Count(2 * reach, place.element()) - (reach - 1));
  const Expr d = (pixels - place).Apply(kAbs);
  if (reach == 1) return {pixels, 1 - d};
  constexpr double kA = -0.75;  // Keys's cubic, as PyTorch has it.
  return {pixels,
          Where(Less(d, d.Like(1)), (d * (kA + 2) - (kA + 3)) * d * d + 1,
                (((d - 5) * d + 8) * d - 4) * kA)};
}

// Brings the pixels into an axis of `extent`. With `align_corners` the mirrors
// stand on the outer pixels, and otherwise at the edges.
Taps Confined(Taps taps, const Dim& extent, Outside outside,
              bool align_corners = false) {
  Expr pixels = taps.pixels;
  const Expr last = pixels.LikeSize(extent - 1);
  if (outside == Outside::kReflection) {
    const Expr period =
        pixels.LikeSize(align_corners ? Max(2 * extent - 2, 1) : 2 * extent);
    pixels = pixels -
             (pixels / period).Apply(schema::UnaryFunction::kFloor) * period;
    pixels = Minimum(pixels, period - pixels - (align_corners ? 0 : 1));
  }
  const Expr inside = Minimum(Maximum(pixels, pixels.Like(0)), last);
  if (outside != Outside::kZeros) return {inside, taps.weights};
  return {inside, Where(Equal(inside, pixels), taps.weights, pixels.Like(0))};
}

// Each of `outer` with each of `inner`, whose axis has `extent`.
Taps Crossed(const Taps& outer, const Taps& inner, const Dim& extent) {
  const auto across = [](Expr x) {
    return x.AddAxis().SwapAxes(x.rank() - 1, x.rank());
  };
  const Expr pixels = (outer.pixels * outer.pixels.LikeSize(extent)).AddAxis() +
                      across(inner.pixels);
  const Expr weights = outer.weights.AddAxis() * across(inner.weights);
  if (!pixels.formula().ok()) return outer;
  Shape shape = pixels.shape();
  shape.pop_back();
  shape.back() *= pixels.extent(-1);
  return {pixels.Reshape(shape), weights.Reshape(shape)};
}

// From [batch, channels, ...] to [batch, pixels, channels].
Expr PixelRows(Expr image) {
  const Shape shape = image.shape();
  if (shape.size() < 2) return image;
  const Dim pixels = graph::ElementCount(std::span(shape).subspan(2));
  image.formula().RequireAtLeast(kMostSampledPixels, pixels,
                                 "the limit on an image's pixels");
  return image.Reshape({shape[0], shape[1], pixels}).SwapAxes(1, 2);
}

// [batch, samples, channels], for taps of [batch, samples, count].
Expr Sampled(Expr image, const Taps& taps) {
  const Expr picked =
      PixelRows(image).Gather(taps.pixels.Cast(ElementType::kInt32), 1, 1);
  return (picked * taps.weights.AddAxis())
      .Reduce(schema::ReduceFunction::kSum, {2});
}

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
  const Dim rank = op.shape(1)[0];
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
  const Shape shape = {regions.extent(0), axis.cells, 2 * most};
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
    const Shape shape = {count, rows, columns, taps.pixels.extent(-1)};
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

// How a block slides along one axis of a padded image.
struct Sliding {
  int64_t stride;
  int64_t dilation;
  int64_t before;
  int64_t after;

  Dim Stops(const Dim& extent, const Dim& block) const {
    return FloorDiv(extent + before + after - (block - 1) * dilation - 1,
                    stride) +
           1;
  }
};

absl::StatusOr<std::vector<Sliding>> ReadSlidings(LowerContext& op,
                                                  size_t axes) {
  const std::vector<int64_t> strides =
      op.Ints("strides", std::vector<int64_t>(axes, 1));
  const std::vector<int64_t> dilations =
      op.Ints("dilations", std::vector<int64_t>(axes, 1));
  const std::vector<int64_t> pads =
      op.Ints("pads", std::vector<int64_t>(2 * axes, 0));
  if (strides.size() != axes || dilations.size() != axes ||
      pads.size() != 2 * axes) {
    return Invalid(
        "there must be a stride, a dilation and two pads for each of ", axes,
        " axes");
  }
  std::vector<Sliding> slidings;
  for (size_t i = 0; i < axes; ++i) {
    if (std::min(strides[i], dilations[i]) < 1 ||
        std::min(pads[i], pads[axes + i]) < 0) {
      return Invalid("axis ", i, " has the stride ", strides[i],
                     ", the dilation ", dilations[i], " and the pads ", pads[i],
                     " and ", pads[axes + i], "; the least are 1, 1 and 0");
    }
    slidings.push_back({strides[i], dilations[i], pads[i], pads[axes + i]});
  }
  return slidings;
}

absl::Status LowerCol2Im(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims size,
      op.builder().DimsOf(op.input(1), /*may_be_negative=*/false));
  const int axes = static_cast<int>(size.size());
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<Sliding> slidings,
                           ReadSlidings(op, axes));
  Formula f(op);
  const Dims block = f.DimsOf(f.input(2), axes);
  const Expr x = f.input(0);
  Shape padded = {x.extent(0), FloorDiv(x.extent(1), ElementCount(block))};
  // The pixel that each element of a block meets at each stop.
  Expr pixels = f.Sizes({0}).AddAxis();
  for (int i = 0; i < axes; ++i) {
    const Sliding& sliding = slidings[i];
    const Dim stops = sliding.Stops(size[i], block[i]);
    padded.push_back(size[i] + sliding.before + sliding.after);
    const Dim elements = pixels.extent(0);
    const Dim earlier = pixels.extent(1);
    pixels =
        (pixels.Reshape({elements, 1, earlier, 1}) * f.Size(padded.back()) +
         f.Count(block[i], ElementType::kInt64, 2) * f.Size(sliding.dilation) +
         f.Count(stops) * f.Size(sliding.stride))
            .Reshape({elements * block[i], earlier * stops});
  }
  const Expr zeros =
      x.Like(0).Broadcast({padded[0], padded[1],
                           graph::ElementCount(std::span(padded).subspan(2))});
  Expr image =
      f.Add(ops::Scatter{{.axis = 2,
                          .reduction = schema::ScatterReduction::kAdd}},
            {zeros, pixels,
             x.Reshape(
                 {padded[0], padded[1], ElementCount(block), x.extent(2)})})
          .Reshape(padded);
  for (int i = 0; i < axes; ++i)
    image = image.Slice(2 + i, slidings[i].before, size[i]);
  return f.SetOutput(image);
}

absl::Status LowerDeformConv(LowerContext& op) {
  for (const int i : {0, 1, 2}) WEEBILL_RETURN_IF_ERROR(op.ExpectRank(i, 4));
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<Sliding> slidings,
                           ReadSlidings(op, 2));
  const int64_t groups = op.Int("group", 1);
  const int64_t offset_groups = op.Int("offset_group", 1);
  const Shape in = op.shape(0);
  const Shape filter = op.shape(1);
  const Dims stops = {slidings[0].Stops(in[2], filter[2]),
                      slidings[1].Stops(in[3], filter[3])};
  Formula f(op);
  f.RequireAtLeast(std::min(groups, offset_groups), 1, "the number of groups");
  if (op.has_attribute("kernel_shape") &&
      graph::ToDims(op.Ints("kernel_shape")) != Dims{filter[2], filter[3]}) {
    return Invalid("kernel_shape must be that of the weights, ",
                   graph::ToString(filter));
  }
  // Each group of offsets samples an image of its own.
  const Dim images = in[0] * offset_groups;
  const Shape samples = {images, filter[2] * filter[3] * stops[0] * stops[1],
                         1};
  const Expr offsets =
      f.input(2).Reshape({images, filter[2], filter[3], 2, stops[0], stops[1]});
  const auto taps_along = [&](int i) {
    const Sliding& sliding = slidings[i];
    const Expr regular =
        f.Count(filter[2 + i], ElementType::kInt64, 4 - i) *
            f.Size(sliding.dilation) +
        f.Count(stops[i], ElementType::kInt64, 1 - i) * f.Size(sliding.stride) -
        f.Size(sliding.before);
    const Expr place =
        (offsets.Slice(3, i, 1) + regular.Cast(offsets.element()))
            .Reshape(samples);
    return Confined(TapsAround(place, Interpolation::kLinear), in[2 + i],
                    Outside::kZeros);
  };
  const Taps down = taps_along(0);
  Taps taps = Crossed(down, taps_along(1), in[3]);
  if (op.has_input(4))
    taps.weights = taps.weights * f.input(4).Reshape(samples);
  const Dim depth = filter[1] * filter[2] * filter[3];
  const Expr columns =
      Sampled(f.input(0).Reshape(
                  {images, FloorDiv(in[1], offset_groups), in[2], in[3]}),
              taps)
          .SwapAxes(1, 2)
          .Reshape({in[0], groups, depth, stops[0] * stops[1]});
  const Expr sums =
      MatrixProduct(
          f.input(1).Reshape({groups, FloorDiv(filter[0], groups), depth}),
          columns)
          .Reshape({in[0], filter[0], stops[0], stops[1]});
  return f.SetOutput(
      op.has_input(3) ? sums + f.input(3).Reshape({filter[0], 1, 1}) : sums);
}

constexpr std::string_view kSamplingNote =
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
