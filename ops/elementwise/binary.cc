#include "ops/elementwise/binary.h"

#include <utility>

#include "ops/elementwise/maps/broadcast_kernel.h"
#include "ops/elementwise/maps/map_kernel.h"
#include "ops/elementwise/operand_types.h"
#include "ops/elementwise/plain/kernel.h"
#include "ops/elementwise/symbolic.h"
#include "ops/reference/elementwise/binary.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using Kind = reference::BinaryRule::Kind;

absl::Status CheckIntegers(const reference::BinaryRule& rule, const Encoding& a,
                           const Encoding& b) {
  const char* name = EnumNameBinaryFunction(rule.function) + 1;
  if (!SameEncoding(a, b)) {
    return Invalid("the operands are ", Describe(a), " and ", Describe(b),
                   ", but must have one type");
  }
  // These are worked on as int64, which keeps their bits but not their order.
  const bool on_bits = rule.kind == Kind::kBitwise ||
                       rule.function == schema::BinaryFunction::kEqual ||
                       rule.function == schema::BinaryFunction::kNotEqual;
  if (!on_bits &&
      (a.element == ElementType::kBool || a.element == ElementType::kUint64)) {
    return Unsupported(name,
                       " takes floats, signed integers, and unsigned ones up "
                       "to 32 bits, but its operands are ",
                       Describe(a));
  }
  return absl::OkStatus();
}

absl::StatusOr<Encoding> ResultOf(const reference::BinaryRule& rule,
                                  const InferContext& in) {
  const bool compares = rule.kind == Kind::kComparison;
  if (rule.on_integer != nullptr && reference::IsPlainInteger(in.type(0))) {
    WEEBILL_RETURN_IF_ERROR(CheckIntegers(rule, in.type(0), in.type(1)));
    if (!compares)
      WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in.type(0), in.result()));
  } else if (rule.on_real != nullptr) {
    WEEBILL_RETURN_IF_ERROR(ExpectReal(in.type(0), "the first operand"));
    WEEBILL_RETURN_IF_ERROR(ExpectReal(in.type(1), "the second operand"));
    if (!compares)
      WEEBILL_RETURN_IF_ERROR(ExpectReal(in.result(), "the result"));
  } else {
    return Invalid(EnumNameBinaryFunction(rule.function) + 1,
                   " takes plain integers, but its first operand is ",
                   Describe(in.type(0)));
  }
  return compares ? Encoding{ElementType::kBool} : in.result();
}

bool IsScalarConstant(const PrepareContext& in, int input) {
  return in.constant(input) != nullptr && ElementCount(in.shape(input)) == 1;
}

}  // namespace

absl::StatusOr<TensorTypes> Binary::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(2));
  const reference::BinaryRule* rule = reference::FindRule(attrs.function);
  if (rule == nullptr) {
    return Unsupported("there is no binary function ",
                       static_cast<int>(attrs.function));
  }
  WEEBILL_ASSIGN_OR_RETURN(Encoding result, ResultOf(*rule, in));
  WEEBILL_ASSIGN_OR_RETURN(Shape shape, in.Broadcast(in.shape(0), in.shape(1)));
  return TensorTypes{{std::move(result), std::move(shape)}};
}

KernelOr Binary::Prepare(const PrepareContext& in) const {
  if (SameEncoding(in.type(0), in.type(1)) && !in.type(0).quantized()) {
    if (auto kernel = MakePlainKernel(
            FindBinaryLoop(attrs.function, in.type(0).element), in))
      return kernel;
  }
  if (in.wants_reference() || !reference::IsReal(in.output_type())) {
    return MakeSerialKernel([function = attrs.function](const RunContext& run) {
      return reference::Binary(function, run.input(0), run.input(1),
                               run.output());
    });
  }
  BinaryMap map(attrs.function, in.type(0), in.type(1), in.result(), in.isa());
  if (reference::IsPerTensorInt8(in.type(0)) &&
      reference::IsPerTensorInt8(in.type(1)) &&
      reference::IsPerTensorInt8(in.result())) {
    for (const int scalar : {1, 0}) {
      if (!IsScalarConstant(in, scalar)) continue;
      return MakeMapKernel(
          map.TableFor(in.constant(scalar)->data.get(), scalar == 0),
          1 - scalar, epilogue, in);
    }
  }
  return MakeBroadcastKernel(std::move(map), epilogue, in);
}

std::optional<Dims> Binary::Evaluate(const NodeView& in) const {
  std::optional<std::vector<Dims>> operands = BroadcastKnownElements(in, 2);
  if (!operands) return std::nullopt;
  Dims results;
  for (size_t i = 0; i < (*operands)[0].size(); ++i) {
    std::optional<Dim> result =
        EvaluateBinary(attrs.function, (*operands)[0][i], (*operands)[1][i]);
    if (!result) return std::nullopt;
    results.push_back(*std::move(result));
  }
  return IfRepresentable(std::move(results), in.type(0));
}

}  // namespace weebill::ops
