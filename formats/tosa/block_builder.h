#ifndef WEEBILL_FORMATS_TOSA_BLOCK_BUILDER_H_
#define WEEBILL_FORMATS_TOSA_BLOCK_BUILDER_H_

#include <string_view>

#include "formats/tosa/file.h"
#include "formats/tosa/lowering.h"
#include "graph/hash_map.h"
#include "ops/custom/custom.h"

namespace weebill::formats::tosa {

// Turns checked blocks into nodes. A block is built again for each call of it.
class BlockBuilder {
 public:
  BlockBuilder(File& file, const ops::CustomRegistry* custom_operators)
      : file_(file), custom_operators_(custom_operators) {}

  // Returns the values of the block's outputs.
  absl::StatusOr<ValueIds> Build(const Block& block, ops::GraphBuilder& builder,
                                 const ValueIds& arguments);

 private:
  struct Variable {
    int index;
    const Tensor* first_use;
    bool initialized = false;
  };

  absl::Status BuildOperator(const Operator& op, BlockValues& call);
  absl::StatusOr<ValueIds> BuildControlFlow(const LowerContext& op);
  absl::Status BuildCustom(LowerContext& op);
  // The values of these tensors, for which a variable is read now.
  absl::StatusOr<ValueIds> Read(const std::vector<const Tensor*>& tensors,
                                const BlockValues& call);
  absl::StatusOr<int> VariableOf(const Tensor& tensor,
                                 ops::ModuleBuilder& module);

  File& file_;
  const ops::CustomRegistry* custom_operators_;  // It may be null.
  graph::HashMap<std::string_view, Variable> variables_;
};

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_BLOCK_BUILDER_H_
