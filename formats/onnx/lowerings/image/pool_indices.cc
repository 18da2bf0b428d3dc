#include "formats/onnx/lowerings/image/pool_indices.h"

#include <limits>
#include <utility>

#include "formats/onnx/lowerings/image/spatial.h"
#include "ops/indexing/range.h"
#include "ops/indexing/scatter.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/transpose.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/window.h"

namespace weebill::formats::onnx {
namespace {

// The windows along one spatial axis.
struct WindowGrid {
  Dim count;
  Dim before;  // How far the first starts before the input.
  int64_t taps;
  int64_t stride;
  int64_t dilation;
};

// Replaces an axis by two: its windows, and their taps.
Term UnfoldAxis(ops::GraphBuilder& builder, ValueId x, int axis,
                const WindowGrid& grid) {
  const Arithmetic math(builder);
  const int rank = builder.rank(x);
  const Dim covered =
      (grid.count - 1) * grid.stride + (grid.taps - 1) * grid.dilation + 1;
  Dims pads(2 * rank);
  pads[axis] = grid.before;
  pads[rank + axis] =
      Max(covered - grid.before - ExtentOf(builder, x, axis), 0);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId lowest,
                           math.Scalar(-std::numeric_limits<double>::infinity(),
                                       ElementOf(builder, x)));
  WEEBILL_ASSIGN_OR_RETURN(
      x, builder.Add(ops::Pad{}, {x, lowest}, {.dims = std::move(pads)}));
  const Term starts = InsertUnitAxis(
      builder, ops::AddIndexRange(builder, 0, grid.stride, grid.count), 1);
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId places,
      math.Apply(schema::BinaryFunction::kAdd, starts,
                 ops::AddIndexRange(builder, 0, grid.dilation, grid.taps)));
  return builder.Add(ops::Gather{{.axis = axis}}, {x, places});
}

// The row-major place in its window of each window's first maximum.
Term BestTaps(ops::GraphBuilder& builder, ValueId x,
              const std::vector<WindowGrid>& grids) {
  const int count = static_cast<int>(grids.size());
  Shape shape = builder.shape(x);
  // So that no element ties with the padding.
  if (!graph::IsFloat(ElementOf(builder, x))) {
    WEEBILL_ASSIGN_OR_RETURN(
        x, Arithmetic(builder).Cast(x, ElementType::kFloat32));
  }
  std::vector<int> taps_last(kFirstSpatialAxis + 2 * count);
  taps_last[1] = 1;
  Dim taps = 1;
  for (int i = 0; i < count; ++i) {
    const int axis = kFirstSpatialAxis + 2 * i;
    WEEBILL_ASSIGN_OR_RETURN(x, UnfoldAxis(builder, x, axis, grids[i]));
    taps_last[kFirstSpatialAxis + i] = axis;
    taps_last[kFirstSpatialAxis + count + i] = axis + 1;
    shape[kFirstSpatialAxis + i] = grids[i].count;
    taps *= grids[i].taps;
  }
  shape.push_back(taps);
  WEEBILL_ASSIGN_OR_RETURN(x, ops::AddTranspose(builder, x, taps_last));
  WEEBILL_ASSIGN_OR_RETURN(x, Reshaped(builder, x, shape));
  return builder.Add(ops::ArgExtreme{{.axis = kFirstSpatialAxis + count}}, {x},
                     {.result = Encoding{ElementType::kInt64}});
}

}  // namespace

Term AddPoolIndices(ops::GraphBuilder& builder, ValueId input,
                    const PoolWindows& pool, bool column_major) {
  using enum schema::BinaryFunction;
  const Shape shape = builder.shape(input);
  const int rank = builder.rank(input);
  const auto extents = std::span(shape).subspan(kFirstSpatialAxis);
  std::vector<WindowGrid> grids;
  for (size_t i = 0; i < extents.size(); ++i) {
    const schema::Window& window = pool.windows[i];
    WEEBILL_ASSIGN_OR_RETURN(
        const Dim count,
        ops::WindowOutput(window, extents[i], pool.taps[i], "window"));
    grids.push_back({count,
                     ops::PadBefore(window, extents[i], count, pool.taps[i]),
                     pool.taps[i], window.stride(), window.dilation()});
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId best, BestTaps(builder, input, grids));

  // An index is that of its window's corner, plus that of its tap from there.
  const Arithmetic math(builder);
  const auto add_range = [&](const Term& sum, int axis, int of_rank,
                             const Dim& start, const Dim& step,
                             const Dim& count) {
    const Term range = ops::AddIndexRange(builder, start, step, count);
    return math.Apply(kAdd, sum, AlongAxis(builder, range, axis, of_rank));
  };
  const Dim plane = graph::ElementCount(extents);
  Term offsets = AddExtent(builder, 0);
  Term corners = add_range(offsets, 0, rank, 0, plane * shape[1], shape[0]);
  corners = add_range(corners, 1, rank, 0, plane, shape[1]);
  for (int i = 0; i < grids.size(); ++i) {
    const WindowGrid& grid = grids[i];
    const Dim step = graph::ElementCount(column_major ? extents.first(i)
                                                      : extents.subspan(i + 1));
    const int axis = kFirstSpatialAxis + i;
    corners = add_range(corners, axis, rank, -grid.before * step,
                        step * grid.stride, grid.count);
    offsets =
        add_range(offsets, axis, rank, 0, step * grid.dilation, grid.taps);
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId table,
                           AlongAxis(builder, offsets, 0, 1));
  return math.Apply(kAdd, corners, builder.Add(ops::Gather{}, {table, best}));
}

Term AddUnpool(ops::GraphBuilder& builder, ValueId values, ValueId indices,
               const Shape& shape) {
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId zeros,
      ops::AddZeros(builder, {builder.type(values).encoding(),
                              {graph::ElementCount(shape)}}));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId flat,
      builder.Add(ops::Scatter{}, {zeros, indices, values}));
  return Reshaped(builder, flat, shape);
}

}  // namespace weebill::formats::onnx
