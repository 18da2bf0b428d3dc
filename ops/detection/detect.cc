#include "ops/detection/detect.h"

#include <algorithm>
#include <array>
#include <cmath>

#include "ops/movement/checks.h"
#include "ops/reference/detection/detect.h"
#include "ops/reference/detection/suppression.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using enum ElementType;
using reference::Suppressor;

absl::Status CheckAttributes(const schema::DetectT& attrs) {
  if (attrs.classes < 1 || attrs.classes_per_detection < 1 ||
      (attrs.per_class && attrs.detections_per_class < 1)) {
    return Invalid("there are ", attrs.classes, " classes, ",
                   attrs.classes_per_detection, " for each detection, and ",
                   attrs.detections_per_class,
                   " detections for each class, but all must be positive");
  }
  if (!(attrs.overlap_threshold > 0 && attrs.overlap_threshold <= 1)) {
    return Invalid("the overlap threshold is ", attrs.overlap_threshold,
                   ", but must be above 0 and at most 1");
  }
  for (const float scale :
       {attrs.y_scale, attrs.x_scale, attrs.height_scale, attrs.width_scale}) {
    if (scale == 0 || !std::isfinite(scale)) {
      return Invalid("a box scale is ", scale,
                     ", but must be finite and not 0");
    }
  }
  return absl::OkStatus();
}

absl::Status RunSuppression(const RunContext& in) {
  const int64_t count = in.input(1).size();
  const float sigma = in.has_input(4) ? *in.input(4).as<float>() : 0;
  if (!(sigma >= 0)) {
    return Invalid("sigma is ", sigma, ", but must be at least 0");
  }
  Watch watch(in.stopper);
  Suppressor suppressor(in.input(0).as<float>(), count, in.scratch, watch);
  float* scores = suppressor.scores();
  std::copy_n(in.input(1).as<float>(), count, scores);
  const std::span<const int64_t> chosen =
      suppressor.Choose({in.dims[0], *in.input(3).as<float>(),
                         *in.input(2).as<float>(), false, sigma});
  for (int64_t i = 0; i < in.dims[0]; ++i) {
    const bool used = i < std::ssize(chosen);
    in.output(0).as<int32_t>()[i] = used ? chosen[i] : 0;
    in.output(1).as<float>()[i] = used ? scores[chosen[i]] : 0;
  }
  *in.output(2).as<int32_t>() = chosen.size();
  return absl::OkStatus();
}

absl::Status RunSuppressionByClass(const RunContext& in) {
  const float overlap = *in.input(2).as<float>();
  if (!(overlap >= 0 && overlap <= 1)) {
    return Invalid("the overlap threshold is ", overlap,
                   ", but must be from 0 to 1");
  }
  const float threshold = *in.input(3).as<float>();
  const int64_t classes = in.input(1).shape[1];
  const int64_t count = in.input(1).shape[2];
  auto* const rows = in.output(0).as<int64_t>();
  int64_t* next = rows;
  Watch watch(in.stopper);
  for (int64_t list = 0; list * count < in.input(1).size(); ++list) {
    const int64_t image = list / classes;
    Suppressor suppressor(in.input(0).as<float>() + image * count * 4, count,
                          in.scratch, watch);
    const float* scores = in.input(1).as<float>() + list * count;
    std::transform(
        scores, scores + count, suppressor.scores(),
        [=](float score) { return score <= threshold ? NAN : score; });
    for (const int64_t box :
         suppressor.Choose({in.dims[0], -INFINITY, overlap, true})) {
      next =
          std::ranges::copy(std::array{image, list % classes, box}, next).out;
    }
  }
  *in.output(1).as<int64_t>() = (next - rows) / 3;
  std::fill(next, rows + in.output(0).size(), 0);
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TensorTypes> Detect::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(CheckAttributes(attrs));
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3));
  for (int i = 0; i < 3; ++i) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectElement(i, {kFloat32}));
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(i, i < 2 ? 3 : 2));
  }
  const Dim& batch = in.shape(0)[0];
  const Dim& anchors = in.shape(0)[1];
  const Dim& columns = in.shape(1)[2];
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(in.shape(0)[2], 4, "the length of a box's code"));
  WEEBILL_RETURN_IF_ERROR(
      ExpectShape(in, 1, {batch, anchors, columns}, "the scores"));
  WEEBILL_RETURN_IF_ERROR(ExpectShape(in, 2, {anchors, 4}, "the anchors"));
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(columns, attrs.classes,
                                            "the number of scores for a box"));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(attrs.classes, columns - 1, "the number of classes"));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(attrs.max_detections, 0, "max_detections"));
  const Dim slots = Dim(attrs.max_detections) * attrs.classes_per_detection;
  return TensorTypes{{kFloat32, {batch, slots, 4}},
                     {kFloat32, {batch, slots}},
                     {kFloat32, {batch, slots}},
                     {kFloat32, {batch}}};
}

KernelOr Detect::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel(
      [options = attrs](const RunContext& run) {
        reference::Detect(options, run.inputs, run.outputs, run.scratch,
                          run.stopper);
        return absl::OkStatus();
      },
      {.scratch = [options = attrs](const PlanContext& plan) {
        return reference::DetectScratchBytes(options, plan.input(2).shape[0]);
      }});
}

absl::StatusOr<TensorTypes> SuppressBoxes::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(4, 1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {kFloat32}));
  WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in, 1, 0));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(1, 1));
  WEEBILL_RETURN_IF_ERROR(ExpectShape(in, 0, {in.shape(1)[0], 4}, "the boxes"));
  for (int i = 2; in.has_input(i); ++i) {
    WEEBILL_RETURN_IF_ERROR(ExpectSingleValue(in, i, 0));
  }
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(in.dims()[0], 0, "the number of boxes to choose"));
  return TensorTypes{{kInt32, in.dims()}, {kFloat32, in.dims()}, {kInt32, {}}};
}

KernelOr SuppressBoxes::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel(
      RunSuppression, {.scratch = [](const PlanContext& plan) {
        return Suppressor::ScratchBytes(plan.input(1).size());
      }});
}

absl::StatusOr<TensorTypes> SuppressByClass::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(4));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(1, {kFloat32}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(1, 3));
  const Shape& scores = in.shape(1);
  WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in, 0, 1));
  WEEBILL_RETURN_IF_ERROR(
      ExpectShape(in, 0, {scores[0], scores[2], 4}, "the boxes"));
  for (const int i : {2, 3})
    WEEBILL_RETURN_IF_ERROR(ExpectSingleValue(in, i, 1));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(in.dims()[0], 0, "the number of boxes for a class"));
  return TensorTypes{{kInt64, {scores[0] * scores[1] * in.dims()[0], 3}},
                     {kInt64, {}}};
}

KernelOr SuppressByClass::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel(
      RunSuppressionByClass, {.scratch = [](const PlanContext& plan) {
        return Suppressor::ScratchBytes(plan.input(1).shape[2]);
      }});
}

}  // namespace weebill::ops
