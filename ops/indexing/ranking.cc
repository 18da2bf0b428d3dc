#include "ops/indexing/ranking.h"

#include "ops/movement/checks.h"
#include "ops/reference/indexing/ranking.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using enum ElementType;
using reference::Ranked;

absl::Status ExpectRankable(const InferContext& in) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 0));
  return in.ExpectElement(0, {kFloat16, kFloat32, kFloat64, kInt8, kUint8,
                              kInt16, kUint16, kInt32, kUint32, kInt64, kBool});
}

// The node's result type, which must be able to index the input's last axis.
absl::StatusOr<ElementType> IndexType(InferContext& in, bool may_be_int16) {
  const ElementType element = in.result().element;
  if (element == kInt64) return element;
  if (element != kInt32 && (element != kInt16 || !may_be_int16)) {
    return Unsupported("the indices are ", graph::ElementName(element),
                       "; accepted: ", may_be_int16 ? "int16, " : "",
                       "int32, int64");
  }
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(graph::RangeOf(element).max + 1, in.shape(0).back(),
                        "the number of indices that their type holds"));
  return element;
}

}  // namespace

absl::StatusOr<TensorTypes> TopK::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(ExpectRankable(in));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 1, kMaxRank));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(1));
  WEEBILL_ASSIGN_OR_RETURN(const ElementType index, IndexType(in, true));
  Shape shape = in.shape(0);
  const Dim& k = in.dims()[0];
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(k, 0, "k"));
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(
      shape.back(), k, "the extent that k elements are taken from"));
  shape.back() = k;
  return TensorTypes{{in.type(0).encoding(), shape}, {index, shape}};
}

KernelOr TopK::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel(
      [](const RunContext& run) {
        reference::TopK(run.input(0), static_cast<Ranked*>(run.scratch),
                        run.output(0), run.output(1));
        return absl::OkStatus();
      },
      {.scratch = [](const PlanContext& plan) {
        return sizeof(Ranked) * reference::SelectTopRoom(
                                    plan.input(0).shape.back(), plan.dims[0]);
      }});
}

absl::StatusOr<TensorTypes> Unique::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(ExpectRankable(in));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 1));
  WEEBILL_ASSIGN_OR_RETURN(const ElementType index, IndexType(in, false));
  return TensorTypes{in.type(0), {index, in.shape(0)}, {kInt64, {}}};
}

KernelOr Unique::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel(
      [](const RunContext& run) {
        *run.output(2).as<int64_t>() =
            reference::Unique(run.input(0), static_cast<Ranked*>(run.scratch),
                              run.output(0), run.output(1));
        return absl::OkStatus();
      },
      {.scratch = [](const PlanContext& plan) {
        return sizeof(Ranked) * plan.input(0).size();
      }});
}

absl::StatusOr<TensorTypes> CountNonZero::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(ExpectRankable(in));
  return TensorTypes{{kInt64, {}}};
}

KernelOr CountNonZero::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([](const RunContext& run) {
    *run.output().as<int64_t>() = reference::CountNonZero(run.input(0));
    return absl::OkStatus();
  });
}

absl::StatusOr<TensorTypes> NonZero::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(ExpectRankable(in));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(1));
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(in.dims()[0], 0, "the count"));
  return TensorTypes{{kInt64, {in.dims()[0], in.rank(0)}}};
}

KernelOr NonZero::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([](const RunContext& run) {
    return reference::NonZero(run.input(0), run.output());
  });
}

absl::StatusOr<TensorTypes> Bucketize::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {kFloat32, kFloat64}));
  float previous = -std::numeric_limits<float>::infinity();
  for (const float boundary : attrs.boundaries) {
    if (!(boundary >= previous)) {
      return Invalid("boundary ", boundary, " follows ", previous,
                     ", but they must be in rising order");
    }
    previous = boundary;
  }
  return TensorTypes{{kInt32, in.shape(0)}};
}

KernelOr Bucketize::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel(
      [boundaries = attrs.boundaries](const RunContext& run) {
        reference::Bucketize(run.input(0), boundaries, run.output());
        return absl::OkStatus();
      });
}

}  // namespace weebill::ops
