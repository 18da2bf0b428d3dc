#ifndef WEEBILL_OPS_REFERENCE_REDUCE_REDUCE_H_
#define WEEBILL_OPS_REFERENCE_REDUCE_REDUCE_H_

#include <cstdint>

#include "ops/tensor.h"
#include "schema/ops/reduce_generated.h"

namespace weebill::ops::reference {

// A shape as [outer, extent, inner], where the axes `first` to `last` make the
// middle.
struct AroundAxes {
  AroundAxes(Extents shape, int first, int last)
      : outer(ElementCount(shape.first(first))),
        extent(ElementCount(shape.subspan(first, last + 1 - first))),
        inner(ElementCount(shape.subspan(last + 1))) {}

  int64_t outer;
  int64_t extent;
  int64_t inner;
};

// Turns a sum of stored values, less their zero points, into steps of the
// result, divided by `count`.
float SumFactor(const Encoding& input, const Encoding& result, int64_t count);

inline constexpr size_t kReduceScratchPerOutput = 8;

void Reduce(const schema::ReduceT& attrs, const Tensor& input,
            const Tensor& output, void* scratch);

// Along the last axis.
void Softmax(const schema::SoftmaxT& attrs, const Tensor& input,
             const Tensor& output);

// A NaN counts as the extreme if it comes first, and otherwise never.
void ArgExtreme(const schema::ArgExtremeT& attrs, const Tensor& input,
                const Tensor& output);

void CumulativeSum(const schema::CumulativeSumT& attrs, const Tensor& input,
                   const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_REDUCE_REDUCE_H_
