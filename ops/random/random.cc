#include "ops/random/random.h"

#include "ops/control/variable.h"
#include "ops/reference/random/random.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

absl::Status ExpectStreamPosition(const InferContext& in) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {ElementType::kUint64}));
  return in.ExpectRank(0, 0);
}

}  // namespace

absl::StatusOr<TensorTypes> Random::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectStreamPosition(in));
  if (attrs.distribution > schema::Distribution::MAX) {
    return Invalid("the distribution is ", static_cast<int>(attrs.distribution),
                   ", but must be uniform or normal");
  }
  for (const Dim& extent : in.dims()) {
    WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(extent, 0, "an extent"));
  }
  return TensorTypes{{ElementType::kFloat32, in.dims()}, in.type(0)};
}

KernelOr Random::Prepare(const PrepareContext& /*in*/) const {
  const auto draw = attrs.distribution == schema::Distribution::kUniform
                        ? reference::DrawUniform
                        : reference::DrawNormal;
  return MakeSerialKernel([attrs = attrs, draw](const RunContext& run) {
    *run.output(1).as<uint64_t>() = draw(
        {attrs.key, attrs.stream, *run.input(0).as<uint64_t>()}, run.output());
    return absl::OkStatus();
  });
}

absl::StatusOr<TensorTypes> Multinomial::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2));
  WEEBILL_RETURN_IF_ERROR(ExpectStreamPosition(in));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(1));
  if (in.type(1).element != ElementType::kFloat32 || in.rank(1) != 2) {
    return Invalid("the logits are ", ToString(in.type(1)),
                   ", but must be float32 of rank 2");
  }
  const ElementType element = in.result().element;
  if (element != ElementType::kInt32 && element != ElementType::kInt64) {
    return Invalid("the classes drawn are ", graph::ElementName(element),
                   ", but must be int32 or int64");
  }
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(in.shape(1)[1], 1, "the number of classes"));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(in.dims()[0], 0, "the number of samples"));
  return TensorTypes{{element, {in.shape(1)[0], in.dims()[0]}}, in.type(0)};
}

KernelOr Multinomial::Prepare(const PrepareContext& /*in*/) const {
  const auto draw = [attrs = attrs](const RunContext& run) {
    *run.output(1).as<uint64_t>() = reference::DrawClasses(
        {attrs.key, attrs.stream, *run.input(0).as<uint64_t>()}, run.input(1),
        static_cast<double*>(run.scratch), run.output());
    return absl::OkStatus();
  };
  const auto scratch = [](const PlanContext& plan) -> size_t {
    const Tensor& logits = plan.input(1);
    return logits.size() == 0 ? 0 : logits.shape[1] * sizeof(double);
  };
  return MakeSerialKernel(draw, {.scratch = scratch});
}

absl::StatusOr<ValueId> AddDraw(GraphBuilder& builder, int variable,
                                graph::Node draw) {
  const TensorType type(ElementType::kUint64, {});
  WEEBILL_ASSIGN_OR_RETURN(const ValueId position,
                           builder.Add(ReadVariable{variable, type}, {}));
  draw.inputs.insert(draw.inputs.begin(), position);
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds results,
                           builder.AddNode(std::move(draw)));
  WEEBILL_RETURN_IF_ERROR(
      builder.AddMany(AssignVariable{variable, type}, {results[1]}).status());
  return results[0];
}

}  // namespace weebill::ops
