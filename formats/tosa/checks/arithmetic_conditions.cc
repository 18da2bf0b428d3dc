#include <bit>
#include <vector>

#include "formats/tosa/checks/conditions.h"
#include "formats/tosa/checks/level.h"

namespace weebill::formats::tosa {
namespace {

absl::Status CheckRescaleZeroPoint(const Tensor& zero_point,
                                   std::string_view what, bool is_unsigned) {
  if (zero_point.type != DType::INT16 || !is_unsigned) {
    return ExpectZeroPoint(zero_point, what);
  }
  const auto value = static_cast<uint16_t>(zero_point.Integer());
  if (value == 0 || value == 32768) return absl::OkStatus();
  return Invalid("its ", what, " is ", value,
                 ", but must be 0 or 32768 for unsigned INT16");
}

absl::Status CheckRescaleSigns(const Operator& op, const fb::Rescale& rescale) {
  if (rescale.input_unsigned() && rescale.output_unsigned()) {
    return Invalid(
        "its input and output are both unsigned, but one at most "
        "may be");
  }
  if (!rescale.input_unsigned() && !rescale.output_unsigned()) {
    return absl::OkStatus();
  }
  for (const DType type : {op.input(0).type, op.output().type}) {
    if (StoredSize(type) <= 2) continue;
    return Invalid("its ", rescale.input_unsigned() ? "input" : "output",
                   " is unsigned, which goes only with INT8 and INT16, but it "
                   "has ",
                   TypeName(type));
  }
  return absl::OkStatus();
}

absl::Status CheckRescaleRounding(const Operator& op,
                                  const fb::Rescale& rescale) {
  const fb::RoundingMode mode = rescale.rounding_mode();
  if (rescale.scale32() && op.input(0).type == DType::INT48) {
    return Invalid("scale32 is set, but must not be for an INT48 input");
  }
  if (mode == fb::RoundingMode::DOUBLE_ROUND && !rescale.scale32()) {
    return Invalid("scale32 is not set, but must be for DOUBLE_ROUND");
  }
  if (mode == fb::RoundingMode::INEXACT_ROUND) {
    return Unsupported(
        "INEXACT_ROUND needs EXT-INEXACTROUND, which is not supported");
  }
  if (mode != fb::RoundingMode::SINGLE_ROUND &&
      mode != fb::RoundingMode::DOUBLE_ROUND) {
    return Invalid("its rounding_mode is ", static_cast<uint32_t>(mode),
                   ", but must be SINGLE_ROUND or DOUBLE_ROUND");
  }
  const DType multiplier = rescale.scale32() ? DType::INT32 : DType::INT16;
  if (op.input(1).type == multiplier) return absl::OkStatus();
  return Invalid("the type of its multiplier is ", TypeName(op.input(1).type),
                 ", but scale32 makes it ", TypeName(multiplier));
}

}  // namespace

absl::Status CheckSameShape(const Operator& op) {
  return ExpectShape(op.output(), "output", op.input(0).shape);
}

absl::Status CheckBroadcast(const Operator& op) {
  if (op.code() == fb::Op::MAXIMUM || op.code() == fb::Op::MINIMUM) {
    WEEBILL_RETURN_IF_ERROR(
        ExpectNanMode(op, op.attribute<fb::Extreme>().nan_mode()));
  }
  std::vector<int64_t> shape = op.input(0).shape;
  for (int i = 1; i < (op.code() == fb::Op::SELECT ? 3 : 2); ++i) {
    const std::vector<int64_t>& other = op.input(i).shape;
    if (other.size() != shape.size()) {
      return Invalid("its inputs have the ranks ", shape.size(), " and ",
                     other.size(), ", but must have one rank");
    }
    for (size_t axis = 0; axis < shape.size(); ++axis) {
      if (shape[axis] == 1) shape[axis] = other[axis];
      if (other[axis] == 1 || other[axis] == shape[axis]) continue;
      return Invalid("its inputs do not broadcast: axis ", axis, " has ",
                     shape[axis], " and ", other[axis], " elements");
    }
  }
  return ExpectShape(op.output(), "output", shape);
}

absl::Status CheckCast(const Operator& op) {
  const fb::Cast* cast = op.table->attribute_as_CAST();
  if (cast != nullptr && cast->input_unsigned()) {
    return Unsupported("input_unsigned is set, which TOSA 1.0 does not have");
  }
  if (op.input(0).type == op.output().type) {
    return Invalid("the types of its input and output are both ",
                   TypeName(op.output().type), ", but must differ");
  }
  return CheckSameShape(op);
}

absl::Status CheckClamp(const Operator& op) {
  const auto& clamp = op.attribute<fb::Clamp>();
  const DType type = op.input(0).type;
  for (const auto* bound : {clamp.min_val(), clamp.max_val()}) {
    WEEBILL_RETURN_IF_ERROR(ExpectRange("the size of a bound in bytes",
                                        SizeOf(bound), StoredSize(type)));
  }
  const double low = NumberAt(clamp.min_val()->data(), type);
  const double high = NumberAt(clamp.max_val()->data(), type);
  if (!(low <= high)) {
    return Invalid("its min_val is ", low,
                   ", but must be a number up to its max_val, ", high);
  }
  WEEBILL_RETURN_IF_ERROR(ExpectNanMode(op, clamp.nan_mode()));
  return CheckSameShape(op);
}

absl::Status CheckNegate(const Operator& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(1), "input_zp"));
  WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(2), "output_zp"));
  return CheckSameShape(op);
}

absl::Status CheckTable(const Operator& op) {
  const int64_t entries = op.input(0).type == DType::INT8 ? 256 : 513;
  WEEBILL_RETURN_IF_ERROR(ExpectShape(op.input(1), "table", {{entries}}));
  return CheckSameShape(op);
}

absl::Status CheckRescale(const Operator& op) {
  const auto& rescale = op.attribute<fb::Rescale>();
  WEEBILL_RETURN_IF_ERROR(CheckRescaleSigns(op, rescale));
  WEEBILL_RETURN_IF_ERROR(CheckRescaleRounding(op, rescale));
  WEEBILL_RETURN_IF_ERROR(
      CheckRescaleZeroPoint(op.input(3), "input_zp", rescale.input_unsigned()));
  WEEBILL_RETURN_IF_ERROR(CheckRescaleZeroPoint(op.input(4), "output_zp",
                                                rescale.output_unsigned()));
  int64_t channels = 1;
  if (rescale.per_channel()) {
    WEEBILL_RETURN_IF_ERROR(ExpectRange("with per_channel, the input's rank",
                                        op.input(0).rank(), 1));
    channels = op.input(0).shape.back();
  }
  WEEBILL_RETURN_IF_ERROR(ExpectShape(op.input(1), "multiplier", {{channels}}));
  WEEBILL_RETURN_IF_ERROR(ExpectShape(op.input(2), "shift", {{channels}}));
  return CheckSameShape(op);
}

absl::Status CheckMatMul(const Operator& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(2), "A_zp"));
  WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(3), "B_zp"));
  const Extents a = op.input(0).shape;
  const int64_t columns = op.input(1).shape[2];
  WEEBILL_RETURN_IF_ERROR(
      ExpectShape(op.input(1), "B", {{a[0], a[2], columns}}));
  return ExpectShape(op.output(), "output", {{a[0], a[1], columns}});
}

absl::Status CheckReduction(const Operator& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectAxis(op));
  const auto& along = op.attribute<fb::AlongAxis>();
  std::vector<int64_t> shape = op.input(0).shape;
  shape[along.axis()] = 1;
  if (op.code() == fb::Op::ARGMAX) shape.erase(shape.begin() + along.axis());
  if (op.code() == fb::Op::ARGMAX || op.code() == fb::Op::REDUCE_MAX ||
      op.code() == fb::Op::REDUCE_MIN) {
    WEEBILL_RETURN_IF_ERROR(ExpectNanMode(op, along.nan_mode()));
  }
  return ExpectShape(op.output(), "output", shape);
}

absl::Status CheckFft(const Operator& op) {
  std::vector<int64_t> shape = op.input(0).shape;
  for (const int64_t extent : {shape[1], shape[2]}) {
    if (!std::has_single_bit(static_cast<uint64_t>(extent))) {
      return Invalid("it transforms ", extent,
                     " elements, but that must be a power of 2");
    }
    WEEBILL_RETURN_IF_ERROR(CheckLevel("an extent", extent, kLevelKernel));
  }
  if (op.code() == fb::Op::FFT2D) {
    WEEBILL_RETURN_IF_ERROR(ExpectShape(op.input(1), "input_imag", shape));
  } else {
    shape[2] = shape[2] / 2 + 1;
  }
  WEEBILL_RETURN_IF_ERROR(ExpectShape(op.output(0), "output_real", shape));
  return ExpectShape(op.output(1), "output_imag", shape);
}

}  // namespace weebill::formats::tosa
