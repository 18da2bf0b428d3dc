#ifndef WEEBILL_OPS_PRODUCT_CHAIN_H_
#define WEEBILL_OPS_PRODUCT_CHAIN_H_

#include <string_view>
#include <vector>

#include "ops/operator.h"

namespace weebill::ops {

// Convolutions in a row, whose intermediate images exist only as a few rows
// that stay in cache. A pass makes it, so it has no schema entry.
//
// Inputs: the first member's image, and then each member's other inputs in
// turn. Dims: the height and width of each member's result.
struct Chain {
  static constexpr std::string_view kName = "Chain";
  static constexpr int kMaxMembers = 6;
  static constexpr int kMaxMemberInputs = 16;

  // The node for these `Conv` nodes of a graph, each of which takes the result
  // of the one before. Their kernels must give the same for any band of rows.
  static graph::Node MakeNode(std::vector<graph::Node> members, Dims extents);

  std::vector<graph::Node> members;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_CHAIN_H_
