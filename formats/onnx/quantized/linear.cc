#include "formats/onnx/quantized/linear.h"

#include <algorithm>
#include <memory>
#include <utility>

#include "ops/reference/elementwise/elements.h"

namespace weebill::formats::onnx {
namespace {

using ops::GraphBuilder;
using schema::BinaryFunction;

constexpr int kUnsignedShift = 128;

// For int8 or uint8, the other of the two on the same grid.
Encoding OtherSign(const Encoding& encoding) {
  const bool is_signed = encoding.element == ElementType::kInt8;
  return graph::PerTensor(
      is_signed ? ElementType::kUint8 : ElementType::kInt8, encoding.scale(),
      encoding.zero_point() + (is_signed ? kUnsignedShift : -kUnsignedShift));
}

// Weights take this way, which is far quicker than folding a conversion.
Term AddFlippedConstant(GraphBuilder& builder, ValueId x,
                        const Encoding& encoding) {
  const graph::Constant source = *builder.constant(x);
  WEEBILL_ASSIGN_OR_RETURN(
      graph::Constant flipped,
      builder.module().NewConstant(source.bytes, [&](void* bytes) {
        std::ranges::transform(source.as<uint8_t>(),
                               static_cast<uint8_t*>(bytes),
                               [](uint8_t byte) { return byte ^ 0x80; });
      }));
  return builder.AddConstant({encoding, builder.shape(x)}, std::move(flipped));
}

bool HasOnePair(const GraphBuilder& builder, const Grid& grid) {
  const auto is_single = [&](ValueId id) {
    return id == kNoValue || ElementCount(builder.shape(id)) == 1;
  };
  return is_single(grid.scale) && is_single(grid.zero_point);
}

// Only a constant may have many scales in its type.
bool FitsInType(const GraphBuilder& builder, const Grid& grid, ValueId x) {
  return builder.constant(x) || HasOnePair(builder, grid);
}

absl::Status CheckGrid(const GraphBuilder& builder, const Grid& grid,
                       ElementType element) {
  if (!graph::IsInteger(element)) {
    return Invalid("the quantized type is ", graph::ElementName(element),
                   ", but must be an integer");
  }
  if (grid.scale != kNoValue &&
      ElementOf(builder, grid.scale) != ElementType::kFloat32) {
    return Invalid("the scale is ", ToString(builder.type(grid.scale)),
                   ", but must be float");
  }
  if (grid.zero_point != kNoValue &&
      ElementOf(builder, grid.zero_point) != element) {
    return Invalid("the zero point is ",
                   ToString(builder.type(grid.zero_point)), ", but must be ",
                   graph::ElementName(element));
  }
  if (grid.block_size < 0 || grid.block_size > graph::kMaxElements) {
    return Invalid("the block size is ", grid.block_size,
                   ", but must be from 0 to ", graph::kMaxElements);
  }
  return absl::OkStatus();
}

// The elements of a constant of at most one axis, or `fallback` for one that is
// left out. Empty for anything else.
std::vector<double> ListedNumbers(GraphBuilder& builder, ValueId id,
                                  double fallback) {
  if (id == kNoValue) return {fallback};
  const std::optional<graph::Constant> constant = builder.constant(id);
  if (!constant) return {};
  const TensorType type = builder.type(id);
  const int64_t count = ElementCount(type.shape).value();
  if (count != 1 && type.rank() != 1) return {};
  // Many nodes may share one list. A long one counts as work of folding.
  constexpr int64_t kLongList = 4096;
  constexpr int64_t kTimeForEach = 8;
  if (count > kLongList) {
    if (builder.module().folding_time_left() < kTimeForEach * count) return {};
    builder.module().SpendFoldingTime(kTimeForEach * count);
  }
  std::vector<double> numbers(count);
  for (int64_t i = 0; i < count; ++i) {
    numbers[i] =
        ops::reference::LoadNumber(constant->data.get(), type.element, i);
  }
  return numbers;
}

// The int8 encoding of a tensor of this type, if that is 8 bits wide.
std::optional<Encoding> ConstantEncoding(GraphBuilder& builder,
                                         const Grid& grid,
                                         const TensorType& type) {
  const std::vector<double> scales = ListedNumbers(builder, grid.scale, 1);
  const std::vector<double> zeros = ListedNumbers(builder, grid.zero_point, 0);
  const size_t count = std::max(scales.size(), zeros.size());
  const auto fits = [&](auto& list) {
    return list.size() == 1 || (!list.empty() && list.size() == count);
  };
  if (!HoldsBytes(type) || !fits(scales) || !fits(zeros)) {
    return std::nullopt;
  }
  auto quantization = std::make_shared<graph::Quantization>();
  if (count > 1) {
    const absl::StatusOr<int> axis = graph::ResolveAxis(grid.axis, type.rank());
    if (!axis.ok() || grid.block_size != 0) return std::nullopt;
    quantization->axis = *axis;
  }
  const int shift = type.element == ElementType::kUint8 ? kUnsignedShift : 0;
  for (size_t i = 0; i < count; ++i) {
    quantization->scales.push_back(
        static_cast<float>(scales[i % scales.size()]));
    quantization->zero_points.push_back(
        static_cast<int32_t>(zeros[i % zeros.size()]) - shift);
  }
  Encoding encoding = {ElementType::kInt8, std::move(quantization)};
  if (!Validate(TensorType(encoding, type.shape)).ok()) return std::nullopt;
  return encoding;
}

// Floats, shaped so that the scale and the zero point broadcast against `x`.
struct AlignedGrid {
  ValueId x;
  ValueId scale;
  ValueId zero_point;
};

// Cuts the axis in two, the blocks and their elements, and fills the last up.
Term SplitIntoBlocks(GraphBuilder& builder, ValueId x, int axis, int64_t size) {
  Shape shape = builder.shape(x);
  const Dim blocks = CeilDiv(shape[axis], size);
  WEEBILL_ASSIGN_OR_RETURN(
      x, PadAxis(builder, x, axis, 0, blocks * size - shape[axis]));
  shape[axis] = size;
  shape.insert(shape.begin() + axis, blocks);
  return Reshaped(builder, x, shape);
}

Term JoinBlocks(GraphBuilder& builder, const Term& x, const Grid& grid,
                const Shape& whole) {
  if (!x.ok() || builder.rank(*x) == std::ssize(whole)) return x;
  const int axis = *graph::ResolveAxis(grid.axis, whole.size());
  Shape shape = whole;
  shape[axis] = ExtentOf(builder, *x, axis) * grid.block_size;
  WEEBILL_ASSIGN_OR_RETURN(const ValueId padded, Reshaped(builder, *x, shape));
  return SliceAxis(builder, padded, axis, 0, whole[axis]);
}

absl::StatusOr<AlignedGrid> Align(GraphBuilder& builder, const Term& floats,
                                  const Grid& grid) {
  const Arithmetic math(builder);
  WEEBILL_ASSIGN_OR_RETURN(ValueId x, floats);
  Shape aligned;
  if (!HasOnePair(builder, grid)) {
    WEEBILL_ASSIGN_OR_RETURN(const int axis,
                             graph::ResolveAxis(grid.axis, builder.rank(x)));
    if (grid.block_size == 0) {
      aligned.assign(builder.rank(x) - axis, 1);
      aligned[0] = ExtentOf(builder, x, axis);
    } else {
      WEEBILL_ASSIGN_OR_RETURN(
          x, SplitIntoBlocks(builder, x, axis, grid.block_size));
      aligned = builder.shape(x);
      aligned[axis + 1] = 1;
    }
  }
  const auto align = [&](ValueId id, double fallback) -> Term {
    if (id == kNoValue) return math.Scalar(fallback);
    WEEBILL_ASSIGN_OR_RETURN(id, math.Cast(id, ElementType::kFloat32));
    return Reshaped(builder, id,
                    ElementCount(builder.shape(id)) == 1 ? Shape() : aligned);
  };
  WEEBILL_ASSIGN_OR_RETURN(const ValueId scale, align(grid.scale, 1));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId zero_point, align(grid.zero_point, 0));
  return AlignedGrid{x, scale, zero_point};
}

// The two formulas, in float, for any grid.
Term QuantizeByFormula(GraphBuilder& builder, ValueId reals, const Grid& grid,
                       ElementType element, graph::IntegerRange range) {
  const Arithmetic math(builder);
  WEEBILL_ASSIGN_OR_RETURN(const AlignedGrid on, Align(builder, reals, grid));
  const Term steps =
      math.Apply(schema::UnaryFunction::kRound,
                 math.Apply(BinaryFunction::kDivide, on.x, on.scale));
  const Term stored =
      math.Clamp(math.Apply(BinaryFunction::kAdd, steps, on.zero_point),
                 static_cast<float>(range.min), static_cast<float>(range.max));
  return math.Cast(JoinBlocks(builder, stored, grid, builder.shape(reals)),
                   element);
}

Term DequantizeByFormula(GraphBuilder& builder, ValueId stored,
                         const Grid& grid) {
  const Arithmetic math(builder);
  WEEBILL_ASSIGN_OR_RETURN(
      const AlignedGrid on,
      Align(builder, math.Cast(stored, ElementType::kFloat32), grid));
  const Term steps =
      grid.zero_point == kNoValue
          ? on.x
          : math.Apply(BinaryFunction::kSubtract, on.x, on.zero_point);
  return JoinBlocks(builder,
                    math.Apply(BinaryFunction::kMultiply, steps, on.scale),
                    grid, builder.shape(stored));
}

}  // namespace

Term AddStoredAs(GraphBuilder& builder, const Term& stored,
                 const Encoding& encoding) {
  if (!stored.ok()) return stored;
  const Encoding from = builder.type(*stored).encoding();
  if (from.element == encoding.element) {
    return Reinterpret(builder, stored, encoding);
  }
  if (builder.constant(*stored)) {
    return AddFlippedConstant(builder, *stored, encoding);
  }
  // The conversion takes the grid of either end, so that it can merge with its
  // neighbour there.
  const bool ends_on_grid =
      encoding.quantized() && encoding.quantization->per_tensor();
  const Encoding after = ends_on_grid ? encoding : OtherSign(from);
  return Reinterpret(builder,
                     Arithmetic(builder).Convert(
                         Reinterpret(builder, stored, OtherSign(after)), after),
                     encoding);
}

Term AddOnConstantGrid(GraphBuilder& builder, ValueId stored,
                       const Grid& grid) {
  const TensorType type = builder.type(stored);
  WEEBILL_RETURN_IF_ERROR(CheckGrid(builder, grid, type.element));
  const std::optional<Encoding> encoding =
      ConstantEncoding(builder, grid, type);
  if (!encoding) {
    return Unsupported(ToString(type),
                       " must be 8 bits wide, with constant positive scales "
                       "and zero points, one or one for each channel");
  }
  return AddStoredAs(builder, stored, *encoding);
}

Term AddQuantize(GraphBuilder& builder, const Term& reals, const Grid& grid,
                 ElementType element,
                 std::optional<graph::IntegerRange> range) {
  if (!reals.ok()) return reals;
  WEEBILL_RETURN_IF_ERROR(CheckGrid(builder, grid, element));
  const Arithmetic math(builder);
  const std::optional<Encoding> encoding =
      !range && FitsInType(builder, grid, *reals)
          ? ConstantEncoding(builder, grid, {element, builder.shape(*reals)})
          : std::nullopt;
  if (encoding) {
    return AddStoredAs(builder, math.Convert(reals, *encoding), {element});
  }
  return QuantizeByFormula(builder, *reals, grid, element,
                           range.value_or(graph::RangeOf(element)));
}

Term AddDequantize(GraphBuilder& builder, ValueId stored, const Grid& grid) {
  const TensorType type = builder.type(stored);
  WEEBILL_RETURN_IF_ERROR(CheckGrid(builder, grid, type.element));
  const bool is_constant = builder.constant(stored).has_value();
  const std::optional<Encoding> encoding =
      FitsInType(builder, grid, stored) ? ConstantEncoding(builder, grid, type)
                                        : std::nullopt;
  if (!encoding) return DequantizeByFormula(builder, stored, grid);
  WEEBILL_ASSIGN_OR_RETURN(const ValueId typed,
                           AddStoredAs(builder, stored, *encoding));
  // A single number may be a bound or an exponent, which is wanted at once.
  const bool is_number = type.rank() <= 1 && ElementCount(type.shape) == 1;
  if (!is_constant || is_number) return Arithmetic(builder).ToFloat(typed);
  return builder.Add(PendingDequantize{}, {typed});
}

}  // namespace weebill::formats::onnx
