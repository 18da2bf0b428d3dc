#include "ops/transformer/layer_norm.h"

#include <string>

#include "ops/kernels/transformer/layer_norm.h"
#include "ops/reference/transformer/layer_norm.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

LayerNormRows NormRowsOf(const schema::LayerNormT& attrs, const RunContext& in,
                         TileRange rows) {
  const int64_t columns = in.output().shape.back();
  const int64_t first = rows.begin * columns;
  const auto data = [&](int input, int64_t offset) {
    return in.has_input(input) ? in.input(input).as<float>() + offset : nullptr;
  };
  return {.input = data(LayerNorm::kInput, first),
          .residual = data(LayerNorm::kResidual, first),
          .scale = data(LayerNorm::kScale, 0),
          .bias = data(LayerNorm::kBias, 0),
          .output = in.output().as<float>() + first,
          .rows = rows.end - rows.begin,
          .columns = columns,
          .epsilon = attrs.epsilon,
          .rms = attrs.rms};
}

// Each row is a tile.
class LayerNormKernel final : public Kernel {
 public:
  LayerNormKernel(const schema::LayerNormT& attrs, const PrepareContext& in)
      : attrs_(attrs),
        kernels_(ChooseRow(LayerNormKernelTable(), in.isa())),
        name_(absl::StrCat(attrs.rms ? "rms" : "layer", " norm ",
                           kernels_.name)) {
    const graph::ValueIds& ids = in.node().inputs;
    for (const int input : {LayerNorm::kInput, LayerNorm::kResidual}) {
      const auto is_also = [&](int other) {
        return in.has_input(other) && ids[other] == ids[input];
      };
      if (in.has_input(input) && !is_also(LayerNorm::kScale) &&
          !is_also(LayerNorm::kBias)) {
        aliasing_.in_place_inputs.push_back(input);
      }
    }
  }

  std::string_view name() const override { return name_; }
  Aliasing aliasing() const override { return aliasing_; }

  Steps Plan(const PlanContext& in) const override {
    const int64_t size = in.output().size();
    const int64_t rows = size / in.output().shape.back();
    return Step{.tiles = rows, .cost = size / 4 + rows * 15};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    kernels_.normalize(NormRowsOf(attrs_, in, tiles));
    return absl::OkStatus();
  }

 private:
  schema::LayerNormT attrs_;
  const LayerNormKernels& kernels_;
  std::string name_;
  Aliasing aliasing_;
};

}  // namespace

absl::StatusOr<TensorTypes> LayerNorm::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1, kInputCount - 1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kInput, 1, kMaxRank));
  for (int i = 0; i < kInputCount; ++i) {
    if (!in.has_input(i)) continue;
    WEEBILL_RETURN_IF_ERROR(in.ExpectElement(i, {ElementType::kFloat32}));
  }
  const Shape& shape = in.shape(kInput);
  for (const int i : {kScale, kBias}) {
    if (!in.has_input(i)) continue;
    WEEBILL_RETURN_IF_ERROR(in.RequireEqual(graph::ElementCount(in.shape(i)),
                                            shape.back(),
                                            i == kScale ? "the scale's length"
                                                        : "the bias's length")
                                .status());
  }
  if (in.has_input(kResidual)) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kResidual, in.rank(kInput)));
    for (int axis = 0; axis < in.rank(kInput); ++axis) {
      WEEBILL_RETURN_IF_ERROR(in.RequireEqual(in.shape(kResidual)[axis],
                                              shape[axis],
                                              "an extent of the residual")
                                  .status());
    }
  }
  return TensorTypes{{ElementType::kFloat32, shape}};
}

KernelOr LayerNorm::Prepare(const PrepareContext& in) const {
  if (!in.wants_reference())
    return std::make_unique<LayerNormKernel>(attrs, in);
  return MakeSerialKernel([attrs = attrs](const RunContext& run) {
    const int64_t rows = run.output().size() / run.output().shape.back();
    for (int64_t i = 0; i < rows; ++i) {
      const LayerNormRows row = NormRowsOf(attrs, run, {i, i + 1});
      reference::LayerNorm(attrs, row.columns, row.input, row.residual,
                           row.scale, row.bias, row.output);
    }
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
