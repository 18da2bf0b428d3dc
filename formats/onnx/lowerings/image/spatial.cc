#include "formats/onnx/lowerings/image/spatial.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_join.h"
#include "ops/movement/transpose.h"
#include "ops/reduce/reduce.h"
#include "ops/window.h"

namespace weebill::formats::onnx {

absl::StatusOr<std::vector<int>> AxesOrAll(
    const absl::StatusOr<std::vector<int64_t>>& listed, int rank) {
  if (!listed.ok()) return listed.status();
  if (!listed->empty()) return ResolveAxes(*listed, rank);
  return AllAxes(rank);
}

Term ReduceSpan(ops::GraphBuilder& builder, schema::ReduceFunction function,
                TermRef x, int begin, int end, bool keep_dims) {
  if (!x.ok() || begin == end) return x.term();
  ops::Reduce reduce = {{.function = function, .keep_dims = keep_dims}};
  for (int axis = begin; axis < end; ++axis) reduce.attrs.axes.push_back(axis);
  return builder.Add(std::move(reduce), {*x});
}

Term AlongAxis(ops::GraphBuilder& builder, TermRef x, int axis, int rank) {
  if (!x.ok()) return x.term();
  Shape shape(rank - axis, 1);
  shape[0] = graph::ElementCount(builder.shape(*x));
  return Reshaped(builder, *x, shape);
}

Term AddExtent(ops::GraphBuilder& builder, DimRef extent, ElementType element) {
  return Arithmetic(builder).Cast(
      builder.AddDims(ElementType::kInt64, {}, {*extent}), element);
}

Term ToChannelsLast(ops::GraphBuilder& builder, TermRef x) {
  if (!x.ok()) return x.term();
  const int rank = builder.rank(*x);
  const Term moved =
      ops::AddTranspose(builder, *x, MovingAxis(rank, 1, rank - 1));
  return rank == 3 ? InsertUnitAxis(builder, moved, 1) : moved;
}

Term ToChannelsFirst(ops::GraphBuilder& builder, TermRef x, int rank) {
  WEEBILL_ASSIGN_OR_RETURN(ValueId value, x.term());
  if (rank == 3) {
    const Shape shape = builder.shape(value);
    WEEBILL_ASSIGN_OR_RETURN(
        value, Reshaped(builder, value, {shape[0], shape[2], shape[3]}));
  }
  return ops::AddTranspose(builder, value, MovingAxis(rank, rank - 1, 1));
}

absl::StatusOr<std::vector<int32_t>> WindowNumbers(LowerContext& op,
                                                   std::string_view name,
                                                   int count, int least) {
  const std::vector<int64_t> given = op.Ints(name);
  if (given.empty()) return std::vector<int32_t>(count, least);
  const auto in_range = [&](int64_t number) {
    return number >= least && number <= ops::kMaxWindowParameter;
  };
  if (given.size() != count || !std::ranges::all_of(given, in_range)) {
    return Invalid("'", name, "' is [", absl::StrJoin(given, ", "),
                   "], but must be ", count, " numbers from ", least, " to ",
                   ops::kMaxWindowParameter);
  }
  return std::vector<int32_t>(given.begin(), given.end());
}

absl::StatusOr<std::vector<schema::Window>> ReadWindows(LowerContext& op,
                                                        int count,
                                                        bool dilated) {
  using enum schema::Padding;
  constexpr schema::Padding kPaddings[] = {kExplicit, kExplicit, kSameUpper,
                                           kSameLower};
  WEEBILL_ASSIGN_OR_RETURN(
      const int automatic,
      op.Choice("auto_pad", {"NOTSET", "VALID", "SAME_UPPER", "SAME_LOWER"}));
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int32_t> pads,
                           WindowNumbers(op, "pads", 2 * count, 0));
  if (automatic != 0 && std::ranges::max(pads) > 0) {
    return Invalid("'pads' and 'auto_pad' are both set, but only one may be");
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int32_t> strides,
                           WindowNumbers(op, "strides", count, 1));
  std::vector<int32_t> dilations(count, 1);
  if (dilated) {
    WEEBILL_ASSIGN_OR_RETURN(dilations,
                             WindowNumbers(op, "dilations", count, 1));
  }
  std::vector<schema::Window> windows;
  windows.reserve(count);
  for (int i = 0; i < count; ++i) {
    windows.emplace_back(strides[i], dilations[i], kPaddings[automatic],
                         pads[i], pads[count + i]);
  }
  return windows;
}

}  // namespace weebill::formats::onnx
