#ifndef WEEBILL_FORMATS_MOVEMENT_H_
#define WEEBILL_FORMATS_MOVEMENT_H_

// The changes of shape and order that lowerings have in common. Errors pass
// through, as in `Arithmetic`. Axes must be in range.

#include <cstdint>
#include <vector>

#include "formats/dim_ref.h"
#include "formats/term.h"
#include "ops/graph_builder.h"

namespace weebill::formats {

// Parts of a value's type, without a copy of the whole.
graph::ElementType ElementOf(const ops::GraphBuilder& builder,
                             graph::ValueId x);
graph::Dim ExtentOf(const ops::GraphBuilder& builder, graph::ValueId x,
                    int axis);

// 0 to rank - 1.
std::vector<int> AllAxes(int rank);
// The permutation that takes axis `from` to `to`, and keeps the others' order.
std::vector<int> MovingAxis(int rank, int from, int to);

Term Reshaped(ops::GraphBuilder& builder, TermRef x, const graph::Shape& shape);
Term Reshaped(ops::GraphBuilder& builder, TermRef x, DimList shape);
// With a new axis of extent 1, at a place in 0..rank.
Term InsertUnitAxis(ops::GraphBuilder& builder, TermRef x, int axis);
// The same bytes in another encoding, with no node if they have it already.
Term Reinterpret(ops::GraphBuilder& builder, TermRef x,
                 const graph::Encoding& encoding);
// Splits axes, reorders the parts, and merges them again.
Term Shuffled(ops::GraphBuilder& builder, graph::ValueId x,
              const graph::Shape& split, std::vector<int> permutation,
              const graph::Shape& merged);

Term SliceAxis(ops::GraphBuilder& builder, TermRef x, int axis, DimRef start,
               DimRef size, int64_t step = 1);
// Adds zeros, with no node if there are none to add.
Term PadAxis(ops::GraphBuilder& builder, graph::ValueId x, int axis,
             DimRef before, DimRef after);
// Cuts an axis into consecutive parts, which must cover it.
absl::StatusOr<graph::ValueIds> SplitAxis(ops::GraphBuilder& builder,
                                          graph::ValueId x, int axis,
                                          const graph::Dims& sizes);

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_MOVEMENT_H_
