// Operators that choose among boxes, and MediaPipe's pooling with indices.

#include <algorithm>
#include <limits>

#include "formats/tflite/flex_options.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "ops/detection/detect.h"
#include "ops/indexing/argmax_pool.h"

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

// The options of MediaPipe's pools are this struct, or its first fields.
struct MediaPipePoolOptions {
  int32_t padding;  // 1 for same, and 2 for valid.
  int32_t stride_w;
  int32_t stride_h;
  int32_t filter_width;
  int32_t filter_height;
  int32_t activation;
};

absl::Status LowerMediaPipePool(LowerContext& op) {
  MediaPipePoolOptions options = {};
  const std::span<const uint8_t> bytes = op.custom_options();
  std::copy_n(bytes.begin(), std::min(bytes.size(), sizeof options),
              reinterpret_cast<uint8_t*>(&options));
  if ((options.padding != 1 && options.padding != 2) ||
      options.activation != 0) {
    return Unsupported(
        "the padding is ", options.padding, " and the activation ",
        options.activation,
        ", but they must be 1 (same) or 2 (valid), and 0 (none)");
  }
  const auto padding = static_cast<fb::Padding>(options.padding - 1);
  schema::ArgMaxWindowT window;
  window.filter_height = options.filter_height;
  window.filter_width = options.filter_width;
  WEEBILL_ASSIGN_OR_RETURN(window.height,
                           MakeWindow(padding, options.stride_h));
  WEEBILL_ASSIGN_OR_RETURN(window.width, MakeWindow(padding, options.stride_w));
  return op.SetOutputs(
      op.input_count() == 1
          ? op.builder().AddMany(ops::ArgMaxPool{window}, op.inputs())
          : op.builder().AddMany(ops::MaxUnpool{window}, op.inputs()));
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
    {"MaxPoolingWithArgmax2D", LowerMediaPipePool, {1, 0, 2}, "float32"},
    {"MaxUnpooling2D", LowerMediaPipePool, {2}, "float32"},
};

}  // namespace

std::span<const Lowering> DetectionLowerings() { return kDetectionRows; }

}  // namespace weebill::formats::tflite
