#include "ops/movement/checks.h"

namespace weebill::ops {

using graph::ElementType;

absl::Status ExpectNoBlocks(const graph::NodeView& in, int input) {
  const graph::TensorType& type = in.type(input);
  if (type.quantized() && type.quantization->block_size != 0) {
    return graph::Unsupported(
        "input ", input,
        " has a scale for each block; it may have one for the tensor, or one "
        "for each index of an axis");
  }
  return absl::OkStatus();
}

absl::Status ExpectMovable(const graph::NodeView& in, int input) {
  const graph::TensorType& type = in.type(input);
  if (type.element == ElementType::kInt4) {
    return graph::Unsupported("input ", input,
                              " is int4; its elements must be whole bytes");
  }
  if (HasManyScales(type)) {
    return graph::Unsupported("input ", input, " has ",
                              type.quantization->scales.size(),
                              " scales; it may have one for the whole tensor");
  }
  return absl::OkStatus();
}

absl::Status ExpectSameEncoding(const graph::NodeView& in, int input,
                                int like_input) {
  if (SameEncoding(in.type(input), in.type(like_input))) {
    return absl::OkStatus();
  }
  return graph::Invalid("input ", input, " is ", ToString(in.type(input)),
                        "; it must have the element type, scale and zero point "
                        "of input ",
                        like_input, ", which is ",
                        ToString(in.type(like_input)));
}

absl::Status ExpectShape(graph::InferContext& in, int input,
                         const graph::Shape& shape, std::string_view what) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(input, shape.size()));
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const std::string extent =
        absl::StrCat("axis ", axis, " of ", std::string(what));
    WEEBILL_RETURN_IF_ERROR(
        in.RequireEqual(in.shape(input)[axis], shape[axis], extent).status());
  }
  return absl::OkStatus();
}

absl::Status ExpectSingleValue(graph::InferContext& in, int input,
                               int like_input) {
  WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in, input, like_input));
  return in
      .RequireEqual(graph::ElementCount(in.shape(input)), 1,
                    absl::StrCat("the element count of input ", input))
      .status();
}

absl::Status ExpectIndices(const graph::InferContext& in, int input) {
  return in.ExpectElement(input, {ElementType::kInt32, ElementType::kInt64});
}

}  // namespace weebill::ops
