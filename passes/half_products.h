#ifndef WEEBILL_PASSES_HALF_PRODUCTS_H_
#define WEEBILL_PASSES_HALF_PRODUCTS_H_

#include "graph/graph.h"
#include "ops/kernels/half/half_gemm.h"

namespace weebill::passes {

// Lets each convolution and matrix product use this fp16 microkernel, in
// subgraphs too. It goes between `Normalize` and `Fuse`.
void AllowHalfProducts(graph::Graph& graph, const ops::HalfGemmKernel& kernel);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_HALF_PRODUCTS_H_
