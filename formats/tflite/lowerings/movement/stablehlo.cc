// The StableHLO operators on windows that converters leave in TFLite files.

#include <algorithm>

#include "absl/strings/str_join.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "formats/tflite/subgraph_reader.h"
#include "ops/elementwise/cast.h"
#include "ops/indexing/lookup.h"
#include "ops/indexing/range.h"
#include "ops/indexing/ranking.h"
#include "ops/indexing/scatter.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"
#include "ops/reduce/reduce.h"

namespace weebill::formats::tflite {
namespace {

using enum ElementType;
using ops::GraphBuilder;
using schema::BinaryFunction;
using schema::ReduceFunction;
using schema::ScatterReduction;
using Numbers = std::vector<int64_t>;

absl::StatusOr<Dims> ReadCounted(const flatbuffers::Vector<int64_t>* given,
                                 size_t count, std::string_view what) {
  if (SizeOf(given) == count) return graph::ToDims(ToVector(given));
  return Invalid(what, " has ", SizeOf(given), " elements, but must have ",
                 count);
}

// The axes below `rank` that `axes` leaves out, followed by `axes`.
absl::StatusOr<std::vector<int>> MoveToEnd(const Numbers& axes, int rank,
                                           std::string_view what) {
  std::vector<int> order = AllAxes(rank);
  for (const int64_t axis : axes) std::erase(order, axis);
  if (order.size() + axes.size() != rank) {
    return Invalid(what, " is [", absl::StrJoin(axes, ", "),
                   "], but must name different axes below ", rank);
  }
  order.insert(order.end(), axes.begin(), axes.end());
  return order;
}

// What a subgraph of one operator does with two elements.
struct Body {
  Builtin builtin;
  ScatterReduction scatter;
  ReduceFunction reduce;
  BinaryFunction binary;
};

// In the order of `fb::ReduceWindowFunction`.
constexpr Body kBodies[] = {
    {Builtin::STABLEHLO_ADD, ScatterReduction::kAdd, ReduceFunction::kSum,
     BinaryFunction::kAdd},
    {Builtin::STABLEHLO_MULTIPLY, ScatterReduction::kMultiply,
     ReduceFunction::kProduct, BinaryFunction::kMultiply},
    {Builtin::STABLEHLO_MINIMUM, ScatterReduction::kMinimum,
     ReduceFunction::kMinimum, BinaryFunction::kMinimum},
    {Builtin::STABLEHLO_MAXIMUM, ScatterReduction::kMaximum,
     ReduceFunction::kMaximum, BinaryFunction::kMaximum},
    {Builtin::STABLEHLO_AND, ScatterReduction::kMinimum, ReduceFunction::kAll,
     BinaryFunction::kAnd},
    {Builtin::STABLEHLO_OR, ScatterReduction::kMaximum, ReduceFunction::kAny,
     BinaryFunction::kOr},
};

// Null for a subgraph without operators.
absl::StatusOr<const Body*> ReadBody(const LowerContext& op, int index) {
  const File& file = op.reader().model().file;
  WEEBILL_ASSIGN_OR_RETURN(const fb::SubGraph* subgraph, file.Subgraph(index));
  const int count = SizeOf(subgraph->operators());
  if (count == 0) return nullptr;
  WEEBILL_ASSIGN_OR_RETURN(const OperatorId id,
                           file.IdOf(*subgraph->operators()->Get(0)));
  const Body* body = std::ranges::find(kBodies, id.builtin, &Body::builtin);
  const bool logical = id.builtin == Builtin::STABLEHLO_AND ||
                       id.builtin == Builtin::STABLEHLO_OR;
  if (count > 1 || body == std::end(kBodies) ||
      (logical && op.element(0) != kBool)) {
    return Unsupported("the body has ", count, " operators, starting with ",
                       OperatorName(id),
                       "; accepted: one StableHLO add, multiply, minimum or "
                       "maximum, or on bool an `and` or an `or`");
  }
  return body;
}

// Dilates input 0, and pads it with input 1. A negative count crops.
absl::StatusOr<ValueId> AddSpreading(const LowerContext& op,
                                     const Dims& dilations, Dims counts) {
  GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(ValueId value, RelabelledInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId fill, RelabelledInput(op, 1));
  WEEBILL_ASSIGN_OR_RETURN(value,
                           ops::AddDilate(builder, value, dilations, fill));
  std::vector<ops::AxisSlice> kept;
  for (const Dim& extent : builder.shape(value)) {
    Dim& before = counts[kept.size()];
    Dim& after = counts[dilations.size() + kept.size()];
    kept.push_back({Max(-before, 0), before + extent + after});
    before = Max(before, 0);
    after = Max(after, 0);
  }
  if (counts != Dims(counts.size(), 0)) {
    WEEBILL_ASSIGN_OR_RETURN(
        value, builder.Add(ops::Pad{}, {value, fill}, {.dims = counts}));
  }
  return ops::AddSlice(builder, value, std::move(kept));
}

absl::Status LowerPad(LowerContext& op) {
  const auto& options = op.options<fb::StablehloPadOptions>();
  const int rank = op.rank(0);
  WEEBILL_ASSIGN_OR_RETURN(Dims counts, ReadCounted(options.edge_padding_low(),
                                                    rank, "edge_padding_low"));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims after,
      ReadCounted(options.edge_padding_high(), rank, "edge_padding_high"));
  WEEBILL_ASSIGN_OR_RETURN(
      Dims dilations,
      ReadCounted(options.interior_padding(), rank, "interior_padding"));
  counts.insert(counts.end(), after.begin(), after.end());
  for (Dim& dilation : dilations) dilation += 1;
  return op.SetOutput(AddSpreading(op, dilations, std::move(counts)));
}

// Gathers the windows along one axis, and reduces each of them.
absl::StatusOr<ValueId> AddAxisWindows(GraphBuilder& builder, ValueId value,
                                       int axis, const Dim& taps,
                                       const Dim& stride, const Dim& dilation,
                                       ReduceFunction function) {
  WEEBILL_RETURN_IF_ERROR(
      builder.RequireAtLeast(Min(Min(taps, stride), dilation), 1,
                             "a window size, stride or dilation"));
  if (taps == 1 && stride == 1) return value;
  const Dim room = ExtentOf(builder, value, axis) - (taps - 1) * dilation - 1;
  const Dim count = Max(FloorDiv(room, stride) + 1, 0);
  WEEBILL_ASSIGN_OR_RETURN(ValueId places,
                           ops::AddIndexRange(builder, 0, stride, count));
  WEEBILL_ASSIGN_OR_RETURN(places, Reshaped(builder, places, {count, 1}));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId offsets,
                           ops::AddIndexRange(builder, 0, dilation, taps));
  WEEBILL_ASSIGN_OR_RETURN(
      places, Arithmetic(builder).Apply(BinaryFunction::kAdd, places, offsets));
  ops::Gather gather;
  gather.attrs.axis = axis;
  WEEBILL_ASSIGN_OR_RETURN(value, builder.Add(gather, {value, places}));
  ops::Reduce reduce;
  reduce.attrs.function = function;
  reduce.attrs.axes = {axis + 1};
  return builder.Add(std::move(reduce), {value});
}

// Reduces each window of `value`, starting from input 1.
absl::Status SetReducedWindows(LowerContext& op, ValueId value,
                               const Dims& taps, const Dims& strides,
                               const Dims& dilations, const Body& body) {
  GraphBuilder& builder = op.builder();
  for (int axis = 0; axis < op.rank(0); ++axis) {
    WEEBILL_ASSIGN_OR_RETURN(
        value, AddAxisWindows(builder, value, axis, taps[axis], strides[axis],
                              dilations[axis], body.reduce));
  }
  WEEBILL_ASSIGN_OR_RETURN(const ValueId first,
                           Reshaped(builder, op.input(1), {}));
  return op.SetOutput(Arithmetic(builder).Apply(body.binary, value, first));
}

absl::Status LowerReduceWindow(LowerContext& op) {
  const auto& options = op.options<fb::StablehloReduceWindowOptions>();
  const int rank = op.rank(0);
  const auto read = [](const flatbuffers::Vector<int64_t>* given, int count,
                       int fallback,
                       std::string_view what) -> absl::StatusOr<Dims> {
    if (SizeOf(given) == 0) return Dims(count, fallback);
    return ReadCounted(given, count, what);
  };
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims taps,
      ReadCounted(options.window_dimensions(), rank, "window_dimensions"));
  WEEBILL_ASSIGN_OR_RETURN(const Dims strides, read(options.window_strides(),
                                                    rank, 1, "window_strides"));
  WEEBILL_ASSIGN_OR_RETURN(const Dims spreads, read(options.base_dilations(),
                                                    rank, 1, "base_dilations"));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims dilations,
      read(options.window_dilations(), rank, 1, "window_dilations"));
  WEEBILL_ASSIGN_OR_RETURN(const Dims pairs,
                           read(options.padding(), 2 * rank, 0, "padding"));
  WEEBILL_ASSIGN_OR_RETURN(const Body* body,
                           ReadBody(op, options.body_subgraph_index()));
  if (body == nullptr)
    return Invalid("the body is empty, but needs an operator");

  WEEBILL_ASSIGN_OR_RETURN(const ValueId value,
                           AddSpreading(op, spreads, UnzipPairs(pairs)));
  return SetReducedWindows(op, value, taps, strides, dilations, *body);
}

// The older builtin, which takes its window as inputs and does not pad.
absl::Status LowerPlainReduceWindow(LowerContext& op) {
  const int function =
      static_cast<int>(op.options<fb::ReduceWindowOptions>().reduce_function());
  if (function < 1 || function > std::ssize(kBodies)) {
    return Invalid("reduce_function is ", function, ", but must be 1 to ",
                   std::size(kBodies));
  }
  const int rank = op.rank(0);
  WEEBILL_ASSIGN_OR_RETURN(const Dims taps,
                           CountedDims(op, 2, rank, "the window's shape"));
  WEEBILL_ASSIGN_OR_RETURN(const Dims strides,
                           CountedDims(op, 3, rank, "the list of strides"));
  WEEBILL_ASSIGN_OR_RETURN(const Dims dilations,
                           CountedDims(op, 4, rank, "the list of dilations"));
  return SetReducedWindows(op, op.input(0), taps, strides, dilations,
                           kBodies[function - 1]);
}

// The windows in input 0 whose starts input 1 gives.
struct Windows {
  Numbers start_axes;  // The axis for each coordinate of a start.
  int64_t coordinate_axis;
  Shape size;
  bool clamp;  // Whether a start moves, so that its window fits.
};

struct WindowElements {
  Shape batch;        // Of the starts.
  ValueId positions;  // [windows, elements, coordinates]
  Shape picked;       // What is at those positions.
};

// The starts as int64 [windows, rank], with zeros for the axes left out.
absl::StatusOr<ValueId> AddStarts(const LowerContext& op,
                                  const Windows& windows, int rank,
                                  Shape& batch) {
  GraphBuilder& builder = op.builder();
  ValueId starts = op.input(1);
  batch = op.shape(1);
  if (windows.coordinate_axis != op.rank(1)) {
    WEEBILL_ASSIGN_OR_RETURN(
        std::vector<int> order,
        MoveToEnd({windows.coordinate_axis}, op.rank(1), "index_vector_dim"));
    batch.erase(batch.begin() + windows.coordinate_axis);
    WEEBILL_ASSIGN_OR_RETURN(
        starts, ops::AddTranspose(builder, starts, std::move(order)));
  }
  const Dim count = graph::ElementCount(batch);
  const Dim given = std::ssize(windows.start_axes);
  WEEBILL_ASSIGN_OR_RETURN(starts, Reshaped(builder, starts, {count, given}));
  WEEBILL_ASSIGN_OR_RETURN(
      starts, builder.Add(ops::Cast{}, {starts}, {.result = Encoding{kInt64}}));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId zeros,
                           ops::AddZeros(builder, {kInt64, {count, rank}}));
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId axes,
      builder.AddDims(kInt64, {given}, graph::ToDims(windows.start_axes)));
  ops::Scatter scatter;
  scatter.attrs.axis = 1;
  WEEBILL_ASSIGN_OR_RETURN(starts, builder.Add(scatter, {zeros, axes, starts}));
  if (!windows.clamp) return starts;
  Dims last(rank);
  for (int i = 0; i < rank; ++i) last[i] = op.shape(0)[i] - windows.size[i];
  WEEBILL_ASSIGN_OR_RETURN(const ValueId limit,
                           builder.AddDims(kInt64, {rank}, std::move(last)));
  WEEBILL_ASSIGN_OR_RETURN(
      starts,
      Arithmetic(builder).Apply(BinaryFunction::kMinimum, starts, limit));
  return Arithmetic(builder).Apply(BinaryFunction::kMaximum, starts, zeros);
}

absl::StatusOr<WindowElements> AddWindowElements(const LowerContext& op,
                                                 const Windows& windows) {
  GraphBuilder& builder = op.builder();
  WEEBILL_RETURN_IF_ERROR(
      MoveToEnd(windows.start_axes, op.rank(0), "the map of start indices")
          .status());
  // Trailing axes that every window covers need no coordinates.
  int rank = op.rank(0);
  while (rank > 0 && windows.size[rank - 1] == op.shape(0)[rank - 1] &&
         std::ranges::count(windows.start_axes, rank - 1) == 0) {
    --rank;
  }
  WindowElements result;
  WEEBILL_ASSIGN_OR_RETURN(ValueId starts,
                           AddStarts(op, windows, rank, result.batch));
  const Dim count = graph::ElementCount(result.batch);
  WEEBILL_ASSIGN_OR_RETURN(starts, Reshaped(builder, starts, {count, 1, rank}));
  // A window of ones lists its own positions.
  const Shape window(windows.size.begin(), windows.size.begin() + rank);
  const Dim elements = graph::ElementCount(window);
  WEEBILL_ASSIGN_OR_RETURN(ValueId offsets, builder.AddDims(kBool, {}, {1}));
  WEEBILL_ASSIGN_OR_RETURN(offsets,
                           ops::AddBroadcast(builder, offsets, window));
  WEEBILL_ASSIGN_OR_RETURN(
      offsets, builder.Add(ops::NonZero{}, {offsets}, {.dims = {elements}}));
  WEEBILL_ASSIGN_OR_RETURN(
      result.positions,
      Arithmetic(builder).Apply(BinaryFunction::kAdd, starts, offsets));
  result.picked = {count, elements};
  result.picked.insert(result.picked.end(), windows.size.begin() + rank,
                       windows.size.end());
  return result;
}

absl::Status LowerGather(LowerContext& op) {
  const auto& options = op.options<fb::StablehloGatherOptions>();
  GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(
      const Shape size,
      ReadCounted(options.slice_sizes(), op.rank(0), "slice_sizes"));
  WEEBILL_ASSIGN_OR_RETURN(
      const WindowElements windows,
      AddWindowElements(op, {ToVector(options.start_index_map()),
                             options.index_vector_dim(), size, true}));
  WEEBILL_ASSIGN_OR_RETURN(
      const ops::FlatAccess flat,
      ops::AddFlatAccess(builder, op.input(0), windows.positions));
  WEEBILL_ASSIGN_OR_RETURN(
      ValueId value, builder.Add(ops::Gather{}, {flat.tensor, flat.indices}));

  const Numbers collapsed = ToVector(options.collapsed_slice_dims());
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int> kept,
      MoveToEnd(collapsed, op.rank(0), "collapsed_slice_dims"));
  Shape shape = windows.batch;
  for (size_t i = 0; i + collapsed.size() < kept.size(); ++i) {
    shape.push_back(size[kept[i]]);
  }
  WEEBILL_ASSIGN_OR_RETURN(value, Reshaped(builder, value, shape));
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int> order,
      MoveToEnd(ToVector(options.offset_dims()), shape.size(), "offset_dims"));
  std::vector<int> inverse(order.size());
  for (size_t i = 0; i < order.size(); ++i) inverse[order[i]] = i;
  return op.SetOutput(ops::AddTranspose(builder, value, std::move(inverse)));
}

absl::Status LowerScatter(LowerContext& op) {
  const auto& options = op.options<fb::StablehloScatterOptions>();
  GraphBuilder& builder = op.builder();
  const Numbers window_axes = ToVector(options.update_window_dims());
  const Numbers inserted = ToVector(options.inserted_window_dims());
  WEEBILL_ASSIGN_OR_RETURN(
      std::vector<int> order,
      MoveToEnd(window_axes, op.rank(2), "update_window_dims"));
  WEEBILL_ASSIGN_OR_RETURN(
      const std::vector<int> kept,
      MoveToEnd(inserted, op.rank(0), "inserted_window_dims"));
  WEEBILL_RETURN_IF_ERROR(
      op.ExpectRank(0, window_axes.size() + inserted.size()));
  Shape size(op.rank(0), 1);
  for (size_t i = 0; i < window_axes.size(); ++i) {
    size[kept[i]] = op.shape(2)[window_axes[i]];
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const WindowElements windows,
      AddWindowElements(op, {ToVector(options.scatter_dims_to_operand_dims()),
                             options.index_vector_dim(), size, false}));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId base, RelabelledInput(op, 0));
  WEEBILL_ASSIGN_OR_RETURN(ValueId updates, RelabelledInput(op, 2));
  WEEBILL_ASSIGN_OR_RETURN(
      updates, ops::AddTranspose(builder, updates, std::move(order)));
  WEEBILL_ASSIGN_OR_RETURN(updates, Reshaped(builder, updates, windows.picked));
  WEEBILL_ASSIGN_OR_RETURN(
      const Body* body,
      ReadBody(op, options.update_computation_subgraph_index()));
  return op.SetOutput(ops::AddScatterNd(
      builder, base, windows.positions, updates,
      body == nullptr ? ScatterReduction::kReplace : body->scatter,
      {.skip_outside = true}));
}

constexpr DocText kSimpleBody =
    "The body is a single sum, product, minimum, maximum or logical operator.";

constexpr Lowering kStablehloMovementRows[] = {
    {Builtin::STABLEHLO_PAD, LowerPad, {2}, "all"},
    {Builtin::STABLEHLO_GATHER, LowerGather, {2}, "all"},
    {Builtin::STABLEHLO_SCATTER,
     LowerScatter,
     {3},
     "float32, int8, uint8, int32, int64, bool",
     kSimpleBody},
    {Builtin::REDUCE_WINDOW,
     LowerPlainReduceWindow,
     {5},
     "float32, int32, int64, bool"},
    {Builtin::STABLEHLO_REDUCE_WINDOW,
     LowerReduceWindow,
     {2},
     "float32, int32, int64, bool",
     kSimpleBody},
};

}  // namespace

std::span<const Lowering> StablehloMovementLowerings() {
  return kStablehloMovementRows;
}

}  // namespace weebill::formats::tflite
