#ifndef WEEBILL_OPS_REFERENCE_MOVEMENT_MOVEMENT_H_
#define WEEBILL_OPS_REFERENCE_MOVEMENT_MOVEMENT_H_

#include <cstdint>
#include <span>

#include "ops/reference/movement/positions.h"
#include "ops/tensor.h"
#include "schema/ops/movement_generated.h"

namespace weebill::ops::reference {

// Copies `count` elements of any type, int4 included. Offsets are in elements.
void CopyElements(const Tensor& from, int64_t from_offset, const Tensor& to,
                  int64_t to_offset, int64_t count = 1);

// The stored value that means the real number zero, in the low bytes.
int64_t StoredZero(const Encoding& encoding);

// Writes the one element of `value` all over `output`.
void Fill(const Tensor& value, const Tensor& output);

// Where an output's elements lie in an input: the first at `offset`, and the
// others a stride further for each step along an axis of the output.
struct StridedView {
  int64_t offset = 0;
  PerAxis strides = {};
};

// Transposes, slices and broadcasts.
void CopyView(const Tensor& input, const StridedView& view,
              const Tensor& output);

void Concat(std::span<const Tensor* const> inputs, int axis,
            const Tensor& output);

// The index that `index` mirrors, on an axis that it may lie before or after.
inline int64_t Mirror(int64_t index, int64_t extent, schema::PadMode mode) {
  const int64_t repeat = mode == schema::PadMode::kSymmetric ? 1 : 0;
  if (index < 0) return -index - repeat;
  return index < extent ? index : 2 * extent - 2 + repeat - index;
}

void Pad(const Tensor& input, Extents before, schema::PadMode mode,
         const void* fill, const Tensor& output);

// `attrs` counts its axes from the start.
absl::Status Gather(const schema::GatherT& attrs, const Tensor& table,
                    const Tensor& indices, const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_MOVEMENT_MOVEMENT_H_
