#include "formats/tosa/lowerings/resize.h"

#include <algorithm>
#include <cmath>
#include <optional>
#include <utility>

#include "formats/tosa/lowerings/floats.h"
#include "formats/tosa/windows.h"
#include "ops/image/resize.h"
#include "ops/movement/gather.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/image/resize.h"

namespace weebill::formats::tosa {
namespace {

bool IsNearest(const Operator& op) {
  return op.attribute<fb::Resize>().mode() == fb::ResizeMode::NEAREST;
}

// Where the outputs along the height (0) or the width (1) come from.
class Sampler {
 public:
  // An output lies `part` of the way from `low` to `high`, out of `whole`. The
  // nearest sample is `low` alone.
  struct Sample {
    int64_t low;
    int64_t high;
    int64_t part;
  };

  Sampler(const Operator& op, int axis)
      : rule_(ResizeAxisOf(op, axis)),
        nearest_(IsNearest(op)),
        inputs_(op.input(0).shape[axis + 1]),
        outputs_(op.output().shape[axis + 1]) {}

  int64_t inputs() const { return inputs_; }
  int64_t outputs() const { return outputs_; }
  int64_t whole() const { return rule_.numerator; }

  Sample At(int64_t output) const {
    // The offset is at least minus one pixel, so this is not negative.
    const int64_t place = output * rule_.denominator + rule_.offset + whole();
    const int64_t low =
        std::clamp<int64_t>(place / whole() - 1, 0, inputs_ - 1);
    const int64_t high = std::min(place / whole(), inputs_ - 1);
    const int64_t part = place % whole();
    if (!nearest_) return {low, high, part};
    const int64_t nearest = 2 * part >= whole() ? high : low;
    return {nearest, nearest, 0};
  }

 private:
  ResizeAxis rule_;
  bool nearest_;
  int64_t inputs_;
  int64_t outputs_;
};

// Whether our own operator takes the same samples, as closely as floats tell.
bool SamplesAlike(const schema::ResizeT& attrs, const Sampler& sampler) {
  constexpr double kTolerance = 1e-4;  // In pixels.
  const ops::reference::ResizeAxis ours(attrs, sampler.inputs(),
                                        sampler.outputs());
  for (int64_t i = 0; i < sampler.outputs(); ++i) {
    const auto [low, high, part] = sampler.At(i);
    const double place = low + 1.0 * (high - low) * part / sampler.whole();
    const ops::reference::ResizeSource source = ours.SourceOf(i);
    if (std::abs(source.low + double{source.weight} - place) > kTolerance) {
      return false;
    }
  }
  return true;
}

// Converted networks use the grids that frameworks have, for which there is a
// tuned kernel.
std::optional<ops::Resize> FindUsualGrid(const LowerContext& op) {
  // The search is a load's work that a file can multiply, as folding is.
  constexpr int64_t kTimePerSample = 30;
  ops::ModuleBuilder& module = op.builder().module();
  if (module.folding_time_left() < 0) return std::nullopt;
  module.SpendFoldingTime(kTimePerSample *
                          (op.output().shape[1] + op.output().shape[2]));
  ops::Resize resize;
  resize.attrs.method = IsNearest(op) ? schema::ResizeMethod::kNearest
                                      : schema::ResizeMethod::kBilinear;
  for (const auto& [corners, centers] :
       {std::pair(false, true), {true, false}, {false, false}}) {
    resize.attrs.align_corners = corners;
    resize.attrs.half_pixel_centers = centers;
    if (SamplesAlike(resize.attrs, Sampler(op, 0)) &&
        SamplesAlike(resize.attrs, Sampler(op, 1))) {
      return resize;
    }
  }
  return std::nullopt;
}

// Our bilinear kernel subtracts neighbours, which for the largest floats would
// overflow where TOSA's formula does not. So it is given their halves.
Term AddOwnResize(const LowerContext& op, const ops::Resize& resize,
                  ValueId image) {
  const bool halves = !IsNearest(op) && op.input(0).type == DType::FP32;
  const auto scaled = [&](ValueId x, double factor) -> Term {
    if (!halves) return x;
    return op.math().Apply(schema::BinaryFunction::kMultiply, x,
                           op.math().Scalar(factor));
  };
  const Extents to = op.output().shape;
  WEEBILL_ASSIGN_OR_RETURN(image, scaled(image, 0.5));
  WEEBILL_ASSIGN_OR_RETURN(
      image, op.builder().Add(resize, {image}, {.dims = {to[1], to[2]}}));
  return scaled(image, 2);
}

// A constant with a number for each output along its first axis.
Term AddTable(ops::GraphBuilder& builder, const Sampler& sampler,
              ElementType element, int rank,
              absl::FunctionRef<double(const Sampler::Sample&)> number) {
  graph::Shape shape(rank, 1);
  shape[0] = sampler.outputs();
  WEEBILL_ASSIGN_OR_RETURN(
      graph::Constant table,
      builder.module().NewConstant(
          graph::ByteSize(element, sampler.outputs()), [&](void* data) {
            for (int64_t i = 0; i < sampler.outputs(); ++i) {
              ops::reference::StoreNumber(number(sampler.At(i)), data, element,
                                          i);
            }
          }));
  return builder.AddConstant({element, std::move(shape)}, std::move(table));
}

// Integer weights are not divided by their sum, as TOSA has it.
Term ResampleAxis(const LowerContext& op, ValueId image, int axis) {
  ops::GraphBuilder& builder = op.builder();
  const Sampler sampler(op, axis);
  const ElementType element = builder.type(image).element;
  const double unit = graph::IsFloat(element) ? 1.0 / sampler.whole() : 1;
  const auto side = [&](bool high) -> Term {
    WEEBILL_ASSIGN_OR_RETURN(
        const ValueId indices,
        AddTable(builder, sampler, ElementType::kInt32, 1,
                 [&](const auto& at) { return high ? at.high : at.low; }));
    Term taken = builder.Add(ops::Gather{{.axis = axis + 1}}, {image, indices});
    if (IsNearest(op)) return taken;
    return op.math().Apply(
        schema::BinaryFunction::kMultiply, taken,
        AddTable(builder, sampler, element, 3 - axis, [&](const auto& at) {
          return unit * (high ? at.part : sampler.whole() - at.part);
        }));
  };
  Term low = side(false);
  if (IsNearest(op)) return low;
  return op.math().Apply(schema::BinaryFunction::kAdd, low, side(true));
}

}  // namespace

absl::Status LowerResize(LowerContext& op) {
  const graph::TensorType result = op.output_type();
  const bool on_floats = IsFloat(op.input(0).type);
  ValueId image = op.value(0);
  if (!IsNearest(op)) {
    WEEBILL_ASSIGN_OR_RETURN(
        image,
        on_floats ? WideInput(op, 0) : op.math().Cast(image, result.element));
  }
  const std::optional<ops::Resize> usual =
      on_floats || IsNearest(op) ? FindUsualGrid(op) : std::nullopt;
  if (usual) return SetNarrowed(op, AddOwnResize(op, *usual, image));
  // Whichever axis leaves fewer pixels goes first.
  const Extents from = op.input(0).shape;
  const Extents to = op.output().shape;
  const int first = to[1] * from[2] < from[1] * to[2] ? 0 : 1;
  WEEBILL_ASSIGN_OR_RETURN(image, ResampleAxis(op, image, first));
  return SetNarrowed(op, ResampleAxis(op, image, 1 - first));
}

}  // namespace weebill::formats::tosa
