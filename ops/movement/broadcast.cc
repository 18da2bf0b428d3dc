#include "ops/movement/broadcast.h"

#include "ops/movement/checks.h"
#include "ops/movement/view_kernel.h"

namespace weebill::ops {
namespace {

StridedView RepeatingView(const BoundNode& node) {
  const Extents shape = node.input(0).shape;
  const auto strides = reference::RowMajorStrides(shape);
  const size_t added = node.output().shape.size() - shape.size();
  StridedView view;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] != 1) view.strides[added + axis] = strides[axis];
  }
  return view;
}

}  // namespace

absl::StatusOr<TensorTypes> Broadcast::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 0));
  const Shape& shape = in.dims();
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 0, shape.size()));
  WEEBILL_ASSIGN_OR_RETURN(const Shape both, in.Broadcast(in.shape(0), shape));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const std::string what = absl::StrCat("the new extent of axis ", axis);
    WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(shape[axis], 0, what));
    WEEBILL_RETURN_IF_ERROR(
        in.RequireEqual(shape[axis], both[axis], what).status());
  }
  return TensorTypes{{in.type(0).encoding(), shape}};
}

KernelOr Broadcast::Prepare(const PrepareContext& in) const {
  std::optional<Dim> view_offset;
  if (graph::ElementCount(in.shape(0)) == graph::ElementCount(in.dims())) {
    view_offset = 0;
  }
  return MakeViewKernel(in, RepeatingView, std::move(view_offset));
}

absl::StatusOr<ValueId> AddBroadcast(GraphBuilder& builder, ValueId input,
                                     Shape shape) {
  if (builder.shape(input) == shape) return input;
  return builder.Add(Broadcast{}, {input}, {.dims = std::move(shape)});
}

absl::StatusOr<ValueId> AddZeros(GraphBuilder& builder,
                                 const TensorType& type) {
  Constant zero = Constant::From<int64_t>({reference::StoredZero(type)});
  zero.bytes = ElementSize(type.element);
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId scalar,
      builder.AddConstant({type.encoding(), {}}, std::move(zero)));
  return AddBroadcast(builder, scalar, type.shape);
}

}  // namespace weebill::ops
