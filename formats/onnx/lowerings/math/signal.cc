// Fourier transforms, windows and mel filters.

#include <cmath>
#include <numbers>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/signal/spectrum.h"

namespace weebill::formats::onnx {
namespace {

// `x` is [a, b, n, 1 or 2], and is first cut or filled up to `length`. The
// inverse lacks its division.
Expr Transformed(Expr x, const Dim& length, bool inverse = false) {
  const Dim kept = Min(x.extent(2), length);
  x = x.Slice(2, 0, kept).Pad(2, 0, length - kept).Pad(3, 0, 2 - x.extent(3));
  // Swapping the parts before and after turns the roots of unity round.
  x = x.formula().Add(ops::Fourier{}, {inverse ? x.Reverse(3) : x});
  return inverse ? x.Reverse(3) : x;
}

// The real signal whose spectrum starts with `x`, times `length`.
Expr RealInverse(Expr x, const Dim& length) {
  x = x.Slice(2, 0, Min(x.extent(2), FloorDiv(length, 2) + 1));
  // Each bin stands for its mirror image too, unless it is that itself.
  Formula& f = x.formula();
  const Expr twice = f.Count(x.extent(2), ElementType::kInt64, 1) * 2;
  const Expr alone =
      Equal(twice, f.Size(0))
          .Apply(schema::BinaryFunction::kOr, Equal(twice, f.Size(length)));
  return Transformed(x * Where(alone, x.Like(1), x.Like(2)), length, true)
      .Slice(3, 0, 1);
}

absl::Status LowerDft(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, graph::kMaxRank));
  const bool inverse = op.Flag("inverse");
  const bool onesided = op.Flag("onesided");
  Formula f(op);
  const Expr axis = op.opset() < 20   ? f.Size(op.Int("axis", 1))
                    : op.has_input(2) ? f.ScalarInput(2, "the axis")
                                      : f.Size(-2);
  Shape shape = op.shape(0);
  const Dim parts = shape.back();
  shape.pop_back();
  const AroundAxis around = SplitAround(shape, WrapNegative(axis, op.rank(0)));
  const Dim length = op.has_input(1)       ? f.SizeInput(1, "the length")
                     : inverse && onesided ? 2 * around.extent - 2
                                           : around.extent;
  Expr x = f.input(0)
               .Reshape({around.outer, around.extent, around.inner, parts})
               .SwapAxes(1, 2);
  x = inverse && onesided ? RealInverse(x, length)
                          : Transformed(x, length, inverse);
  if (inverse) {
    x = x / x.LikeSize(length);
  } else if (onesided) {
    x = x.Slice(2, 0, FloorDiv(length, 2) + 1);
  }
  shape = f.DimsOf(Where(around.is_axis, f.Size(x.extent(2)), f.Sizes(shape)),
                   op.rank(0) - 1);
  shape.push_back(x.extent(3));
  return f.SetOutput(x.SwapAxes(1, 2).Reshape(shape));
}

absl::Status LowerStft(LowerContext& op) {
  // PyTorch leaves out the last axis of a real signal.
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 2, 3));
  if (!op.has_input(2) && !op.has_input(3))
    return Invalid("there must be a window or a frame length");
  Formula f(op);
  const Expr signal = op.rank(0) == 2 ? f.input(0).AddAxis() : f.input(0);
  const Dim step = f.SizeInput(1, "the frame step");
  const Dim length = op.has_input(3) ? f.SizeInput(3, "the frame length")
                                     : ElementCount(op.shape(2));
  f.RequireAtLeast(step, 1, "the frame step");
  f.RequireAtLeast(signal.extent(1), length, "the length of the signal");
  const Dim count = FloorDiv(signal.extent(1) - length, step) + 1;
  Expr frames = signal.Gather(
      f.Count(count, ElementType::kInt64, 1) * f.Size(step) + f.Count(length),
      1);
  if (op.has_input(2)) frames = frames * f.input(2).Reshape({length, 1});
  const Dim bins = op.Flag("onesided", true) ? FloorDiv(length, 2) + 1 : length;
  return f.SetOutput(Transformed(frames, length).Slice(2, 0, bins));
}

// a0 - a1 * cos(t) + a2 * cos(2 * t), over one turn.
absl::Status SetCosineWindow(LowerContext& op, double a0, double a1,
                             double a2 = 0) {
  WEEBILL_ASSIGN_OR_RETURN(
      const ElementType element,
      OutputElement(op, "output_datatype", DataType::kFloat));
  Formula f(op);
  const Dim size = f.SizeInput(0, "the size");
  const Expr places = f.Count(size, ElementType::kFloat64);
  const Expr t = places * (2 * std::numbers::pi) /
                 places.LikeSize(op.Flag("periodic", true) ? size : size - 1);
  constexpr auto kCos = schema::UnaryFunction::kCos;
  return f.SetOutput(
      (a0 - t.Apply(kCos) * a1 + (t * 2).Apply(kCos) * a2).Cast(element));
}

absl::Status LowerHannWindow(LowerContext& op) {
  return SetCosineWindow(op, 0.5, 0.5);
}

absl::Status LowerHammingWindow(LowerContext& op) {
  return SetCosineWindow(op, 25.0 / 46, 21.0 / 46);
}

absl::Status LowerBlackmanWindow(LowerContext& op) {
  return SetCosineWindow(op, 0.42, 0.5, 0.08);
}

// Triangles whose corners are evenly spaced in log(700 + hertz), and are then
// rounded down to bins.
absl::Status LowerMelWeightMatrix(LowerContext& op) {
  using enum schema::UnaryFunction;
  WEEBILL_ASSIGN_OR_RETURN(
      const ElementType element,
      OutputElement(op, "output_datatype", DataType::kFloat));
  Formula f(op);
  const auto real = [&](int i, std::string_view what) {
    return f.ScalarInput(i, what).Cast(ElementType::kFloat64);
  };
  const Dim filters = f.SizeInput(0, "the number of mel bins");
  const Dim length = f.SizeInput(1, "the length of the transform");
  const Expr low = (real(3, "the lower edge") / 700 + 1).Apply(kLog);
  const Expr high = (real(4, "the upper edge") / 700 + 1).Apply(kLog);
  const Expr mels = f.Count(filters + 2, ElementType::kFloat64) * (high - low) /
                        low.LikeSize(filters + 2) +
                    low;
  const Expr corners = ((mels.Apply(kExp) - 1) * 700 *
                        low.LikeSize(length + 1) / real(2, "the sample rate"))
                           .Apply(kFloor);
  const Expr peak = corners.Slice(0, 1, filters);
  const Expr bins = f.Count(FloorDiv(length, 2) + 1, ElementType::kFloat64, 1);
  const Expr foot = Where(Less(bins, peak), corners.Slice(0, 0, filters),
                          corners.Slice(0, 2, filters));
  const Expr width = Maximum((foot - peak).Apply(kAbs), low.Like(1));
  return f.SetOutput(Maximum(1 - (bins - peak).Apply(kAbs) / width, low.Like(0))
                         .Cast(element));
}

constexpr std::string_view kWindowAttributes = "output_datatype periodic";

constexpr Lowering kSignalRows[] = {
    {"BlackmanWindow", LowerBlackmanWindow, {17}, {1}, kWindowAttributes},
    {"DFT", LowerDft, {17, 19}, {1, 1}, "axis inverse onesided"},
    {"DFT", LowerDft, {20}, {1, 2}, "inverse onesided"},
    {"HammingWindow", LowerHammingWindow, {17}, {1}, kWindowAttributes},
    {"HannWindow", LowerHannWindow, {17}, {1}, kWindowAttributes},
    {"MelWeightMatrix", LowerMelWeightMatrix, {17}, {5}, "output_datatype"},
    {"STFT", LowerStft, {17}, {2, 2}, "onesided"},
};

}  // namespace

std::span<const Lowering> SignalLowerings() { return kSignalRows; }

}  // namespace weebill::formats::onnx
