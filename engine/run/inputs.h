#ifndef WEEBILL_ENGINE_RUN_INPUTS_H_
#define WEEBILL_ENGINE_RUN_INPUTS_H_

#include <optional>
#include <span>

#include "engine/run/frame.h"
#include "weebill/info.h"
#include "weebill/tensor.h"

namespace weebill::engine {

// The input's shape, unless it has a dynamic dimension.
std::optional<Shape> StaticShape(const TensorInfo& input);

// Whether the shape has the input's rank and static extents.
absl::Status CheckShape(const TensorInfo& input, const Shape& shape);
// That, and the type and the memory.
absl::Status CheckInput(const TensorInfo& input, const TensorView& tensor);

// Gives a frame inputs whose shapes have passed `CheckShape`, and binds it.
absl::Status BindInputs(Frame& frame, const EntryPoint& entry,
                        std::span<const TensorView> inputs);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_INPUTS_H_
