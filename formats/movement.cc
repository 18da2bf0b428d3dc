#include "formats/movement.h"

#include <numeric>
#include <utility>

#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"

namespace weebill::formats {

using graph::Dim;
using graph::Shape;
using graph::ValueId;
using ops::GraphBuilder;

graph::ElementType ElementOf(const GraphBuilder& builder, ValueId x) {
  return builder.graph().values[x].type.element;
}

Dim ExtentOf(const GraphBuilder& builder, ValueId x, int axis) {
  return builder.graph().values[x].type.shape[axis];
}

std::vector<int> AllAxes(int rank) {
  std::vector<int> axes(rank);
  std::iota(axes.begin(), axes.end(), 0);
  return axes;
}

std::vector<int> MovingAxis(int rank, int from, int to) {
  std::vector<int> order = AllAxes(rank);
  order.erase(order.begin() + from);
  order.insert(order.begin() + to, from);
  return order;
}

Term Reshaped(GraphBuilder& builder, TermRef x, const Shape& shape) {
  return x.ok() ? ops::AddReshape(builder, *x, shape) : x.term();
}

Term Reshaped(GraphBuilder& builder, TermRef x, DimList shape) {
  return Reshaped(builder, x, MakeDims(shape));
}

Term InsertUnitAxis(GraphBuilder& builder, TermRef x, int axis) {
  if (!x.ok()) return x.term();
  Shape shape = builder.shape(*x);
  shape.insert(shape.begin() + axis, 1);
  return Reshaped(builder, x, shape);
}

Term Reinterpret(GraphBuilder& builder, TermRef x,
                 const graph::Encoding& encoding) {
  if (!x.ok() || SameEncoding(builder.type(*x), encoding)) return x.term();
  return builder.Add(ops::Reshape{}, {*x},
                     {.dims = builder.shape(*x), .result = encoding});
}

Term Shuffled(GraphBuilder& builder, ValueId x, const Shape& split,
              std::vector<int> permutation, const Shape& merged) {
  WEEBILL_ASSIGN_OR_RETURN(x, Reshaped(builder, x, split));
  return Reshaped(
      builder, ops::AddTranspose(builder, x, std::move(permutation)), merged);
}

Term SliceAxis(GraphBuilder& builder, TermRef x, int axis, DimRef start,
               DimRef size, int64_t step) {
  if (!x.ok()) return x.term();
  return ops::AddSlice(builder, *x, axis, {*start, *size, step});
}

Term PadAxis(GraphBuilder& builder, ValueId x, int axis, DimRef before,
             DimRef after) {
  const int rank = builder.rank(x);
  graph::Dims counts(2 * rank);
  counts[axis] = *before;
  counts[rank + axis] = *after;
  if (counts[axis] == 0 && counts[rank + axis] == 0) return x;
  return builder.Add(ops::Pad{}, {x}, {.dims = std::move(counts)});
}

absl::StatusOr<graph::ValueIds> SplitAxis(GraphBuilder& builder, ValueId x,
                                          int axis, const graph::Dims& sizes) {
  Dim total = 0;
  for (const Dim& size : sizes) total += size;
  WEEBILL_RETURN_IF_ERROR(builder.RequireEqual(
      total, ExtentOf(builder, x, axis), "the sum of the parts' sizes"));
  graph::ValueIds parts(sizes.size());
  Dim start = 0;
  for (size_t i = 0; i < sizes.size(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(parts[i],
                             SliceAxis(builder, x, axis, start, sizes[i]));
    start += sizes[i];
  }
  return parts;
}

}  // namespace weebill::formats
