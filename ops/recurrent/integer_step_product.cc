#include "ops/recurrent/integer_step_product.h"

#include <algorithm>
#include <string>

#include "ops/kernels/int8/panels.h"
#include "ops/reference/recurrent/cell_math.h"

namespace weebill::ops {
namespace {

// The microkernels take depths in fours.
int64_t PaddedDepth(int64_t depth) { return (depth + 3) / 4 * 4; }

}  // namespace

absl::Status IntegerStepProduct::CheckWeights(const InferContext& in,
                                              int weights) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(weights, {ElementType::kInt8}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(weights, 2));
  if (in.constant(weights) == nullptr) {
    return Unsupported("quantized recurrent weights must be constants");
  }
  const auto& quantization = in.type(weights).quantization;
  if (quantization == nullptr) return absl::OkStatus();
  const bool by_rows = quantization->axis == 0 && quantization->block_size == 0;
  const auto is_zero = [](int32_t zero_point) { return zero_point == 0; };
  if ((by_rows || quantization->per_tensor()) &&
      std::ranges::all_of(quantization->zero_points, is_zero)) {
    return absl::OkStatus();
  }
  return Unsupported(
      "quantized recurrent weights must have a zero point of 0, ",
      "and one scale or one for each row");
}

absl::StatusOr<IntegerStepProduct> IntegerStepProduct::Make(
    const PrepareContext& in, int weights, int32_t input_zero_point) {
  IntegerStepProduct product;
  const int64_t channels = product.channels_ = in.shape(weights)[0].value();
  const int64_t depth = product.depth_ = in.shape(weights)[1].value();
  product.weights_ = *in.constant(weights);
  const WeightMatrix matrix = {in.constant(weights)->as<int8_t>().data(),
                               channels, depth, depth, 1};
  uint32_t excess = input_zero_point;
  if (!in.wants_reference()) {
    product.kernel_ = &ChooseInt8Gemm(in.isa(), PairsFit16Bits(matrix, 0));
    excess += product.kernel_->input_shift;
    const Int8Panels panels = {channels, depth, product.kernel_->depth_group};
    WEEBILL_ASSIGN_OR_RETURN(
        product.weights_,
        in.Pack(weights, "step panels " + std::to_string(panels.group),
                panels.bytes(), [&](void* packed) {
                  panels.Pack(matrix, 0, static_cast<int8_t*>(packed));
                }));
  }
  WEEBILL_ASSIGN_OR_RETURN(
      product.offsets_,
      in.NewWeights((channels + kInt8PanelChannels) * sizeof(int32_t),
                    [&](void* block) {
                      auto* offsets = static_cast<int32_t*>(block);
                      SumWeights(matrix, 0, offsets);
                      for (int64_t c = 0; c < channels; ++c)
                        offsets[c] *= -excess;
                    }));
  return product;
}

std::string_view IntegerStepProduct::name() const {
  return kernel_ == nullptr ? "reference" : kernel_->name;
}

size_t IntegerStepProduct::ScratchBytes(int64_t rows) const {
  if (kernel_ == nullptr) return 0;
  const int64_t depth = PaddedDepth(depth_);
  return Scratch::Bytes<int8_t>(rows * depth) +
         Int8GemmScratchFor(*kernel_, rows, depth).bytes;
}

void IntegerStepProduct::Multiply(int64_t rows, const int8_t* input,
                                  int32_t* sums, Scratch scratch) const {
  const int8_t* weights = weights_.as<int8_t>().data();
  const int32_t* offsets = offsets_.as<int32_t>().data();
  if (kernel_ == nullptr) {
    for (int64_t row = 0; row < rows; ++row) {
      reference::MultiplyRow(weights, input + row * depth_, offsets, channels_,
                             depth_, sums + row * channels_);
    }
    return;
  }
  // Whatever lies in the padding meets weights of zero.
  const int64_t depth = PaddedDepth(depth_);
  int8_t* padded = scratch.Take<int8_t>(rows * depth);
  for (int64_t row = 0; row < rows; ++row) {
    std::copy_n(input + row * depth_, depth_, padded + row * depth);
  }
  kernel_->run({.rows = rows,
                .channels = channels_,
                .depth = depth,
                .input = padded,
                .input_stride = depth,
                .weights = weights,
                .offsets = offsets,
                .output = {.data = sums, .stride = channels_},
                .scratch = scratch.Take<std::byte>(0)});
}

}  // namespace weebill::ops
