#ifndef WEEBILL_OPS_TRANSFORMER_ATTENTION_KERNEL_H_
#define WEEBILL_OPS_TRANSFORMER_ATTENTION_KERNEL_H_

#include <memory>

#include "ops/kernel.h"
#include "ops/kernels/isa.h"
#include "ops/reference/transformer/attention.h"

namespace weebill::ops {

// Fails if the strides reach outside an input, which no shape rule can prove.
absl::Status CheckAttentionStrides(const BoundNode& in);
reference::AttentionShape BindAttention(const schema::AttentionT& attrs,
                                        const BoundNode& in);
reference::AttentionOperands AttentionOperandsOf(const RunContext& in);

std::unique_ptr<Kernel> MakeAttentionKernel(const schema::AttentionT& attrs,
                                            Isa isa);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_TRANSFORMER_ATTENTION_KERNEL_H_
