// MediaPipe's pooling that keeps where each maximum was, and its inverse.

#include <algorithm>

#include "formats/tflite/lowering.h"
#include "ops/indexing/argmax_pool.h"

namespace weebill::formats::tflite {
namespace {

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

constexpr Lowering kIndexedPoolRows[] = {
    {"MaxPoolingWithArgmax2D", LowerMediaPipePool, {1, 0, 2}, "float32"},
    {"MaxUnpooling2D", LowerMediaPipePool, {2}, "float32"},
};

}  // namespace

std::span<const Lowering> IndexedPoolLowerings() { return kIndexedPoolRows; }

}  // namespace weebill::formats::tflite
