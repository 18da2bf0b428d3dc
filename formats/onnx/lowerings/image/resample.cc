// The arithmetic is in float, and in the specification's order, which decides
// ties.

#include "formats/onnx/lowerings/image/resample.h"

#include "formats/onnx/lowerings/math/formula.h"

namespace weebill::formats::onnx {
namespace {

Expr Clamped(Expr x, float low, float high) {
  return x.Apply(schema::UnaryFunction::kClamp, low, high);
}

// Where each output lies in an input of this extent.
Expr SourcePlaces(Formula& f, ResampleOptions::Coordinates mode,
                  const ResampledAxis& axis, const Dim& extent) {
  using enum ResampleOptions::Coordinates;
  const Expr index = f.Count(axis.size, ElementType::kFloat32);
  const Expr scale(f, axis.scale);
  const auto real = [&](const Dim& dim) { return scale.LikeSize(dim); };
  const Dim steps = Max(axis.size - 1, 1);
  if (mode == kAsymmetric) return index / scale;
  if (mode == kAlignCorners) return index * real(extent - 1) / real(steps);
  if (mode == kCrop) {
    const Expr start(f, axis.crop_start);
    const Expr last = real(extent - 1);
    // A lone output lies in the middle.
    const Expr shifted = index + real(Max(2 - axis.size, 0)) * 0.5;
    return start * last +
           shifted * (Expr(f, axis.crop_end) - start) * last / real(steps);
  }
  const Expr middles = (index + 0.5) / scale;
  if (mode == kTfHalfPixel) return middles;
  const Expr places = middles - 0.5;
  if (mode == kHalfPixel) return places;
  if (mode == kPytorchHalfPixel) return places * real(Min(axis.size - 1, 1));
  return places + (real(extent) - real(axis.size) / scale) * 0.5;
}

Expr NearestPlaces(schema::ResizeRounding rule, Expr places, Expr scale) {
  using enum schema::ResizeRounding;
  constexpr auto kCeil = schema::UnaryFunction::kCeil;
  constexpr auto kFloor = schema::UnaryFunction::kFloor;
  if (rule == kDown) return places.Apply(kFloor);
  if (rule == kUp) return places.Apply(kCeil);
  // A little more, so that a tie that a float just misses still counts.
  constexpr double kHalf = 0.500001;
  if (rule == kHalfDown) return (places - kHalf).Apply(kCeil);
  if (rule == kHalfUp) return (places + kHalf).Apply(kFloor);
  return Where(Less(scale, scale.Like(1)), places.Apply(kCeil),
               places.Apply(kFloor));
}

Expr MovedInside(Expr places, const Dim& extent) {
  return Minimum(Maximum(places, places.Like(0)), places.LikeSize(extent - 1));
}

Expr PickPlaces(Expr x, int axis, Expr places) {
  return x.Gather(MovedInside(places, x.extent(axis)).Cast(ElementType::kInt64),
                  axis);
}

// So that it broadcasts over the axes of `x` after `axis`.
Expr OverLaterAxes(Expr value, Expr x, int axis) {
  for (int later = axis + 1; later < x.rank(); ++later) value = value.AddAxis();
  return value;
}

Expr FilterWeights(const ResampleOptions& options, Expr distances) {
  if (options.filter == ResampleOptions::Filter::kLinear) {
    return Clamped(1 - distances, 0, 1);
  }
  const double a = options.cubic_slope;
  const Expr x = Clamped(distances, 0, 2);
  const Expr near = (x * (a + 2) - (a + 3)) * x * x + 1;
  const Expr far = (((x - 5) * x + 8) * x - 4) * a;
  return Where(Less(x, x.Like(1)), near, far);
}

Expr BlendPlaces(const ResampleOptions& options, Expr x, int axis, Expr places,
                 Expr scale) {
  using enum schema::UnaryFunction;
  constexpr auto kSum = schema::ReduceFunction::kSum;
  Formula& f = x.formula();
  const Expr shrink = options.antialias ? Clamped(scale, 0, 1) : f.Number(1);
  const Expr reach =
      f.Number(options.filter == ResampleOptions::Filter::kLinear ? 1 : 2);
  const Dim radius =
      f.DimsOf((reach / shrink).Apply(kCeil).Cast(ElementType::kInt64), 1)[0];
  // These have a row for each output, and a column for each tap.
  const Expr centres = places.AddAxis();
  const Expr taps = centres.Apply(kFloor) + places.LikeSize(1 - radius) +
                    f.Count(2 * radius, ElementType::kFloat32);
  Expr weights = FilterWeights(options, (taps - centres).Apply(kAbs) * shrink);
  if (options.exclude_outside) {
    weights = Where(Equal(MovedInside(taps, x.extent(axis)), taps), weights,
                    f.Number(0));
  }
  if (options.exclude_outside || options.antialias) {
    weights = weights / weights.Reduce(kSum, {1}, /*keep_dims=*/true);
  }
  return (PickPlaces(x, axis, taps) *
          OverLaterAxes(weights.Cast(x.element()), x, axis))
      .Reduce(kSum, {axis + 1});
}

}  // namespace

Term AddResample(LowerContext& op, ValueId input,
                 const ResampleOptions& options, const ResampledAxis& axis) {
  Formula f(op);
  const Expr x(f, input);
  const Expr scale(f, axis.scale);
  const Dim extent = x.extent(axis.axis);
  f.RequireAtLeast(extent, Min(axis.size, 1), "the extent of a resized axis");
  const Expr places = SourcePlaces(f, options.coordinates, axis, extent);
  Expr result = options.filter == ResampleOptions::Filter::kNearest
                    ? PickPlaces(x, axis.axis,
                                 NearestPlaces(options.rounding, places, scale))
                    : BlendPlaces(options, x, axis.axis, places, scale);
  if (options.coordinates == ResampleOptions::Coordinates::kCrop) {
    const Expr inside = Equal(MovedInside(places, extent), places);
    result = Where(OverLaterAxes(inside, x, axis.axis), result,
                   x.Like(options.outside_value));
  }
  WEEBILL_RETURN_IF_ERROR(f.status());
  return result.id();
}

}  // namespace weebill::formats::onnx
