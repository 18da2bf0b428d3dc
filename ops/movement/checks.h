#ifndef WEEBILL_OPS_MOVEMENT_CHECKS_H_
#define WEEBILL_OPS_MOVEMENT_CHECKS_H_

// What the operators that move elements ask of their inputs.

#include "graph/infer_context.h"

namespace weebill::ops {

// Whether elements would lose their meaning by moving to another place.
inline bool HasManyScales(const graph::Encoding& encoding) {
  return encoding.quantized() && !encoding.quantization->per_tensor();
}

// Refuses scales for each block.
absl::Status ExpectNoBlocks(const graph::NodeView& in, int input);

// Refuses int4, and more than one scale.
absl::Status ExpectMovable(const graph::NodeView& in, int input);

absl::Status ExpectSameEncoding(const graph::NodeView& in, int input,
                                int like_input);

// `what` names the input.
absl::Status ExpectShape(graph::InferContext& in, int input,
                         const graph::Shape& shape, std::string_view what);

// A single element, in the encoding of `like_input`.
absl::Status ExpectSingleValue(graph::InferContext& in, int input,
                               int like_input);

// Plain int32 or int64.
absl::Status ExpectIndices(const graph::InferContext& in, int input);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_MOVEMENT_CHECKS_H_
