#include "ops/elementwise/unary.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "ops/elementwise/maps/map_kernel.h"
#include "ops/elementwise/operand_types.h"
#include "ops/elementwise/prepared_epilogue.h"
#include "ops/elementwise/symbolic.h"
#include "ops/kernels/selection.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/elementwise/interpolated.h"
#include "ops/reference/elementwise/unary.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using enum schema::UnaryFunction;

absl::Status CheckConversion(const Encoding& input, const Encoding& result) {
  for (const ElementType element : {input.element, result.element}) {
    if (!graph::IsFloat(element) && !graph::IsInteger(element)) {
      return Invalid(
          "a conversion is between floats and integers, but one side is ",
          graph::ElementName(element));
    }
  }
  return ExpectStorable(result);
}

absl::Status CheckFunction(const reference::UnaryRule& rule,
                           const Encoding& input, const Encoding& result) {
  const char* name = EnumNameUnaryFunction(rule.function) + 1;
  if (rule.on_integer != nullptr && reference::IsPlainInteger(input)) {
    if (input.element == ElementType::kBool && rule.function != kNot) {
      return Invalid(name, " takes numbers, but its input is bool");
    }
    return ExpectSameEncoding(input, result);
  }
  if (rule.on_real == nullptr) {
    return Invalid(name, " takes plain integers or bool, but its input is ",
                   Describe(input));
  }
  WEEBILL_RETURN_IF_ERROR(ExpectReal(input, "the input"));
  return ExpectReal(result, "the result");
}

// Whether any range of its elements can be worked on alone.
bool IsUniform(const Encoding& encoding) {
  return encoding.element != ElementType::kInt4 &&
         (!encoding.quantized() || encoding.quantization->per_tensor());
}

KernelOr MapInt16(std::function<int16_t(int64_t)> function) {
  return MakeSerialKernel(
      [function = std::move(function)](const RunContext& run) {
        const int16_t* input = run.input(0).as<int16_t>();
        std::transform(input, input + run.input(0).size(),
                       run.output().as<int16_t>(), std::cref(function));
        return absl::OkStatus();
      });
}

}  // namespace

absl::StatusOr<TensorTypes> Unary::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  const reference::UnaryRule* rule = reference::FindRule(attrs.function);
  if (rule == nullptr) {
    return Unsupported("there is no unary function ",
                       static_cast<int>(attrs.function));
  }
  if (attrs.function == kClamp && !(attrs.alpha <= attrs.beta)) {
    return Invalid("a clamp's lower bound is ", attrs.alpha,
                   ", but must not exceed its upper bound of ", attrs.beta);
  }
  WEEBILL_RETURN_IF_ERROR(attrs.function == kConvert
                              ? CheckConversion(in.type(0), in.result())
                              : CheckFunction(*rule, in.type(0), in.result()));
  if (attrs.interpolated)
    WEEBILL_RETURN_IF_ERROR(ExpectInterpolable(in.type(0), in.result()));
  return TensorTypes{{in.result(), in.shape(0)}};
}

KernelOr Unary::Prepare(const PrepareContext& in) const {
  if (kKeepsQuantized && attrs.interpolated) {
    const float scale = in.result().scale();
    return attrs.function == kTanh
               ? MapInt16(reference::GridTanh(in.type(0).scale(), scale))
               : MapInt16(reference::InterpolatedTable::Of(attrs, in.type(0),
                                                           scale));
  }
  if (!in.wants_reference() && IsUniform(in.type(0)) &&
      IsUniform(in.result())) {
    return MakeMapKernel(UnaryMap(attrs, in.type(0), in.result(), in.isa()), 0,
                         epilogue, in);
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const PreparedEpilogue prepared,
      PreparedEpilogue::Make(epilogue, in, MicrokernelStages::kNone));
  return MakeSerialKernel([attrs = attrs, result = in.result(),
                           prepared](const RunContext& run) {
    const Tensor& output = run.output();
    reference::Unary(attrs, run.input(0), {output.data, output.shape, &result});
    prepared.ApplyToRange(run, 0, output.size());
    return absl::OkStatus();
  });
}

std::optional<Dims> Unary::Evaluate(const NodeView& in) const {
  std::optional<Dims> elements = graph::KnownElements(in.input(0));
  if (!elements || !SameEncoding(in.type(0), in.result())) return std::nullopt;
  for (Dim& element : *elements) {
    std::optional<Dim> result = EvaluateUnary(attrs, element);
    if (!result) return std::nullopt;
    element = *std::move(result);
  }
  return IfRepresentable(*std::move(elements), in.result());
}

}  // namespace weebill::ops
