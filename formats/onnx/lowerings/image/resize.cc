#include "ops/image/resize.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/image/resample.h"
#include "formats/onnx/lowerings/image/spatial.h"
#include "ops/movement/concat.h"

namespace weebill::formats::onnx {
namespace {

using Coordinates = ResampleOptions::Coordinates;
using Filter = ResampleOptions::Filter;

struct ResizePlan {
  ResampleOptions options;
  std::vector<ResampledAxis> axes;
  // Whether each scale is known to be the ratio of its two extents.
  bool exact = true;
};

absl::StatusOr<ResampleOptions> ReadResampleOptions(LowerContext& op) {
  using enum schema::ResizeRounding;
  ResampleOptions options;
  if (op.opset() < 11) {
    // Early exporters wrote "bilinear".
    WEEBILL_ASSIGN_OR_RETURN(
        const int mode, op.Choice("mode", {"nearest", "linear", "bilinear"}));
    if (mode != 0) options.filter = Filter::kLinear;
    return options;
  }
  WEEBILL_ASSIGN_OR_RETURN(const int filter,
                           op.Choice("mode", {"nearest", "linear", "cubic"}));
  WEEBILL_ASSIGN_OR_RETURN(
      const int coordinates,
      op.Choice("coordinate_transformation_mode",
                {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                 "align_corners", "asymmetric", "tf_half_pixel_for_nn",
                 "tf_crop_and_resize"}));
  WEEBILL_ASSIGN_OR_RETURN(
      const int rounding,
      op.Choice("nearest_mode",
                {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil"}));
  constexpr schema::ResizeRounding kRoundings[] = {kHalfDown, kHalfUp, kDown,
                                                   kUp};
  return ResampleOptions{.filter = static_cast<Filter>(filter),
                         .coordinates = static_cast<Coordinates>(coordinates),
                         .rounding = kRoundings[rounding],
                         .cubic_slope = op.Float("cubic_coeff_a", -0.75F),
                         .outside_value = op.Float("extrapolation_value"),
                         .exclude_outside = op.Flag("exclude_outside"),
                         .antialias = op.opset() >= 18 && op.Flag("antialias")};
}

// The elements of a vector, as scalars. Exporters join entries that are known
// to ones that are computed, so this looks at the parts.
absl::StatusOr<ValueIds> EntriesOf(const LowerContext& op, ValueId vector,
                                   size_t count, std::string_view what) {
  ops::GraphBuilder& builder = op.builder();
  const Shape shape = builder.shape(vector);
  if (shape.size() != 1) {
    return Invalid(what, " have rank ", shape.size(), ", but must have 1");
  }
  WEEBILL_RETURN_IF_ERROR(
      builder.RequireEqual(shape[0], static_cast<int64_t>(count),
                           "the count of " + std::string(what)));
  const graph::Node* producer = op.Producer(vector);
  const bool joined = producer != nullptr &&
                      ops::As<ops::Concat>(*producer) != nullptr &&
                      std::ranges::all_of(producer->inputs, [&](ValueId part) {
                        return graph::IsStatic(builder.shape(part));
                      });
  ValueIds entries;
  const ValueIds parts = joined ? producer->inputs : ValueIds{vector};
  for (const ValueId part : parts) {
    const int64_t length = joined ? ExtentOf(builder, part, 0).value()
                                  : static_cast<int64_t>(count);
    for (int64_t i = 0; i < length; ++i) {
      WEEBILL_ASSIGN_OR_RETURN(const ValueId entry,
                               SliceAxis(builder, part, 0, i, 1));
      WEEBILL_ASSIGN_OR_RETURN(entries.emplace_back(),
                               Reshaped(builder, entry, {}));
    }
  }
  return entries;
}

std::optional<float> KnownScale(const LowerContext& op, ValueId scale) {
  const std::optional<graph::Constant> constant = op.builder().constant(scale);
  if (!constant) return std::nullopt;
  return constant->as<float>()[0];
}

// Rounds towards zero.
absl::StatusOr<Dim> SizeFrom(const LowerContext& op, const Term& number) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId size,
                           op.math().Cast(number, ElementType::kInt64));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims dims, op.builder().DimsOf(size, /*may_be_negative=*/false));
  return dims[0];
}

Term RealExtent(const LowerContext& op, const Dim& extent) {
  return AddExtent(op.builder(), extent, ElementType::kFloat32);
}

// A scale that is a short binary fraction keeps a dynamic size an expression.
absl::StatusOr<Dim> ScaledSize(const LowerContext& op, const Dim& extent,
                               ValueId scale) {
  constexpr int kSteps = 64;
  constexpr float kLargest = 0x1p20F;
  if (const std::optional<float> known = KnownScale(op, scale)) {
    if (!(*known > 0 && *known <= kLargest)) {
      return Invalid("a scale is ", *known,
                     ", but must be above 0 and at most ", kLargest);
    }
    const float steps = *known * kSteps;
    if (steps == std::floor(steps)) {
      return FloorDiv(extent * static_cast<int64_t>(steps), kSteps);
    }
  }
  return SizeFrom(op, op.math().Apply(schema::BinaryFunction::kMultiply,
                                      RealExtent(op, extent), scale));
}

absl::Status PlanByScales(const LowerContext& op, ValueId vector,
                          ResizePlan& plan) {
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds scales,
      EntriesOf(op, vector, plan.axes.size(), "the scales"));
  for (size_t i = 0; i < scales.size(); ++i) {
    ResampledAxis& axis = plan.axes[i];
    const Dim& extent = op.shape(0)[axis.axis];
    WEEBILL_ASSIGN_OR_RETURN(axis.scale,
                             op.math().Cast(scales[i], ElementType::kFloat32));
    WEEBILL_ASSIGN_OR_RETURN(axis.size, ScaledSize(op, extent, axis.scale));
    const std::optional<float> known = KnownScale(op, axis.scale);
    plan.exact &= known && (*known == std::floor(*known) ||
                            (extent.is_static() &&
                             *known == static_cast<float>(axis.size.value()) /
                                           static_cast<float>(extent.value())));
  }
  return absl::OkStatus();
}

absl::Status PlanBySizes(const LowerContext& op, ValueId vector,
                         ResizePlan& plan) {
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds sizes,
      EntriesOf(op, vector, plan.axes.size(), "the sizes"));
  const Arithmetic math = op.math();
  for (size_t i = 0; i < sizes.size(); ++i) {
    ResampledAxis& axis = plan.axes[i];
    const Dim& extent = op.shape(0)[axis.axis];
    WEEBILL_ASSIGN_OR_RETURN(axis.size, SizeFrom(op, sizes[i]));
    WEEBILL_ASSIGN_OR_RETURN(axis.scale,
                             axis.size == extent
                                 ? math.Scalar(1)
                                 : math.Apply(schema::BinaryFunction::kDivide,
                                              RealExtent(op, Max(axis.size, 1)),
                                              RealExtent(op, Max(extent, 1))));
  }
  return absl::OkStatus();
}

// Gives all axes the one of their scales that `choose` picks.
absl::Status KeepAspect(const LowerContext& op, schema::BinaryFunction choose,
                        ResizePlan& plan) {
  using enum schema::BinaryFunction;
  const Arithmetic math = op.math();
  ValueId scale = plan.axes[0].scale;
  for (const ResampledAxis& axis : plan.axes) {
    WEEBILL_ASSIGN_OR_RETURN(scale, math.Apply(choose, scale, axis.scale));
  }
  for (ResampledAxis& axis : plan.axes) {
    const Term size =
        math.Apply(kMultiply, RealExtent(op, op.shape(0)[axis.axis]), scale);
    axis.scale = scale;
    WEEBILL_ASSIGN_OR_RETURN(
        axis.size, SizeFrom(op, math.Apply(kAdd, size, math.Scalar(0.5))));
  }
  plan.exact = false;
  return absl::OkStatus();
}

absl::Status PlanCrop(const LowerContext& op, ResizePlan& plan) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(1, 1));
  const size_t count = plan.axes.size();
  WEEBILL_ASSIGN_OR_RETURN(const ValueId region,
                           op.math().Cast(op.input(1), ElementType::kFloat32));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds bounds,
      EntriesOf(op, region, 2 * count, "the region's bounds"));
  for (size_t i = 0; i < count; ++i) {
    plan.axes[i].crop_start = bounds[i];
    plan.axes[i].crop_end = bounds[count + i];
  }
  return absl::OkStatus();
}

// The operator with a tuned kernel, if it can do all of the plan.
std::optional<ops::Resize> AsImageResize(const LowerContext& op,
                                         const ResizePlan& plan) {
  using enum Coordinates;
  const ResampleOptions& options = plan.options;
  const Coordinates mode = options.coordinates;
  const bool nearest = options.filter == Filter::kNearest;
  const bool grows = std::ranges::all_of(plan.axes, [&](const auto& axis) {
    return KnownScale(op, axis.scale) >= 1.0F;
  });
  const bool old_rule = options.rounding == schema::ResizeRounding::kByCorners;
  if (options.filter == Filter::kCubic || mode == kCrop ||
      mode == kTfHalfPixel || (!plan.exact && mode != kAlignCorners) ||
      (!grows && (nearest ? old_rule : options.antialias)) ||
      (!nearest && op.element(0) == ElementType::kFloat64)) {
    return std::nullopt;
  }
  ops::Resize resize = {
      {.method = nearest ? schema::ResizeMethod::kNearest
                         : schema::ResizeMethod::kBilinear,
       .align_corners = mode == kAlignCorners,
       .half_pixel_centers = mode != kAlignCorners && mode != kAsymmetric,
       .lone_pixel_is_first = mode == kPytorchHalfPixel}};
  if (nearest) {
    resize.attrs.rounding =
        old_rule ? schema::ResizeRounding::kDown : options.rounding;
  }
  return resize;
}

Term ApplyResizePlan(LowerContext& op, ValueId x, const ResizePlan& plan) {
  ops::GraphBuilder& builder = op.builder();
  const int rank = op.rank(0);
  Shape shape = op.shape(0);
  std::vector<bool> changes(std::max(rank, 4));
  for (const ResampledAxis& axis : plan.axes) {
    shape[axis.axis] = axis.size;
    changes[axis.axis] = true;
  }
  const std::optional<ops::Resize> resize = AsImageResize(op, plan);
  if (resize && (rank == 3 || rank == 4) && !changes[0] && !changes[1]) {
    WEEBILL_ASSIGN_OR_RETURN(x, ToChannelsLast(builder, x));
    const Dims size = MakeDims({rank == 3 ? 1 : shape[2], shape.back()});
    return ToChannelsFirst(builder, builder.Add(*resize, {x}, {.dims = size}),
                           rank);
  }
  if (resize && rank == 4 && !changes[0] && !changes[3]) {
    return builder.Add(*resize, {x}, {.dims = {shape[1], shape[2]}});
  }
  for (const ResampledAxis& axis : plan.axes) {
    WEEBILL_ASSIGN_OR_RETURN(x, AddResample(op, x, plan.options, axis));
  }
  return x;
}

absl::Status SetResized(LowerContext& op, ResizePlan plan) {
  std::erase_if(plan.axes, [&](const ResampledAxis& axis) {
    return KnownScale(op, axis.scale) == 1.0F &&
           (axis.crop_start == kNoValue ||
            (KnownScale(op, axis.crop_start) == 0.0F &&
             KnownScale(op, axis.crop_end) == 1.0F));
  });
  if (plan.axes.empty()) return op.SetOutput(op.input(0));
  const ElementType element = op.element(0);
  if (graph::IsFloat(element) || plan.options.filter == Filter::kNearest) {
    return op.SetOutput(ApplyResizePlan(op, op.input(0), plan));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId reals, op.math().ToFloat(op.input(0)));
  return op.SetOutput(
      op.math().Convert(ApplyResizePlan(op, reals, plan), {element}));
}

absl::StatusOr<ResizePlan> StartResizePlan(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 1, graph::kMaxRank));
  ResizePlan plan;
  WEEBILL_ASSIGN_OR_RETURN(plan.options, ReadResampleOptions(op));
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int> axes,
      AxesOrAll(op.opset() >= 18 ? op.Ints("axes") : std::vector<int64_t>(),
                op.rank(0)));
  for (const int axis : axes) plan.axes.push_back({axis});
  return plan;
}

// Upsample, and Resize of opset 10.
absl::Status LowerUpsample(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ResizePlan plan, StartResizePlan(op));
  ValueId scales = op.input(1);
  if (op.opset() < 9) {
    std::vector<float> listed = op.Floats("scales");
    const TensorType type = {ElementType::kFloat32, {std::ssize(listed)}};
    WEEBILL_ASSIGN_OR_RETURN(
        scales, op.builder().AddConstant(
                    type, graph::Constant::From(std::move(listed))));
  }
  WEEBILL_RETURN_IF_ERROR(PlanByScales(op, scales, plan));
  return SetResized(op, std::move(plan));
}

absl::Status LowerResize(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(ResizePlan plan, StartResizePlan(op));
  const auto given = [&](int input) {
    return op.has_input(input) && graph::ElementCount(op.shape(input)) != 0;
  };
  if (given(2) == given(3)) {
    return Invalid("the scales or the sizes must be given, but not both");
  }
  WEEBILL_RETURN_IF_ERROR(given(2) ? PlanByScales(op, op.input(2), plan)
                                   : PlanBySizes(op, op.input(3), plan));
  WEEBILL_ASSIGN_OR_RETURN(
      const int policy,
      op.opset() >= 18 ? op.Choice("keep_aspect_ratio_policy",
                                   {"stretch", "not_larger", "not_smaller"})
                       : 0);
  if (policy != 0 && given(3)) {
    WEEBILL_RETURN_IF_ERROR(KeepAspect(op,
                                       policy == 1
                                           ? schema::BinaryFunction::kMinimum
                                           : schema::BinaryFunction::kMaximum,
                                       plan));
  }
  if (plan.options.coordinates == Coordinates::kCrop) {
    WEEBILL_RETURN_IF_ERROR(PlanCrop(op, plan));
  }
  return SetResized(op, std::move(plan));
}

constexpr Lowering kResizeRows[] = {
    {"Resize", LowerUpsample, {10, 10}, {2}, "mode"},
    {"Resize",
     LowerResize,
     {11},
     {1, 3},
     "antialias axes coordinate_transformation_mode cubic_coeff_a "
     "exclude_outside extrapolation_value keep_aspect_ratio_policy mode "
     "nearest_mode",
     "Interpolated integers round to nearest."},
    {"Upsample", LowerUpsample, {7, 8}, {1}, "mode scales!"},
    {"Upsample", LowerUpsample, {9, 9}, {2}, "mode"},
};

}  // namespace

std::span<const Lowering> ResizeLowerings() { return kResizeRows; }

}  // namespace weebill::formats::onnx
