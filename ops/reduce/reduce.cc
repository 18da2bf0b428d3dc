#include "ops/reduce/reduce.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <utility>

#include "ops/elementwise/operand_types.h"
#include "ops/elementwise/symbolic.h"
#include "ops/reduce/fold_kernel.h"
#include "ops/reference/elementwise/broadcast.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/reduce/reduce.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using enum schema::ReduceFunction;

absl::Status CheckTypes(schema::ReduceFunction function, const Encoding& input,
                        const Encoding& result) {
  if (function > schema::ReduceFunction::MAX) {
    return Unsupported("there is no reduction ", static_cast<int>(function));
  }
  if ((function == kAny || function == kAll) !=
      (input.element == ElementType::kBool)) {
    return Invalid(
        "the input is ", Describe(input),
        ", but bool is for 'any' and 'all', and they take nothing else");
  }
  if (reference::IsPlainInteger(input) &&
      input.element != ElementType::kUint64) {
    return ExpectSameEncoding(input, result);
  }
  WEEBILL_RETURN_IF_ERROR(ExpectReal(input, "the input"));
  return ExpectReal(result, "the result");
}

bool Reduces(const schema::ReduceT& attrs, int axis) {
  return std::ranges::binary_search(attrs.axes, axis);
}

std::optional<schema::BinaryFunction> SymbolicStep(
    schema::ReduceFunction function) {
  switch (function) {
    case kSum:
      return schema::BinaryFunction::kAdd;
    case kProduct:
      return schema::BinaryFunction::kMultiply;
    case kMinimum:
      return schema::BinaryFunction::kMinimum;
    case kMaximum:
      return schema::BinaryFunction::kMaximum;
    default:
      return std::nullopt;
  }
}

// Sums int32 over neighbouring axes, which is how TOSA takes a mean.
void SumInt32(const schema::ReduceT& attrs, const Tensor& input,
              uint32_t* sums) {
  using Four [[gnu::vector_size(16)]] = uint32_t;
  const reference::AroundAxes shape(input.shape, attrs.axes.front(),
                                    attrs.axes.back());
  const uint32_t* values = input.as<uint32_t>();
  const int64_t width = shape.inner;
  std::fill_n(sums, shape.outer * width, 0);
  for (int64_t outer = 0; outer < shape.outer; ++outer, sums += width) {
    for (int64_t row = 0; row < shape.extent; ++row, values += width) {
      int64_t i = 0;
      for (; i + 4 <= width; i += 4) {
        Four sum;
        Four more;
        std::memcpy(&sum, sums + i, sizeof(sum));
        std::memcpy(&more, values + i, sizeof(more));
        sum += more;
        std::memcpy(sums + i, &sum, sizeof(sum));
      }
      for (; i < width; ++i) sums[i] += values[i];
    }
  }
}

}  // namespace

bool AxesAreNeighbours(const schema::ReduceT& attrs, const Shape& shape) {
  if (attrs.axes.empty()) return false;
  for (int axis = attrs.axes.front(); axis < attrs.axes.back(); ++axis) {
    if (!Reduces(attrs, axis) && shape[axis] != 1) return false;
  }
  return true;
}

absl::StatusOr<TensorTypes> Reduce::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(CheckTypes(attrs.function, in.type(0), in.result()));
  int least = 0;
  for (const int axis : attrs.axes) {
    if (axis < least || axis >= in.rank(0)) {
      return Invalid("an axis is ", axis,
                     ", but the axes must rise, from 0 to at most ",
                     in.rank(0) - 1);
    }
    least = axis + 1;
  }
  Shape shape;
  for (int axis = 0; axis < in.rank(0); ++axis) {
    if (!Reduces(attrs, axis)) {
      shape.push_back(in.shape(0)[axis]);
    } else if (attrs.keep_dims) {
      shape.emplace_back(1);
    }
  }
  return TensorTypes{{in.result(), std::move(shape)}};
}

KernelOr Reduce::Prepare(const PrepareContext& in) const {
  if (AxesAreNeighbours(attrs, in.shape(0)) && CanFold(attrs.function, in)) {
    return MakeFoldKernel(attrs.function, attrs.axes.front(), attrs.axes.back(),
                          {}, in);
  }
  if (AxesAreNeighbours(attrs, in.shape(0)) && !in.wants_reference() &&
      attrs.function == kSum && in.type(0).element == ElementType::kInt32 &&
      !in.type(0).quantized()) {
    return MakeSerialKernel(
        [attrs = attrs](const RunContext& run) {
          SumInt32(attrs, run.input(0), run.output().as<uint32_t>());
          return absl::OkStatus();
        },
        {.name = "plain loop"});
  }
  return MakeSerialKernel(
      [attrs = attrs](const RunContext& run) {
        reference::Reduce(attrs, run.input(0), run.output(), run.scratch);
        return absl::OkStatus();
      },
      {.scratch = [](const PlanContext& plan) {
        return plan.output().size() * reference::kReduceScratchPerOutput;
      }});
}

std::optional<Dims> Reduce::Evaluate(const NodeView& in) const {
  const std::optional<schema::BinaryFunction> step =
      SymbolicStep(attrs.function);
  const std::optional<Dims> elements = graph::KnownElements(in.input(0));
  const auto shape = graph::StaticValues(in.shape(0));
  if (!step || !elements || elements->empty() || !shape) return std::nullopt;
  std::vector<int64_t> kept = *shape;
  for (const int axis : attrs.axes) kept[axis] = 1;
  reference::BroadcastCursor places(kept, *shape);
  // Results are first met in their own order.
  Dims results;
  for (const Dim& element : *elements) {
    const size_t place = places.Next();
    if (place == results.size()) {
      results.push_back(element);
    } else {
      results[place] = *EvaluateBinary(*step, results[place], element);
    }
  }
  return IfRepresentable(std::move(results), in.result());
}

}  // namespace weebill::ops
