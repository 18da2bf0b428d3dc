#include "tests/engine/samples.h"

#include "engine/compile/describe.h"
#include "tests/support/net.h"

namespace weebill::test {

std::vector<Array> InputsFor(const Model& model, int64_t extent) {
  std::vector<Array> inputs;
  for (const TensorInfo& input : model.inputs()) {
    std::vector<int64_t> shape;
    shape.reserve(input.shape.size());
    for (const Dimension& dimension : input.shape) {
      shape.push_back(dimension.is_dynamic() ? extent : dimension.size);
    }
    const size_t bytes = ElementSize(input.type) * Shape(shape).element_count();
    inputs.push_back(input.type == ElementType::kFloat32
                         ? Noise(shape)
                         : Array{engine::FromPublic(input.type), shape,
                                 std::vector<std::byte>(bytes)});
  }
  return inputs;
}

}  // namespace weebill::test
