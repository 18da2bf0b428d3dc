#ifndef WEEBILL_ENGINE_CUSTOM_CALLBACKS_H_
#define WEEBILL_ENGINE_CUSTOM_CALLBACKS_H_

#include <cstddef>
#include <span>
#include <vector>

#include "ops/custom/custom.h"
#include "weebill/custom_operator.h"

namespace weebill::engine {

// An app's functions, with what one node tells them. No exception of theirs
// gets out.
class NodeCallbacks {
 public:
  NodeCallbacks(CustomOperator op, const schema::CustomT& attrs, int inputs);

  // An extent that it gives may be negative.
  absl::Status AskShapeRule(std::span<const TensorView> inputs,
                            std::span<OutputType> outputs) const;
  // The same for a node's inputs as they are known at load.
  absl::StatusOr<std::vector<ops::CustomResult>> AskShapeRule(
      const graph::NodeView& in) const;

  absl::Status Run(std::span<const TensorView> inputs,
                   std::span<const OutputTensor> outputs) const;

 private:
  CustomCall CallWith(std::span<const TensorView> inputs) const;

  CustomOperator op_;
  std::vector<uint8_t> options_;
  std::vector<Attribute> attributes_;
  std::vector<TensorScale> scales_;  // The inputs', and then the outputs'.
  size_t output_count_;
};

// Stands for an input that is left out.
inline TensorView OmittedInput() {
  return {ElementType::kFloat32, {0}, nullptr, 0};
}

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_CUSTOM_CALLBACKS_H_
