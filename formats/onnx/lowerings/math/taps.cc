#include "formats/onnx/lowerings/math/taps.h"

namespace weebill::formats::onnx {
namespace {

// Pixels are numbered in floats, which have tuned kernels.
constexpr int64_t kMostSampledPixels = int64_t{1} << 24;

}  // namespace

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

Taps Confined(Taps taps, const Dim& extent, Outside outside,
              bool align_corners) {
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

Expr PixelRows(Expr image) {
  const Shape shape = image.shape();
  if (shape.size() < 2) return image;
  const Dim pixels = graph::ElementCount(std::span(shape).subspan(2));
  image.formula().RequireAtLeast(kMostSampledPixels, pixels,
                                 "the limit on an image's pixels");
  return image.Reshape({shape[0], shape[1], pixels}).SwapAxes(1, 2);
}

Expr Sampled(Expr image, const Taps& taps) {
  const Expr picked =
      PixelRows(image).Gather(taps.pixels.Cast(ElementType::kInt32), 1, 1);
  return (picked * taps.weights.AddAxis())
      .Reduce(schema::ReduceFunction::kSum, {2});
}

}  // namespace weebill::formats::onnx
