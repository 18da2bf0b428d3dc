#include "formats/tosa/checks/check.h"

#include <algorithm>
#include <array>
#include <optional>
#include <string>
#include <vector>

#include "formats/tosa/checks/signatures.h"

namespace weebill::formats::tosa {
namespace {

using Tensors = std::vector<const Tensor*>;

// Null for the types that we have, and for those that TOSA has not.
const char* ExtensionFor(DType type) {
  if (type == DType::INT4) return "EXT-INT4";
  if (type == DType::BF16) return "EXT-BF16";
  if (type == DType::FP8E4M3) return "EXT-FP8E4M3";
  if (type == DType::FP8E5M2) return "EXT-FP8E5M2";
  if (type == DType::INT64) return "EXT-INT64 of TOSA 1.1";
  const bool scaled = type >= DType::FP6E2M3 && type <= DType::MAX;
  return scaled ? "the EXT-MX extensions of TOSA 1.1" : nullptr;
}

// The type of each slot, and the first operand in it. Unused ones have none.
struct Slots {
  std::array<DType, kTypeSlots> types = {};
  std::array<const char*, kTypeSlots> names = {};
};

std::string SetName(TypeSet set) {
  std::string text;
  for (const DType type : fb::EnumValuesDType()) {
    if ((set & SetOf(type)) == 0) continue;
    absl::StrAppend(&text, text.empty() ? "" : "/", TypeName(type));
  }
  return text;
}

absl::Status WrongTypes(const Slots& slots, std::span<const TypeMode> modes) {
  const auto list = [&](const auto& text_of) {
    std::string text;
    for (int slot = 0; slot < kTypeSlots; ++slot) {
      if (slots.names[slot] == nullptr) continue;
      absl::StrAppend(&text, text.empty() ? "(" : ", ", text_of(slot));
    }
    return text + ")";
  };
  std::string message = absl::StrCat(
      "the types of ", list([&](int slot) { return slots.names[slot]; }),
      " are ", list([&](int slot) { return TypeName(slots.types[slot]); }),
      ", but must be ");
  for (const TypeMode& mode : modes) {
    absl::StrAppend(&message, &mode == modes.data() ? "" : " or ",
                    list([&](int slot) { return SetName(mode.types[slot]); }));
  }
  for (const DType type : slots.types) {
    if (const char* extension = ExtensionFor(type)) {
      return Unsupported(message, "; ", TypeName(type), " needs ", extension,
                         ", which is not supported");
    }
  }
  return Invalid(message);
}

absl::StatusOr<Needs> MatchMode(const Slots& slots,
                                std::span<const TypeMode> modes) {
  for (const TypeMode& mode : modes) {
    bool matches = true;
    for (int slot = 0; slot < kTypeSlots; ++slot) {
      matches &= slots.names[slot] == nullptr ||
                 (mode.types[slot] & SetOf(slots.types[slot])) != 0;
    }
    if (matches) return mode.needs;
  }
  return WrongTypes(slots, modes);
}

// For a tensor whose type we have.
absl::Status CheckExtents(const Tensor& tensor) {
  WEEBILL_RETURN_IF_ERROR(CheckLevel("the rank", tensor.rank(), kLevelRank));
  const int64_t least = tensor.type == DType::SHAPE ? 0 : 1;
  int64_t bytes = StoredSize(tensor.type);
  for (const int64_t extent : tensor.shape) {
    if (extent < least) {
      return Invalid("it is ", ToString(tensor),
                     ", but every extent must be fixed, and at least 1");
    }
    if (extent > 0 && bytes > kLevelTensorBytes / extent) {
      return Unsupported("it is ", ToString(tensor), ", but level 8K allows ",
                         kLevelTensorBytes, " bytes");
    }
    bytes *= extent;
  }
  const bool has_data =
      tensor.constant || (!tensor.variable.empty() && tensor.data.bytes > 0);
  if (has_data && tensor.data.bytes < static_cast<uint64_t>(bytes)) {
    return Invalid("it has ", tensor.data.bytes, " bytes of data, but ",
                   ToString(tensor), " needs ", bytes);
  }
  return absl::OkStatus();
}

absl::Status AboutTensor(const Tensor& tensor, const absl::Status& status) {
  if (status.ok()) return status;
  return graph::WithContext(
      status, absl::StrCat("tensor '", std::string(tensor.name), "'"));
}

absl::Status CheckRank(const Tensor& tensor, const OperandRule& rule) {
  if (tensor.rank() < rule.min_rank ||
      (rule.min_rank == rule.max_rank && tensor.rank() > rule.max_rank)) {
    return Invalid("its ", rule.name, " has rank ", tensor.rank(),
                   ", but must have ",
                   rule.min_rank == rule.max_rank ? "rank " : "at least ",
                   int{rule.min_rank});
  }
  return absl::OkStatus();
}

absl::Status CheckOperand(const Tensor& tensor, const OperandRule& rule) {
  WEEBILL_RETURN_IF_ERROR(AboutTensor(tensor, CheckExtents(tensor)));
  if (rule.single && tensor.size() != 1) {
    return Invalid("its ", rule.name, " is ", ToString(tensor),
                   ", but must have one element");
  }
  if (rule.constant && !tensor.constant) {
    return Unsupported("its ", rule.name,
                       " is not a constant; that needs EXT-DYNAMIC, which is "
                       "not supported");
  }
  return absl::OkStatus();
}

absl::Status CheckCount(const Tensors& tensors, std::string_view kind,
                        size_t count) {
  if (tensors.size() == count) return absl::OkStatus();
  return Invalid("it has ", tensors.size(), " ", kind, ", but must have ",
                 count);
}

absl::Status CheckListSize(const Tensors& tensors) {
  return CheckLevel("the length of a list of tensors", std::ssize(tensors),
                    kLevelListSize);
}

std::optional<DType> AccumulatorOf(const Operator& op) {
  switch (op.code()) {
    case fb::Op::AVG_POOL2D:
      return op.attribute<fb::AveragePool>().acc_type();
    case fb::Op::CONV2D:
    case fb::Op::CONV3D:
    case fb::Op::DEPTHWISE_CONV2D:
      return op.attribute<fb::Convolution>().acc_type();
    case fb::Op::TRANSPOSE_CONV2D:
      return op.attribute<fb::TransposeConvolution>().acc_type();
    default:
      return std::nullopt;
  }
}

absl::StatusOr<Needs> CheckSignature(const Operator& op,
                                     const Signature& signature) {
  std::vector<OperandRule> rules(signature.operands.begin(),
                                 signature.operands.end());
  if (op.code() == fb::Op::CONCAT && !op.inputs.empty()) {
    WEEBILL_RETURN_IF_ERROR(CheckListSize(op.inputs));
    rules.insert(rules.begin(), op.inputs.size() - 1, signature.operands[0]);
  }
  WEEBILL_RETURN_IF_ERROR(
      CheckCount(op.inputs, "inputs", rules.size() - signature.outputs));
  WEEBILL_RETURN_IF_ERROR(CheckCount(op.outputs, "outputs", signature.outputs));
  Tensors operands = op.inputs;
  operands.insert(operands.end(), op.outputs.begin(), op.outputs.end());

  Slots slots;
  if (const std::optional<DType> accumulator = AccumulatorOf(op)) {
    slots.types[kAccumulatorSlot] = *accumulator;
    slots.names[kAccumulatorSlot] = "acc_type";
  }
  for (size_t i = 0; i < rules.size(); ++i) {
    const int slot = rules[i].slot;
    if (slots.names[slot] == nullptr) {
      slots.names[slot] = rules[i].name;
      slots.types[slot] = operands[i]->type;
    } else if (operands[i]->type != slots.types[slot]) {
      return Invalid("the type of its ", rules[i].name, " is ",
                     TypeName(operands[i]->type), ", but must be that of its ",
                     slots.names[slot], ", ", TypeName(slots.types[slot]));
    }
  }
  WEEBILL_ASSIGN_OR_RETURN(const Needs needs,
                           MatchMode(slots, signature.modes));
  // Outputs' extents come last, since a wrong attribute often makes them wrong
  // too. But RESHAPE's conditions count its output's elements.
  const size_t early =
      op.code() == fb::Op::RESHAPE ? rules.size() : op.inputs.size();
  for (size_t i = 0; i < rules.size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(CheckRank(*operands[i], rules[i]));
    if (i < early)
      WEEBILL_RETURN_IF_ERROR(CheckOperand(*operands[i], rules[i]));
  }
  if (signature.check != nullptr) WEEBILL_RETURN_IF_ERROR(signature.check(op));
  for (size_t i = early; i < rules.size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(CheckOperand(*operands[i], rules[i]));
  }
  return needs;
}

absl::Status CheckAttribute(const Operator& op) {
  const auto expected = static_cast<fb::Attribute>(op.code());
  const bool has_fields = *fb::EnumNameAttribute(expected) != '\0';
  if (!has_fields || (op.table->attribute_type() == expected &&
                      op.table->attribute() != nullptr)) {
    return absl::OkStatus();
  }
  // CAST had no fields in version 1.0.
  if (op.code() == fb::Op::CAST) return absl::OkStatus();
  return Invalid("its attribute is missing, or is another operator's");
}

// What an operator needs for its lists of tensors, or for its variables.
absl::StatusOr<Needs> CheckLooseOperands(const Operator& op, bool in_lists) {
  Needs needs = kEitherProfile;
  for (const Tensors* tensors : {&op.inputs, &op.outputs}) {
    for (const Tensor* tensor : *tensors) {
      if (!in_lists && tensor->variable.empty()) continue;
      WEEBILL_ASSIGN_OR_RETURN(const Needs more, CheckTensor(*tensor));
      needs |= more;
    }
  }
  return needs;
}

absl::Status CheckSameTensors(std::span<const Tensor* const> ours,
                              std::string_view what, const Block& block,
                              const Tensors& theirs) {
  const std::string_view kind = &theirs == &block.inputs ? "input" : "output";
  if (ours.size() != theirs.size()) {
    return Invalid("block '", block.name, "' has ", theirs.size(), " ", kind,
                   "s, but must have ", ours.size(), ", like the ", what);
  }
  for (size_t i = 0; i < ours.size(); ++i) {
    if (ours[i]->type != theirs[i]->type ||
        ours[i]->shape != theirs[i]->shape) {
      return Invalid(kind, " ", i, " of block '", block.name, "' is ",
                     ToString(*theirs[i]), ", but must be ", ToString(*ours[i]),
                     ", as among the ", what);
    }
  }
  return absl::OkStatus();
}

absl::Status CheckOneBool(const Tensors& tensors) {
  if (!tensors.empty() && tensors[0]->type == DType::BOOL &&
      std::ranges::count(tensors[0]->shape, 1) == tensors[0]->rank()) {
    return absl::OkStatus();
  }
  return Invalid("the condition is ",
                 tensors.empty() ? "missing" : ToString(*tensors[0]),
                 ", but must be one BOOL");
}

}  // namespace

absl::StatusOr<Needs> CheckTensor(const Tensor& tensor) {
  const absl::StatusOr<Needs> needs = MatchMode(
      {{tensor.type}, {"tensor"}}, FindSignature(fb::Op::IDENTITY)->modes);
  WEEBILL_RETURN_IF_ERROR(AboutTensor(tensor, needs.status()));
  WEEBILL_RETURN_IF_ERROR(AboutTensor(tensor, CheckExtents(tensor)));
  return *needs | (tensor.variable.empty() ? kEitherProfile : kExtVariable);
}

absl::StatusOr<Needs> CheckOperator(const Operator& op) {
  const Signature* signature = FindSignature(op.code());
  if (signature == nullptr && !IsControlFlow(op) &&
      op.code() != fb::Op::CUSTOM) {
    return Unsupported("TOSA 1.0 has no such operator");
  }
  WEEBILL_RETURN_IF_ERROR(CheckAttribute(op));
  WEEBILL_ASSIGN_OR_RETURN(Needs needs,
                           CheckLooseOperands(op, signature == nullptr));
  if (signature == nullptr) {
    const bool has_condition = op.code() == fb::Op::COND_IF;
    WEEBILL_RETURN_IF_ERROR(CheckLevel("the length of a list of tensors",
                                       std::ssize(op.inputs) - has_condition,
                                       kLevelListSize));
    WEEBILL_RETURN_IF_ERROR(CheckListSize(op.outputs));
    return needs | (IsControlFlow(op) ? kExtControlFlow : kEitherProfile);
  }
  WEEBILL_ASSIGN_OR_RETURN(const Needs own, CheckSignature(op, *signature));
  if (op.code() == fb::Op::RESCALE &&
      op.attribute<fb::Rescale>().rounding_mode() ==
          fb::RoundingMode::DOUBLE_ROUND) {
    needs |= kExtDoubleRound;
  }
  return needs | own;
}

absl::Status CheckCallees(const Operator& op) {
  constexpr std::string_view kInputs = "operator's inputs";
  constexpr std::string_view kOutputs = "operator's outputs";
  if (op.code() == fb::Op::COND_IF) {
    WEEBILL_RETURN_IF_ERROR(CheckOneBool(op.inputs));
    for (const Block* branch : op.callees) {
      WEEBILL_RETURN_IF_ERROR(CheckSameTensors(
          std::span(op.inputs).subspan(1), kInputs, *branch, branch->inputs));
      WEEBILL_RETURN_IF_ERROR(
          CheckSameTensors(op.outputs, kOutputs, *branch, branch->outputs));
    }
    return absl::OkStatus();
  }
  const Block& condition = *op.callees[0];
  const Block& body = *op.callees[1];
  WEEBILL_RETURN_IF_ERROR(
      CheckSameTensors(op.inputs, kInputs, condition, condition.inputs));
  WEEBILL_RETURN_IF_ERROR(
      CheckSameTensors(op.inputs, kInputs, body, body.inputs));
  WEEBILL_RETURN_IF_ERROR(
      CheckSameTensors(op.inputs, kInputs, body, body.outputs));
  WEEBILL_RETURN_IF_ERROR(
      CheckSameTensors(op.outputs, kOutputs, body, body.outputs));
  WEEBILL_RETURN_IF_ERROR(
      CheckCount(condition.outputs, "results of its condition", 1));
  return CheckOneBool(condition.outputs);
}

}  // namespace weebill::formats::tosa
