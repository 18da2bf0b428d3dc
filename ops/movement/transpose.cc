#include "ops/movement/transpose.h"

#include <algorithm>
#include <numeric>

#include "absl/strings/str_join.h"
#include "ops/movement/checks.h"
#include "ops/movement/view_kernel.h"

namespace weebill::ops {

bool KeepsOrder(const Shape& shape, const std::vector<int>& permutation) {
  int previous = -1;
  for (const int axis : permutation) {
    if (shape[axis] == 1) continue;
    if (axis < previous) return false;
    previous = axis;
  }
  return true;
}

absl::StatusOr<TensorTypes> Transpose::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(ExpectNoBlocks(in, 0));
  const std::vector<int>& permutation = attrs.permutation;
  std::vector<int> axes(in.rank(0));
  std::iota(axes.begin(), axes.end(), 0);
  if (!std::ranges::is_permutation(permutation, axes)) {
    return Invalid("the permutation is [", absl::StrJoin(permutation, ", "),
                   "]; it must name each of the input's ", in.rank(0),
                   " axes once");
  }
  TensorType result(in.type(0).encoding(), {});
  for (const int axis : permutation) result.shape.push_back(in.shape(0)[axis]);
  if (HasManyScales(result)) {
    auto moved = std::make_shared<graph::Quantization>(*result.quantization);
    moved->axis =
        std::ranges::find(permutation, moved->axis) - permutation.begin();
    result.quantization = std::move(moved);
  }
  return TensorTypes{std::move(result)};
}

KernelOr Transpose::Prepare(const PrepareContext& in) const {
  std::optional<Dim> view_offset;
  if (KeepsOrder(in.shape(0), attrs.permutation)) view_offset = 0;
  const auto rule = [permutation = attrs.permutation](const BoundNode& node) {
    const auto strides = reference::RowMajorStrides(node.input(0).shape);
    StridedView view;
    for (size_t axis = 0; axis < permutation.size(); ++axis) {
      view.strides[axis] = strides[permutation[axis]];
    }
    return view;
  };
  return MakeViewKernel(in, rule, std::move(view_offset));
}

absl::StatusOr<ValueId> AddTranspose(GraphBuilder& builder, ValueId input,
                                     std::vector<int> permutation) {
  Transpose transpose;
  transpose.attrs.permutation = std::move(permutation);
  return builder.Add(std::move(transpose), {input});
}

}  // namespace weebill::ops
