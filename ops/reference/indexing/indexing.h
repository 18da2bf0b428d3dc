#ifndef WEEBILL_OPS_REFERENCE_INDEXING_INDEXING_H_
#define WEEBILL_OPS_REFERENCE_INDEXING_INDEXING_H_

#include <cstdint>
#include <span>

#include "ops/tensor.h"
#include "schema/ops/indexing_generated.h"

namespace weebill::ops::reference {

// Each is described with the operator of its name. Axes count from the start.

absl::Status FlattenIndices(const Tensor& positions, Extents shape,
                            const schema::FlattenIndicesT& attrs,
                            const Tensor& output);

absl::Status Embedding(const Tensor& table, const Tensor& indices,
                       const Tensor& output);

// `target` holds the first input already.
absl::Status Scatter(const schema::ScatterT& attrs, const Tensor& indices,
                     const Tensor& updates, const Tensor& target);

// `target` holds the first input already.
void UpdateSlice(const Tensor& update, const Tensor& starts,
                 const Tensor& target);

void OneHot(const Tensor& indices, int axis, const Tensor& on,
            const Tensor& off, const Tensor& output);

absl::Status ReverseSequence(const Tensor& input, const Tensor& lengths,
                             int sequence_axis, int batch_axis,
                             const Tensor& output);

absl::StatusOr<int64_t> RangeLength(const Tensor& start, const Tensor& limit,
                                    const Tensor& step);
void Range(const Tensor& start, const Tensor& step, const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_INDEXING_INDEXING_H_
