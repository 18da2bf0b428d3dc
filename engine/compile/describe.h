#ifndef WEEBILL_ENGINE_COMPILE_DESCRIBE_H_
#define WEEBILL_ENGINE_COMPILE_DESCRIBE_H_

#include <string>
#include <vector>

#include "engine/compile/program.h"
#include "weebill/info.h"

namespace weebill::engine {

inline ElementType ToPublic(graph::ElementType element) {
  static_assert(static_cast<int>(graph::ElementType::MAX) ==
                static_cast<int>(ElementType::kInt4));
  return static_cast<ElementType>(element);
}
inline graph::ElementType FromPublic(ElementType type) {
  return static_cast<graph::ElementType>(type);
}

inline TensorView ViewOf(const ops::Tensor& tensor) {
  return {ToPublic(tensor.element()), tensor.shape, tensor.data,
          tensor.bytes()};
}

// Such as "Conv+Add+Clamp".
std::string OperatorName(const graph::Node& node);

TensorInfo DescribeTensor(const std::string& name,
                          const graph::TensorType& type);
TensorInfo DescribeValue(const graph::Value& value);

// In the order of `ProgramNode::listed_as`.
std::vector<NodeInfo> DescribeNodes(const Program& program);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_DESCRIBE_H_
