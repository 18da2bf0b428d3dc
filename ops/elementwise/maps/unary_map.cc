#include "ops/elementwise/maps/unary_map.h"

#include <cstddef>
#include <numeric>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/reference/elementwise/elements.h"
#include "ops/reference/elementwise/unary.h"

namespace weebill::ops {
namespace {

using enum schema::UnaryFunction;

constexpr struct {
  schema::UnaryFunction function;
  UnaryMicrokernel UnaryKernels::* microkernel;
} kFloatMicrokernels[] = {
    {kClamp, &UnaryKernels::clamp},
    {kAbs, &UnaryKernels::abs},
    {kNegate, &UnaryKernels::negate},
    {kSigmoid, &UnaryKernels::sigmoid},
    {kTanh, &UnaryKernels::tanh},
    {kHardSwish, &UnaryKernels::hard_swish},
    {kLeakyRelu, &UnaryKernels::leaky_relu},
    {kElu, &UnaryKernels::elu},
    {kGelu, &UnaryKernels::gelu},
    {kGeluTanh, &UnaryKernels::gelu_tanh},
    {kSwish, &UnaryKernels::swish},
    {kExp, &UnaryKernels::exp},
    {kLog, &UnaryKernels::log},
    {kSqrt, &UnaryKernels::sqrt},
    {kRsqrt, &UnaryKernels::rsqrt},
    {kSquare, &UnaryKernels::square},
    {kFloor, &UnaryKernels::floor},
    {kCeil, &UnaryKernels::ceil},
    {kRound, &UnaryKernels::round},
    {kErf, &UnaryKernels::erf},
    {kHardSigmoid, &UnaryKernels::hard_sigmoid},
    {kSoftplus, &UnaryKernels::softplus},
    {kSin, &UnaryKernels::sin},
    {kCos, &UnaryKernels::cos},
};

bool IsByte(const Encoding& encoding) {
  return encoding.element == ElementType::kInt8 ||
         encoding.element == ElementType::kUint8;
}

}  // namespace

std::array<uint8_t, ByteTable::kSize> AllBytes() {
  std::array<uint8_t, ByteTable::kSize> bytes;
  std::iota(bytes.begin(), bytes.end(), 0);
  return bytes;
}

UnaryMap::UnaryMap(const schema::UnaryT& attrs, const Encoding& input,
                   const Encoding& result, Isa isa)
    : kernels_(&ChooseRow(UnaryKernelTable(), isa)),
      attrs_(attrs),
      input_(input),
      result_(result) {
  if ((IsByte(input) && IsByte(result)) ||
      input.element == ElementType::kBool) {
    auto entries = AllBytes();
    RunReference({entries.data(), entries.data(), 1, ByteTable::kSize, 0});
    table_ = std::make_shared<ByteTable>(ByteTable::Of(entries));
  } else {
    ChooseMicrokernel();
  }
}

UnaryMap::UnaryMap(const std::array<uint8_t, ByteTable::kSize>& entries,
                   Isa isa)
    : kernels_(&ChooseRow(UnaryKernelTable(), isa)),
      table_(std::make_shared<ByteTable>(ByteTable::Of(entries))) {}

void UnaryMap::ChooseMicrokernel() {
  const bool from_float = input_.element == ElementType::kFloat32;
  const bool to_float = result_.element == ElementType::kFloat32;
  if (from_float && to_float) {
    for (const auto& row : kFloatMicrokernels) {
      if (row.function == attrs_.function)
        microkernel_ = kernels_->*row.microkernel;
    }
  }
  if (attrs_.function != kConvert) return;
  if (IsByte(input_) && to_float) {
    microkernel_ = input_.element == ElementType::kInt8
                       ? kernels_->dequantize_int8
                       : kernels_->dequantize_uint8;
    attrs_.alpha = input_.scale();
    attrs_.beta = input_.zero_point();
  } else if (from_float && result_.element == ElementType::kInt8) {
    const double inverse = reference::InverseScale(result_.scale());
    attrs_.alpha = static_cast<float>(inverse);
    attrs_.beta = result_.zero_point();
    if (attrs_.alpha == inverse) microkernel_ = kernels_->quantize;
  }
}

void UnaryMap::Append(const UnaryMap& next) {
  auto entries = AllBytes();
  for (uint8_t& entry : entries)
    entry = next.table_->entries[table_->entries[entry]];
  table_ = std::make_shared<ByteTable>(ByteTable::Of(entries));
}

void UnaryMap::Run(const UnaryRows& rows) const {
  const UnaryRows merged =
      rows.stride == rows.columns
          ? UnaryRows{rows.input, rows.output, 1, rows.rows * rows.columns, 0}
          : rows;
  if (microkernel_ != nullptr) {
    microkernel_(merged, attrs_.alpha, attrs_.beta);
  } else if (is_table()) {
    kernels_->look_up(merged, *table_);
  } else {
    RunReference(merged);
  }
}

void UnaryMap::RunReference(const UnaryRows& rows) const {
  const Extents shape(&rows.columns, 1);
  for (int64_t row = 0; row < rows.rows; ++row) {
    const int64_t first = row * rows.stride;
    reference::Unary(attrs_,
                     {ElementAt(rows.input, input_, first), shape, &input_},
                     {ElementAt(rows.output, result_, first), shape, &result_});
  }
}

}  // namespace weebill::ops
