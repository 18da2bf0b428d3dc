#include "ops/fixed_point/rescale.h"

#include <algorithm>

#include "ops/fixed_point/rescale_map.h"
#include "ops/reference/quantized/rescale.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

class LoneRescaleKernel final : public Kernel {
 public:
  LoneRescaleKernel(const Rescale& op, const PrepareContext& in)
      : map_(op, in.type(0).element, in.result().element, in.isa()) {}

  std::string_view name() const override { return map_.name(); }

  Steps Plan(const PlanContext& in) const override {
    const int64_t size = in.output().size();
    return Step{.tiles = DivideRoundingUp(size, kElementsPerTile),
                .cost = size / 3};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const Tensor& input = in.input(0);
    const Tensor& output = in.output();
    const int64_t end = std::min(tiles.end * kElementsPerTile, output.size());
    RescaleMap::Values values;
    for (int64_t i = tiles.begin * kElementsPerTile; i < end;
         i += RescaleMap::kMostValues) {
      const int64_t count = std::min(end - i, RescaleMap::kMostValues);
      map_.Run(ElementAt(input.data, *input.encoding, i), i, count, values,
               ElementAt(output.data, *output.encoding, i));
    }
    return absl::OkStatus();
  }

  Aliasing aliasing() const override { return {.in_place_inputs = {0}}; }

 private:
  RescaleMap map_;
};

absl::Status CheckScales(const schema::RescaleT& attrs) {
  if (attrs.shifts.empty() || attrs.shifts.size() != attrs.multipliers.size()) {
    return Invalid("there are ", attrs.multipliers.size(), " multipliers and ",
                   attrs.shifts.size(),
                   " shifts, but must be as many of each, and at least one");
  }
  for (size_t i = 0; i < attrs.shifts.size(); ++i) {
    if (attrs.multipliers[i] < 0 || attrs.shifts[i] < 2 ||
        attrs.shifts[i] > 62) {
      return Invalid("a multiplier is ", attrs.multipliers[i],
                     " and its shift ", attrs.shifts[i],
                     ", but must be at least 0, and from 2 to 62");
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TensorTypes> Rescale::Infer(InferContext& in) const {
  using enum ElementType;
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(
      attrs.unsigned_input
          ? in.ExpectElement(0, {kInt8, kInt16})
          : in.ExpectElement(0, {kInt8, kInt16, kInt32, kInt64}));
  const ElementType result = in.result().element;
  if (result != kInt8 && result != kInt16 && result != kInt32) {
    return Invalid("the result is ", graph::ElementName(result),
                   ", but must be int8, int16 or int32");
  }
  if (attrs.min > attrs.max) {
    return Invalid("the lower bound is ", attrs.min,
                   ", but must not exceed the upper bound of ", attrs.max);
  }
  WEEBILL_RETURN_IF_ERROR(CheckScales(attrs));
  if (per_channel()) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 1, kMaxRank));
    WEEBILL_RETURN_IF_ERROR(in.RequireEqual(in.shape(0).back(),
                                            std::ssize(attrs.shifts),
                                            "the input's channel count")
                                .status());
  }
  return TensorTypes{{in.result(), in.shape(0)}};
}

KernelOr Rescale::Prepare(const PrepareContext& in) const {
  if (!in.wants_reference() && RescaleMap::Suits(*this, in.type(0).element)) {
    return std::make_unique<LoneRescaleKernel>(*this, in);
  }
  return MakeSerialKernel([attrs = attrs](const RunContext& run) {
    reference::Rescale(attrs, run.input(0), run.output());
    return absl::OkStatus();
  });
}

std::shared_ptr<const Op> LeadingRescale(const Epilogue& epilogue) {
  if (epilogue.stages.empty()) return nullptr;
  const std::shared_ptr<const Op>& first = epilogue.stages.front().fixed_point;
  return As<Rescale>(first.get()) != nullptr ? first : nullptr;
}

}  // namespace weebill::ops
