#include "ops/transformer/attention.h"

#include <algorithm>
#include <utility>

#include "ops/serial_kernel.h"
#include "ops/transformer/attention_kernel.h"

namespace weebill::ops {
namespace {

using reference::HeadLayout;

// The places of `AttentionDims` in a node's dims.
enum AttentionDim {
  kBatchDim,
  kHeadsDim,
  kQueriesDim,
  kKeysDim,
  kDepthDim,
  kValueDepthDim,
  kPastDim,
  kFirstStrideDim
};
constexpr int kDimsPerOperand = 5;
constexpr int kScoreRank = 4;

HeadLayout OperandLayout(Extents dims, int input) {
  const Extents own = dims.subspan(kFirstStrideDim + input * kDimsPerOperand);
  return {own[0], own[1], own[2], own[3], own[4]};
}

HeadLayout BroadcastLayout(const BoundNode& in, int input) {
  int64_t strides[kScoreRank] = {};
  const Extents shape = in.has_input(input) ? in.input(input).shape : Extents();
  int64_t stride = 1;
  for (size_t back = 1; back <= shape.size(); ++back) {
    const int64_t extent = shape[shape.size() - back];
    strides[kScoreRank - back] = extent == 1 ? 0 : stride;
    stride *= extent;
  }
  return {0, strides[0], strides[1], strides[2], 1, strides[3]};
}

// One past the last element that is read, or -1 if that overflows.
int64_t ReachOf(const HeadLayout& layout, Extents dims, int64_t rows,
                int64_t columns) {
  const std::pair<int64_t, int64_t> terms[] = {
      {1, layout.offset},
      {dims[kBatchDim] - 1, layout.batch_stride},
      {(dims[kHeadsDim] - 1) / layout.group, layout.head_stride},
      {rows - 1, layout.row_stride}};
  int64_t reach = columns;
  for (const auto& [steps, stride] : terms) {
    int64_t distance = 0;
    if (__builtin_mul_overflow(steps, stride, &distance) || distance < 0 ||
        stride < -graph::kMaxElements || stride > graph::kMaxElements ||
        __builtin_add_overflow(reach, distance, &reach)) {
      return -1;
    }
  }
  return reach;
}

absl::Status ExpectScoreOperand(InferContext& in, int input,
                                ElementType element) {
  if (!in.has_input(input)) return absl::OkStatus();
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(input, {element}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(input, 0, kScoreRank));
  const Shape scores(in.dims().begin(), in.dims().begin() + kScoreRank);
  WEEBILL_ASSIGN_OR_RETURN(const Shape both,
                           in.Broadcast(in.shape(input), scores));
  for (int axis = 0; axis < kScoreRank; ++axis) {
    WEEBILL_RETURN_IF_ERROR(
        in.RequireEqual(both[axis], scores[axis], "an extent of the mask")
            .status());
  }
  return absl::OkStatus();
}

absl::Status ExpectAttentionDims(InferContext& in) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(kFirstStrideDim + 3 * kDimsPerOperand));
  const Dims& dims = in.dims();
  for (const int size : {kKeysDim, kDepthDim}) {
    const char* what = size == kKeysDim ? "the number of keys" : "the depth";
    WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(dims[size], 0, what));
  }
  // Packed keys and values take this much scratch, and one query, which cannot
  // be stopped, as much work.
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(
      int64_t{1} << 31,
      (dims[kKeysDim] + 1) * (dims[kDepthDim] + dims[kValueDepthDim] + 1),
      "the limit on a head's keys and values"));
  for (int input = 1; input <= 3; ++input) {
    WEEBILL_RETURN_IF_ERROR(
        in.RequireAtLeast(dims[kFirstStrideDim + input * kDimsPerOperand - 1],
                          1, "the number of heads in a group"));
  }
  return absl::OkStatus();
}

}  // namespace

Dims AttentionDims::ToDims() const {
  Dims dims = {batch, heads, queries, keys, depth, value_depth, past};
  for (const HeadStrides& of : strides) {
    dims.insert(dims.end(), {of.offset, of.batch, of.head, of.row, of.group});
  }
  return dims;
}

absl::Status CheckAttentionStrides(const BoundNode& in) {
  const Extents dims = in.dims;
  if (dims[kKeysDim] == 0) return absl::OkStatus();
  for (int input = 0; input <= Attention::kValue; ++input) {
    const int64_t reach =
        ReachOf(OperandLayout(dims, input), dims,
                dims[input == Attention::kQuery ? kQueriesDim : kKeysDim],
                dims[input == Attention::kValue ? kValueDepthDim : kDepthDim]);
    if (reach < 0 || reach > in.input(input).size()) {
      return Invalid("the strides of input ", input, " reach outside its ",
                     in.input(input).size(), " elements");
    }
  }
  return absl::OkStatus();
}

reference::AttentionShape BindAttention(const schema::AttentionT& attrs,
                                        const BoundNode& in) {
  const Extents dims = in.dims;
  const Extents output = in.output().shape;
  const auto stride = [&](int axis) {
    return ElementCount(output.subspan(axis + 1));
  };
  const int64_t keys = dims[kKeysDim];
  const int64_t past = std::clamp(dims[kPastDim], -dims[kQueriesDim], keys);
  return {.batch = dims[kBatchDim],
          .heads = dims[kHeadsDim],
          .queries = dims[kQueriesDim],
          .keys = keys,
          .depth = dims[kDepthDim],
          .value_depth = dims[kValueDepthDim],
          .visible = attrs.causal ? past + 1 : keys,
          .query = OperandLayout(dims, Attention::kQuery),
          .key = OperandLayout(dims, Attention::kKey),
          .value = OperandLayout(dims, Attention::kValue),
          .mask = BroadcastLayout(in, Attention::kMask),
          .bias = BroadcastLayout(in, Attention::kBias),
          .output = {0, stride(attrs.batch_axis), stride(attrs.head_axis),
                     stride(attrs.query_axis)}};
}

reference::AttentionOperands AttentionOperandsOf(const RunContext& in) {
  const auto data = [&](int input) {
    return in.has_input(input) ? in.input(input).data : nullptr;
  };
  return {in.input(Attention::kQuery).as<float>(),
          in.input(Attention::kKey).as<float>(),
          in.input(Attention::kValue).as<float>(),
          static_cast<const uint8_t*>(data(Attention::kMask)),
          static_cast<const float*>(data(Attention::kBias)),
          in.output().as<float>()};
}

absl::StatusOr<TensorTypes> Attention::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3, 2));
  for (const int input : {kQuery, kKey, kValue}) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectElement(input, {ElementType::kFloat32}));
  }
  WEEBILL_RETURN_IF_ERROR(ExpectAttentionDims(in));
  WEEBILL_RETURN_IF_ERROR(ExpectScoreOperand(in, kMask, ElementType::kBool));
  WEEBILL_RETURN_IF_ERROR(ExpectScoreOperand(in, kBias, ElementType::kFloat32));
  const std::array axes = {attrs.batch_axis, attrs.head_axis, attrs.query_axis};
  if (!std::ranges::is_permutation(axes, std::array{0, 1, 2})) {
    return Invalid("the result's axes are ", axes[0], ", ", axes[1], " and ",
                   axes[2], ", but must be 0, 1 and 2 in some order");
  }
  Shape shape(kScoreRank, in.dims()[kValueDepthDim]);
  for (int i = 0; i < 3; ++i) shape[axes[i]] = in.dims()[i];
  return TensorTypes{{ElementType::kFloat32, std::move(shape)}};
}

KernelOr Attention::Prepare(const PrepareContext& in) const {
  if (!in.wants_reference()) return MakeAttentionKernel(attrs, in.isa());
  return MakeSerialKernel(
      [attrs = attrs](const RunContext& run) {
        WEEBILL_RETURN_IF_ERROR(CheckAttentionStrides(run));
        reference::Attention(attrs, BindAttention(attrs, run),
                             AttentionOperandsOf(run),
                             static_cast<double*>(run.scratch), run.stopper);
        return absl::OkStatus();
      },
      {.scratch = [](const PlanContext& plan) {
        return plan.dims[kKeysDim] * sizeof(double);
      }});
}

}  // namespace weebill::ops
