#include "ops/indexing/range.h"

#include "ops/movement/checks.h"
#include "ops/reference/indexing/indexing.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

absl::Status ExpectScalars(InferContext& in, int count) {
  using enum ElementType;
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(count));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {kFloat32, kInt32, kInt64}));
  for (int i = 0; i < count; ++i) {
    WEEBILL_RETURN_IF_ERROR(ExpectSingleValue(in, i, 0));
  }
  return absl::OkStatus();
}

std::optional<Dim> KnownScalar(const graph::Value& value) {
  const std::optional<Dims> elements = graph::KnownElements(value);
  if (!elements || elements->size() != 1) return std::nullopt;
  return elements->front();
}

// The length as an expression, if shapes alone give it.
std::optional<Dim> KnownLength(const graph::Graph& graph, ValueId start,
                               ValueId limit, ValueId step) {
  const std::optional<Dim> first = KnownScalar(graph.values[start]);
  const std::optional<Dim> end = KnownScalar(graph.values[limit]);
  const std::optional<Dim> stride = KnownScalar(graph.values[step]);
  if (!first || !end || !stride || !stride->is_static()) return std::nullopt;
  const int64_t by = stride->value();
  if (by == 0 || by == std::numeric_limits<int64_t>::min()) return std::nullopt;
  Dim length =
      CeilDiv(Max(by > 0 ? *end - *first : *first - *end, 0), std::abs(by));
  if (!length.valid()) return std::nullopt;
  return length;
}

}  // namespace

absl::StatusOr<TensorTypes> Range::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(ExpectScalars(in, 2));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(1));
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(in.dims()[0], 0, "the length"));
  return TensorTypes{{in.type(0).element, in.dims()}};
}

KernelOr Range::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([](const RunContext& run) {
    reference::Range(run.input(0), run.input(1), run.output());
    return absl::OkStatus();
  });
}

std::optional<Dims> Range::Evaluate(const NodeView& in) const {
  const Dim& length = in.dims()[0];
  const std::optional<Dim> start = KnownScalar(in.input(0));
  const std::optional<Dim> step = KnownScalar(in.input(1));
  if (!start || !step || !length.is_static() ||
      length.value() > graph::kMaxSymbolicElements) {
    return std::nullopt;
  }
  Dims elements(length.value());
  for (int64_t i = 0; i < length.value(); ++i) elements[i] = *start + *step * i;
  return elements;
}

absl::StatusOr<TensorTypes> RangeLength::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(ExpectScalars(in, 3));
  return TensorTypes{{ElementType::kInt64, {}}};
}

KernelOr RangeLength::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([](const RunContext& run) -> absl::Status {
    WEEBILL_ASSIGN_OR_RETURN(
        *run.output().as<int64_t>(),
        reference::RangeLength(run.input(0), run.input(1), run.input(2)));
    return absl::OkStatus();
  });
}

absl::StatusOr<ValueId> AddRange(GraphBuilder& builder, ValueId start,
                                 ValueId limit, ValueId step) {
  Dims length;
  if (const auto known = KnownLength(builder.graph(), start, limit, step)) {
    length = {*known};
  } else {
    WEEBILL_ASSIGN_OR_RETURN(const ValueId count,
                             builder.Add(RangeLength{}, {start, limit, step}));
    WEEBILL_ASSIGN_OR_RETURN(length,
                             builder.DimsOf(count, /*may_be_negative=*/false));
  }
  return builder.Add(Range{}, {start, step}, {.dims = std::move(length)});
}

absl::StatusOr<ValueId> AddIndexRange(GraphBuilder& builder, const Dim& start,
                                      const Dim& step, const Dim& count) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId first,
                           builder.AddDims(ElementType::kInt64, {}, {start}));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId stride,
                           builder.AddDims(ElementType::kInt64, {}, {step}));
  return builder.Add(Range{}, {first, stride}, {.dims = {count}});
}

}  // namespace weebill::ops
