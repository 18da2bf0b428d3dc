#include "ops/indexing/lookup.h"

#include "ops/movement/checks.h"
#include "ops/movement/reshape.h"
#include "ops/reference/indexing/indexing.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> FlattenIndices::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectIndices(in, 0));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 1, kMaxRank));
  Shape shape = in.shape(0);
  WEEBILL_RETURN_IF_ERROR(in.RequireEqual(shape.back(), std::ssize(in.dims()),
                                          "the length of a position")
                              .status());
  // This also keeps the sums of `Run` from overflowing.
  Dim count = 1;
  for (const Dim& extent : in.dims()) {
    WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(extent, 0, "an extent"));
    count *= Max(extent, 1);
  }
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(graph::kMaxElements, count, "the limit on elements"));
  shape.pop_back();
  return TensorTypes{{ElementType::kInt64, std::move(shape)}};
}

KernelOr FlattenIndices::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([attrs = attrs](const RunContext& run) {
    return reference::FlattenIndices(run.input(0), run.dims, attrs,
                                     run.output());
  });
}

absl::StatusOr<TensorTypes> Embedding::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2));
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectElement(0, {ElementType::kInt8, ElementType::kInt4}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 1, kMaxRank));
  WEEBILL_RETURN_IF_ERROR(ExpectIndices(in, 1));
  const ElementType result = in.result().element;
  if (result != ElementType::kFloat32 && result != ElementType::kInt8) {
    return Unsupported("the result is ", graph::ElementName(result),
                       "; accepted: float32, int8");
  }
  if (result == ElementType::kFloat32 && !in.type(0).quantized()) {
    return Invalid("the table has no scale, which a float32 result needs");
  }
  Shape shape = in.shape(1);
  shape.insert(shape.end(), in.shape(0).begin() + 1, in.shape(0).end());
  return TensorTypes{{in.result(), std::move(shape)}};
}

KernelOr Embedding::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([](const RunContext& run) {
    return reference::Embedding(run.input(0), run.input(1), run.output());
  });
}

absl::StatusOr<TensorTypes> ReverseSequence::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 0));
  WEEBILL_RETURN_IF_ERROR(ExpectIndices(in, 1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(1, 1));
  const auto [low, high] = std::minmax(attrs.sequence_axis, attrs.batch_axis);
  if (low < 0 || low == high || high >= in.rank(0)) {
    return Invalid("the sequence and batch axes are ", attrs.sequence_axis,
                   " and ", attrs.batch_axis, ", but must differ and be in 0..",
                   in.rank(0) - 1);
  }
  WEEBILL_RETURN_IF_ERROR(in.RequireEqual(in.shape(1)[0],
                                          in.shape(0)[attrs.batch_axis],
                                          "the number of lengths")
                              .status());
  return TensorTypes{in.type(0)};
}

KernelOr ReverseSequence::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([axes = attrs](const RunContext& run) {
    return reference::ReverseSequence(run.input(0), run.input(1),
                                      axes.sequence_axis, axes.batch_axis,
                                      run.output());
  });
}

absl::StatusOr<FlatAccess> AddFlatAccess(GraphBuilder& builder, ValueId tensor,
                                         ValueId positions,
                                         const schema::FlattenIndicesT& rule,
                                         int batch_dims) {
  const Shape shape = builder.shape(tensor);
  const Shape given = builder.shape(positions);
  if (given.empty() || !given.back().is_static() ||
      given.back().value() > std::ssize(shape) - batch_dims) {
    return Invalid("the indices have the shape ", graph::ToString(given),
                   ", but it must end in a static extent of at most ",
                   std::ssize(shape) - batch_dims);
  }
  const auto first = shape.begin() + batch_dims;
  const auto rest = first + given.back().value();
  const Shape leading(first, rest);
  Shape merged(shape.begin(), first);
  merged.push_back(graph::ElementCount(leading));
  merged.insert(merged.end(), rest, shape.end());
  FlatAccess access;
  WEEBILL_ASSIGN_OR_RETURN(
      access.indices,
      builder.Add(FlattenIndices{rule}, {positions}, {.dims = leading}));
  WEEBILL_ASSIGN_OR_RETURN(access.tensor,
                           AddReshape(builder, tensor, std::move(merged)));
  return access;
}

}  // namespace weebill::ops
