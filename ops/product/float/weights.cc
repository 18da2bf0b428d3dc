#include "ops/product/float/weights.h"

#include <algorithm>
#include <string>
#include <utility>

#include "absl/strings/str_join.h"
#include "ops/product/operands.h"
#include "ops/product/stored_weights.h"

namespace weebill::ops {
namespace {

using Form = FloatWeightLayout::Form;

// A packing tile is a run of panels, or of as many channels in another form.
int64_t PanelsPerTile(const FloatWeightLayout& layout) {
  constexpr int64_t kTileFloats = 16 << 10;
  return kTileFloats / (kFloatPanelWidth * (layout.depth + 1)) + 1;
}

int64_t PanelCount(const FloatWeightLayout& layout) {
  return layout.matrices * FloatPanelCount(layout.channels);
}

int64_t PackingTiles(const FloatWeightLayout& layout) {
  return (PanelCount(layout) + PanelsPerTile(layout) - 1) /
         PanelsPerTile(layout);
}

void PackPart(const FloatMatrixView& part, const FloatWeightLayout& layout,
              float* target) {
  if (layout.form == Form::kPanels) {
    PackFloatPanels(part, target, layout.stride());
  } else {
    CopyFloatMatrix(layout.form == Form::kRows ? part : part.Transposed(),
                    target, layout.stride());
  }
}

// Whether a file has the weights just as the microkernel wants them.
bool IsStoredAs(const Constant& source, const FloatWeightLayout& layout,
                const std::vector<int64_t>& tap_order, const Shape& shape) {
  return source.layout == graph::Layout::kFloatPanels &&
         layout.form == Form::kPanels && layout.channels_first &&
         shape[0] == layout.matrices * layout.channels &&
         (layout.matrices == 1 || layout.channels % kFloatPanelWidth == 0) &&
         std::ranges::is_sorted(tap_order);
}

}  // namespace

Form FloatWeightLayout::GemmForm(int64_t channels, int64_t run_length) {
  return channels <= 2 && run_length >= 8 ? Form::kRows : Form::kPanels;
}

int64_t FloatWeightLayout::stride() const {
  if (form == Form::kPanels) return depth * kFloatPanelWidth;
  return form == Form::kRows ? depth : channels;
}

int64_t FloatWeightLayout::OffsetOf(int64_t matrix, int64_t channel,
                                    int64_t index) const {
  if (form == Form::kPanels) {
    const int64_t padded = FloatPanelCount(channels) * kFloatPanelWidth;
    return (matrix * padded + channel) * depth + index * kFloatPanelWidth;
  }
  return matrix * channels * depth + (form == Form::kRows
                                          ? channel * depth + index
                                          : index * channels + channel);
}

absl::StatusOr<FloatWeights> FloatWeights::Make(
    const PrepareContext& in, const FloatWeightLayout& layout,
    std::vector<int64_t> tap_order) {
  FloatWeights weights;
  weights.tap_order_ = std::move(tap_order);
  const Constant* source = in.constant(kProductWeights);
  weights.constant_ = source != nullptr;
  if (source != nullptr && IsStoredAs(*source, layout, weights.tap_order_,
                                      in.shape(kProductWeights))) {
    weights.packed_ = *source;
    // The file stays in memory, so the bias needs no copy.
    return weights;
  }
  if (source != nullptr) {
    const std::string form = absl::StrCat(
        "float ", static_cast<int>(layout.form), " ", layout.matrices, "x",
        layout.channels, "x", layout.depth, layout.channels_first ? " " : "t ",
        absl::StrJoin(weights.tap_order_, ","));
    WEEBILL_ASSIGN_OR_RETURN(
        weights.packed_,
        in.Pack(kProductWeights, form, layout.bytes(), [&](void* target) {
          weights.Pack(RowMajor(in.input(kProductWeights)).as<float>().data(),
                       layout, {0, PackingTiles(layout)},
                       static_cast<float*>(target));
        }));
  }
  WEEBILL_RETURN_IF_ERROR(weights.CopyBias(in));
  return weights;
}

absl::StatusOr<FloatWeights> FloatWeights::ForWinograd(
    const PrepareContext& in, const FloatWeightLayout& layout) {
  FloatWeights weights;
  WEEBILL_ASSIGN_OR_RETURN(
      weights.packed_,
      in.Pack(kProductWeights,
              absl::StrCat("winograd ", layout.matrices, "x", layout.channels,
                           "x", layout.depth),
              layout.bytes(), [&](void* target) {
                PackWinogradPanels(
                    RowMajor(in.input(kProductWeights)).as<float>().data(),
                    layout.channels, layout.depth,
                    layout.matrices == WinogradMatrices(2) ? 2 : 4,
                    static_cast<float*>(target));
              }));
  weights.constant_ = true;
  WEEBILL_RETURN_IF_ERROR(weights.CopyBias(in));
  return weights;
}

absl::Status FloatWeights::CopyBias(const PrepareContext& in) {
  if (in.has_input(kProductBias) && in.constant(kProductBias) != nullptr) {
    const float* source = in.constant(kProductBias)->as<float>().data();
    const int64_t count = in.shape(kProductBias)[0].value();
    WEEBILL_ASSIGN_OR_RETURN(
        bias_,
        in.Pack(kProductBias, "copy", count * sizeof(float), [&](void* target) {
          std::copy_n(source, count, static_cast<float*>(target));
        }));
  }
  return absl::OkStatus();
}

bool FloatWeights::ReadsInput(int input) const {
  if (input == kProductWeights) return !constant_;
  return input != kProductBias || bias_.data == nullptr;
}

Steps FloatWeights::PlanBefore(const Step& product,
                               const FloatWeightLayout& layout) const {
  if (constant_) return product;
  Steps steps = Step{.tiles = PackingTiles(layout),
                     .cost = static_cast<int64_t>(layout.bytes() / 16)};
  steps.Add(product);
  steps.shared_scratch = layout.bytes();
  return steps;
}

void FloatWeights::RunPackingStep(const RunContext& in,
                                  const FloatWeightLayout& layout,
                                  TileRange tiles) const {
  Pack(in.input(kProductWeights).as<float>(), layout, tiles,
       static_cast<float*>(in.shared_scratch));
}

const float* FloatWeights::bias(const RunContext& in, int64_t channel) const {
  if (bias_.data != nullptr) return bias_.as<float>().data() + channel;
  if (!in.has_input(kProductBias)) return nullptr;
  return in.input(kProductBias).as<float>() + channel;
}

void FloatWeights::Pack(const float* source, const FloatWeightLayout& layout,
                        TileRange tiles, float* target) const {
  if (layout.depth == 0) return;
  const int64_t taps = std::max<int64_t>(std::ssize(tap_order_), 1);
  const int64_t length = layout.depth / taps;
  const int64_t channel_stride = layout.channels_first ? layout.depth : 1;
  const int64_t depth_stride = layout.channels_first ? 1 : layout.channels;
  const int64_t panels = FloatPanelCount(layout.channels);
  const int64_t end =
      std::min(tiles.end * PanelsPerTile(layout), PanelCount(layout));
  for (int64_t i = tiles.begin * PanelsPerTile(layout); i < end; ++i) {
    const int64_t matrix = i / panels;
    const int64_t channel = i % panels * kFloatPanelWidth;
    const int64_t count =
        std::min<int64_t>(layout.channels - channel, kFloatPanelWidth);
    const float* corner = source + matrix * layout.channels * layout.depth +
                          channel * channel_stride;
    for (int64_t tap = 0; tap < taps; ++tap) {
      const int64_t from = tap_order_.empty() ? 0 : tap_order_[tap];
      PackPart({corner + from * length * depth_stride, count, length,
                channel_stride, depth_stride},
               layout, target + layout.OffsetOf(matrix, channel, tap * length));
    }
  }
}

}  // namespace weebill::ops
