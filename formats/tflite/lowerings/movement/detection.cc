// Operators that choose among boxes.

#include <algorithm>
#include <limits>

#include "formats/tflite/flex_options.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/detection/detect.h"

namespace weebill::formats::tflite {
namespace {

// The numbers in a FlexBuffer map. It keeps the first error.
class NumberMap {
 public:
  explicit NumberMap(std::span<const uint8_t> bytes)
      : entries_(ReadFlexOptions(bytes)) {
    if (!entries_) status_ = Invalid("the options are no FlexBuffer map");
  }

  const absl::Status& status() const { return status_; }

  float Float(const char* key) {
    return static_cast<float>(Get(key, std::numeric_limits<float>::max(), {}));
  }
  int Int(const char* key, std::optional<double> fallback = {}) {
    return static_cast<int>(
        Get(key, std::numeric_limits<int>::max(), fallback));
  }

 private:
  double Get(std::string_view key, double limit,
             std::optional<double> fallback) {
    if (!status_.ok()) return 0;
    const auto entry =
        std::ranges::find(*entries_, key, &ops::CustomAttribute::name);
    if (entry == entries_->end()) {
      if (fallback) return *fallback;
    } else if (entry->ints.size() + entry->floats.size() == 1) {
      const double value = entry->ints.empty()
                               ? entry->floats[0]
                               : static_cast<double>(entry->ints[0]);
      if (std::abs(value) <= limit) return value;
    }
    status_ = Invalid("the option '", key, "' must be a number within ", limit,
                      " of zero");
    return 0;
  }

  std::optional<std::vector<ops::CustomAttribute>> entries_;
  absl::Status status_;
};

absl::StatusOr<ValueId> FloatInput(const LowerContext& op, int i) {
  if (!op.type(i).quantized()) return op.input(i);
  return op.math().ToFloat(op.input(i));
}

absl::Status LowerDetectionPostProcess(LowerContext& op) {
  NumberMap options(op.custom_options());
  ops::Detect detect;
  schema::DetectT& attrs = detect.attrs;
  attrs.classes = options.Int("num_classes");
  attrs.max_detections = options.Int("max_detections");
  attrs.classes_per_detection = options.Int("max_classes_per_detection");
  attrs.per_class = options.Int("use_regular_nms", 0) != 0;
  attrs.detections_per_class = options.Int("detections_per_class", 100);
  attrs.score_threshold = options.Float("nms_score_threshold");
  attrs.overlap_threshold = options.Float("nms_iou_threshold");
  attrs.y_scale = options.Float("y_scale");
  attrs.x_scale = options.Float("x_scale");
  attrs.height_scale = options.Float("h_scale");
  attrs.width_scale = options.Float("w_scale");
  WEEBILL_RETURN_IF_ERROR(options.status());
  ValueIds inputs(op.input_count());
  for (int i = 0; i < op.input_count(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(inputs[i], FloatInput(op, i));
  }
  return op.SetOutputs(op.builder().AddMany(detect, std::move(inputs)));
}

absl::Status LowerNonMaxSuppression(LowerContext& op) {
  constexpr int kMaxSizeInput = 2;
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(Dims most,
                           SizeArgument(op, kMaxSizeInput, "max_output_size"));
  ValueIds inputs = op.inputs();
  inputs.erase(inputs.begin() + kMaxSizeInput);
  WEEBILL_ASSIGN_OR_RETURN(
      ValueIds outputs,
      builder.AddMany(ops::SuppressBoxes{}, std::move(inputs), {.dims = most}));
  if (op.builtin() == Builtin::NON_MAX_SUPPRESSION_V4) {
    outputs.erase(outputs.begin() + 1);
  }
  return op.SetOutputs(outputs);
}

constexpr Lowering kDetectionRows[] = {
    {"TFLite_Detection_PostProcess",
     LowerDetectionPostProcess,
     {3, 0, 4},
     "float32, int8, uint8"},
    {Builtin::NON_MAX_SUPPRESSION_V4,
     LowerNonMaxSuppression,
     {5, 0, 2},
     "float32"},
    {Builtin::NON_MAX_SUPPRESSION_V5,
     LowerNonMaxSuppression,
     {6, 0, 3},
     "float32"},
};

}  // namespace

std::span<const Lowering> DetectionLowerings() { return kDetectionRows; }

}  // namespace weebill::formats::tflite
