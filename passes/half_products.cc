#include "passes/half_products.h"

#include <utility>

#include "ops/kernels/selection.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"

namespace weebill::passes {
namespace {

template <typename Product>
void AllowHalfIn(graph::Node& node, const ops::HalfGemmKernel& kernel) {
  if constexpr (!ops::Keeps(Product::kName)) return;
  if (const auto* product = ops::As<Product>(node)) {
    Product allowed = *product;
    allowed.half_gemm = &kernel;
    node.op = ops::MakeOp(std::move(allowed));
  }
}

}  // namespace

void AllowHalfProducts(graph::Graph& graph, const ops::HalfGemmKernel& kernel) {
  for (graph::Node& node : graph.nodes) {
    for (graph::Graph& subgraph : node.subgraphs) {
      AllowHalfProducts(subgraph, kernel);
    }
    AllowHalfIn<ops::Conv>(node, kernel);
    AllowHalfIn<ops::MatMul>(node, kernel);
  }
}

}  // namespace weebill::passes
