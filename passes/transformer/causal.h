#ifndef WEEBILL_PASSES_TRANSFORMER_CAUSAL_H_
#define WEEBILL_PASSES_TRANSFORMER_CAUSAL_H_

#include "ops/transformer/attention.h"
#include "passes/transformer/attention_match.h"

namespace weebill::passes {

// If the only mask or bias hides just the keys that come after each query,
// puts the causal flag in its place, and sets `dims.past`.
void FindCausalMask(const GraphView& graph, AttentionMatch& match,
                    ops::AttentionDims& dims);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_TRANSFORMER_CAUSAL_H_
