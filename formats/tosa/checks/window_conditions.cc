#include <vector>

#include "formats/tosa/checks/conditions.h"
#include "formats/tosa/checks/level.h"
#include "formats/tosa/windows.h"

namespace weebill::formats::tosa {
namespace {

absl::Status CheckLengths(const Operator& op, int axes) {
  const WindowLists lists = ListsOf(op);
  WEEBILL_RETURN_IF_ERROR(ExpectLength("pad", SizeOf(lists.pad), 2 * axes));
  WEEBILL_RETURN_IF_ERROR(ExpectLength("stride", SizeOf(lists.stride), axes));
  if (IsPool(op)) return ExpectLength("kernel", SizeOf(lists.kernel), axes);
  if (op.code() == fb::Op::TRANSPOSE_CONV2D) return absl::OkStatus();
  return ExpectLength("dilation", SizeOf(lists.dilation), axes);
}

// Checks one axis's window, and gives the extent of the output along it.
absl::StatusOr<int64_t> SlideWindow(const Operator& op, int axis) {
  const schema::Window window = WindowOf(op, axis);
  const int64_t taps = TapsOf(op, axis);
  const bool transposed = op.code() == fb::Op::TRANSPOSE_CONV2D;
  WEEBILL_RETURN_IF_ERROR(ExpectRange("the kernel", taps, 1));
  WEEBILL_RETURN_IF_ERROR(ExpectRange("the stride", window.stride(), 1));
  WEEBILL_RETURN_IF_ERROR(ExpectRange("the dilation", window.dilation(), 1));
  for (const int pad : {window.pad_before(), window.pad_after()}) {
    WEEBILL_RETURN_IF_ERROR(ExpectRange("a pad", pad, transposed ? 1 - taps : 0,
                                        IsPool(op) ? taps - 1 : INT64_MAX));
    WEEBILL_RETURN_IF_ERROR(CheckLevel("a pad", pad, kLevelKernel));
  }
  WEEBILL_RETURN_IF_ERROR(CheckLevel("the kernel times the dilation",
                                     taps * window.dilation(), kLevelKernel));
  WEEBILL_RETURN_IF_ERROR(
      CheckLevel("the stride", window.stride(), kLevelStride));
  const int64_t last = op.input(0).shape[axis + 1] - 1;
  const int64_t pads = window.pad_before() + window.pad_after();
  if (transposed) return last * window.stride() + pads + taps;
  const int64_t travel = last + pads - (taps - 1) * window.dilation();
  if (travel % window.stride() != 0) {
    return Invalid("the window moves by ", travel, " along axis ", axis + 1,
                   ", but that must be a multiple of the stride, ",
                   window.stride());
  }
  return travel / window.stride() + 1;
}

absl::Status CheckWindows(const Operator& op, int64_t channels) {
  const int axes = op.input(0).rank() - 2;
  WEEBILL_RETURN_IF_ERROR(CheckLengths(op, axes));
  std::vector<int64_t> shape = op.input(0).shape;
  shape.back() = channels;
  for (int axis = 0; axis < axes; ++axis) {
    WEEBILL_ASSIGN_OR_RETURN(shape[axis + 1], SlideWindow(op, axis));
  }
  return ExpectShape(op.output(), "output", shape);
}

absl::StatusOr<int64_t> ResizedExtent(const ResizeAxis& axis, int64_t input) {
  const int64_t numerator = axis.numerator;
  WEEBILL_RETURN_IF_ERROR(
      ExpectRange("the scale's numerator", numerator, 1, 2048));
  WEEBILL_RETURN_IF_ERROR(ExpectRange("the scale's denominator",
                                      axis.denominator, 1, 16 * numerator - 1));
  WEEBILL_RETURN_IF_ERROR(
      ExpectRange("the offset", axis.offset, -numerator, 16 * numerator - 1));
  WEEBILL_RETURN_IF_ERROR(
      ExpectRange("the border", axis.border, -16 * numerator, numerator - 1));
  WEEBILL_RETURN_IF_ERROR(
      CheckLevel("the scale", numerator / axis.denominator, kLevelScale));
  const int64_t travel = (input - 1) * numerator - axis.offset + axis.border;
  if (travel % axis.denominator != 0) {
    return Invalid("the samples span ", travel,
                   ", but that must be a multiple of the scale's denominator, ",
                   axis.denominator);
  }
  return travel / axis.denominator + 1;
}

absl::Status CheckResizeMode(const Operator& op) {
  const fb::ResizeMode mode = op.attribute<fb::Resize>().mode();
  if (mode != fb::ResizeMode::NEAREST && mode != fb::ResizeMode::BILINEAR) {
    return Invalid("its mode is ", static_cast<uint32_t>(mode),
                   ", but must be NEAREST or BILINEAR");
  }
  const DType input = op.input(0).type;
  const bool widens = mode == fb::ResizeMode::BILINEAR && !IsFloat(input);
  if (widens == (op.output().type != input)) return absl::OkStatus();
  return Invalid("the type of its output is ", TypeName(op.output().type),
                 ", but for ", fb::EnumNameResizeMode(mode), " must be ",
                 widens ? "wider than" : "that of", " its input");
}

}  // namespace

absl::Status CheckConvolution(const Operator& op) {
  WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(3), "input_zp"));
  // Weights are int8 beside an int16 input too.
  WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(4), "weight_zp"));
  const bool depthwise = op.code() == fb::Op::DEPTHWISE_CONV2D;
  std::vector<int64_t> weights = op.input(1).shape;
  (depthwise ? weights[2] : weights.back()) = op.input(0).shape.back();
  WEEBILL_RETURN_IF_ERROR(ExpectShape(op.input(1), "weight", weights));
  const int64_t channels = depthwise ? weights[2] * weights[3] : weights[0];
  WEEBILL_RETURN_IF_ERROR(CheckWindows(op, channels));
  if (op.input(2).size() == 1) return absl::OkStatus();
  return ExpectShape(op.input(2), "bias", {{channels}});
}

absl::Status CheckPool(const Operator& op) {
  if (op.code() == fb::Op::AVG_POOL2D) {
    WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(1), "input_zp"));
    WEEBILL_RETURN_IF_ERROR(ExpectZeroPoint(op.input(2), "output_zp"));
  } else {
    WEEBILL_RETURN_IF_ERROR(
        ExpectNanMode(op, op.attribute<fb::MaxPool>().nan_mode()));
  }
  return CheckWindows(op, op.input(0).shape.back());
}

absl::Status CheckResize(const Operator& op) {
  constexpr int64_t kMaxExtent = 16383;
  WEEBILL_RETURN_IF_ERROR(CheckResizeMode(op));
  WEEBILL_RETURN_IF_ERROR(ExpectLength("scale", op.input(1).size(), 4));
  WEEBILL_RETURN_IF_ERROR(ExpectLength("offset", op.input(2).size(), 2));
  WEEBILL_RETURN_IF_ERROR(ExpectLength("border", op.input(3).size(), 2));
  std::vector<int64_t> shape = op.input(0).shape;
  for (const int axis : {1, 2}) {
    for (const int64_t extent : {shape[axis], op.output().shape[axis]}) {
      WEEBILL_RETURN_IF_ERROR(
          ExpectRange("a height or width", extent, 1, kMaxExtent));
    }
  }
  for (const int axis : {0, 1}) {
    WEEBILL_ASSIGN_OR_RETURN(
        shape[axis + 1],
        ResizedExtent(ResizeAxisOf(op, axis), shape[axis + 1]));
  }
  return ExpectShape(op.output(), "output", shape);
}

}  // namespace weebill::formats::tosa
