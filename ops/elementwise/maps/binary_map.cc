#include "ops/elementwise/maps/binary_map.h"

#include <algorithm>
#include <cstddef>
#include <cstring>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/reference/elementwise/binary.h"

namespace weebill::ops {
namespace {

using enum schema::BinaryFunction;

// A short row that all rows share is repeated up to this size.
constexpr int64_t kWidenedBytes = 2048;
// Fewer rows are not worth that.
constexpr int64_t kLeastRowsToWiden = 8;

constexpr struct {
  schema::BinaryFunction function;
  BinaryMicrokernel BinaryMicrokernels::* microkernel;
} kMicrokernels[] = {
    {kAdd, &BinaryMicrokernels::add},
    {kSubtract, &BinaryMicrokernels::subtract},
    {kMultiply, &BinaryMicrokernels::multiply},
    {kDivide, &BinaryMicrokernels::divide},
    {kMinimum, &BinaryMicrokernels::minimum},
    {kMaximum, &BinaryMicrokernels::maximum},
    {kPrelu, &BinaryMicrokernels::prelu},
    {kSquaredDifference, &BinaryMicrokernels::squared_difference},
};

BinaryMicrokernel Find(const BinaryMicrokernels& all,
                       schema::BinaryFunction function) {
  for (const auto& row : kMicrokernels) {
    if (row.function == function) return all.*row.microkernel;
  }
  return nullptr;
}

// Whether the operand's rows can be taken as one long row.
bool IsSeamless(const BinaryOperand& operand, int64_t columns) {
  return operand.stride == (operand.repeats ? 0 : columns);
}

bool IsSharedRow(const BinaryOperand& operand) {
  return operand.stride == 0 && !operand.repeats;
}

using FourFloats [[gnu::vector_size(16)]] = float;
constexpr int64_t kMostSpreadColumns = 4;

// Writes each value `copies` times, and up to two floats past the end.
void Spread(const float* values, int64_t count, int64_t copies, float* out) {
  int64_t i = 0;
  for (; copies == 2 && i + 4 <= count; i += 4) {
    FourFloats four;
    std::memcpy(&four, values + i, sizeof(four));
    const FourFloats pairs[] = {
        __builtin_shufflevector(four, four, 0, 0, 1, 1),
        __builtin_shufflevector(four, four, 2, 2, 3, 3)};
    std::memcpy(out + 2 * i, pairs, sizeof(pairs));
  }
  for (; i < count; ++i) {
    const FourFloats same = {values[i], values[i], values[i], values[i]};
    std::memcpy(out + copies * i, &same, sizeof(same));
  }
}

}  // namespace

BinaryMap::BinaryMap(schema::BinaryFunction function, const Encoding& a,
                     const Encoding& b, const Encoding& result, Isa isa)
    : kernels_(&ChooseRow(BinaryKernelTable(), isa)),
      function_(function),
      a_(a),
      b_(b),
      result_(result),
      element_size_(ElementSize(result.element)) {
  constexpr ElementType kFloat32 = ElementType::kFloat32;
  if (a.element == kFloat32 && b.element == kFloat32 &&
      result.element == kFloat32) {
    microkernel_ = Find(kernels_->float32, function);
  } else if (const auto scales =
                 reference::FoldScales(function, a, b, result)) {
    microkernel_ = Find(kernels_->int8, function);
    parameters_ = {static_cast<float>(a.zero_point()),
                   scales->a,
                   static_cast<float>(b.zero_point()),
                   scales->b,
                   {-128, 127, result.zero_point()}};
  }
}

void BinaryMap::SetClamp(float min, float max) {
  parameters_.range.min = min;
  parameters_.range.max = max;
}

UnaryMap BinaryMap::TableFor(const void* scalar, bool scalar_first) const {
  auto entries = AllBytes();
  const BinaryOperand fixed = {scalar, 0, true};
  const BinaryOperand all = {entries.data(), 0, false};
  Run({scalar_first ? fixed : all, scalar_first ? all : fixed, entries.data(),
       1, ByteTable::kSize, 0});
  return {entries, kernels_->isa};
}

void BinaryMap::Run(BinaryRows rows) const {
  if (!tuned()) return RunReference(rows);
  if (rows.stride == rows.columns) {
    const bool a_seamless = IsSeamless(rows.a, rows.columns);
    const bool b_seamless = IsSeamless(rows.b, rows.columns);
    if (a_seamless && b_seamless) {
      rows.columns *= rows.rows;
      rows.rows = 1;
    } else if (rows.rows >= kLeastRowsToWiden &&
               4 * rows.columns * element_size_ <= kWidenedBytes) {
      if (a_seamless && IsSharedRow(rows.b))
        return RunOnWidenedRows(rows, &BinaryRows::b);
      if (b_seamless && IsSharedRow(rows.a))
        return RunOnWidenedRows(rows, &BinaryRows::a);
      if (rows.columns <= kMostSpreadColumns &&
          element_size_ == sizeof(float)) {
        if (rows.a.repeats && rows.a.stride == 1)
          return RunOnSpreadColumn(rows, &BinaryRows::a);
        if (rows.b.repeats && rows.b.stride == 1)
          return RunOnSpreadColumn(rows, &BinaryRows::b);
      }
    }
  }
  microkernel_(rows, parameters_);
}

// With few channels, a row is too short for the microkernel's main loop. So the
// shared row is doubled until it is long, and rows are taken several at a time.
void BinaryMap::RunOnWidenedRows(const BinaryRows& rows,
                                 BinaryOperand BinaryRows::* narrow) const {
  alignas(kScratchAlignment) std::byte widened[kWidenedBytes];
  int64_t bytes = rows.columns * element_size_;
  std::memcpy(widened, (rows.*narrow).data, bytes);
  int64_t copies = 1;
  for (; 2 * bytes <= kWidenedBytes && 4 * copies <= rows.rows;
       bytes *= 2, copies *= 2) {
    std::memcpy(widened + bytes, widened, bytes);
  }

  BinaryRows wide = rows;
  (wide.*narrow).data = widened;
  wide.rows = rows.rows / copies;
  wide.stride = wide.columns = rows.columns * copies;
  wide.a.stride *= copies;
  wide.b.stride *= copies;
  microkernel_(wide, parameters_);

  BinaryRows rest = wide;
  rest.rows = 1;
  rest.columns = rows.rows % copies * rows.columns;
  if (rest.columns == 0) return;
  rest.a.data = ElementAt(wide.a.data, a_, wide.rows * wide.a.stride);
  rest.b.data = ElementAt(wide.b.data, b_, wide.rows * wide.b.stride);
  rest.output = ElementAt(wide.output, result_, wide.rows * wide.stride);
  microkernel_(rest, parameters_);
}

// Likewise for an operand with one element for each short row, as when points
// are scaled: its elements are written out, some rows at a time.
void BinaryMap::RunOnSpreadColumn(const BinaryRows& rows,
                                  BinaryOperand BinaryRows::* column) const {
  constexpr int64_t kRows = 1024;
  alignas(kScratchAlignment) float spread[(kRows + 1) * kMostSpreadColumns];
  for (int64_t first = 0; first < rows.rows; first += kRows) {
    BinaryRows part = rows;
    part.rows = std::min(rows.rows - first, kRows);
    part.a.data = ElementAt(rows.a.data, a_, first * rows.a.stride);
    part.b.data = ElementAt(rows.b.data, b_, first * rows.b.stride);
    part.output = ElementAt(rows.output, result_, first * rows.stride);
    Spread(static_cast<const float*>((part.*column).data), part.rows,
           rows.columns, spread);
    part.*column = {spread, rows.columns, false};
    Run(part);
  }
}

void BinaryMap::RunReference(const BinaryRows& rows) const {
  const Extents shape(&rows.columns, 1);
  for (int64_t row = 0; row < rows.rows; ++row) {
    const auto row_of = [&](const BinaryOperand& operand,
                            const Encoding& encoding) {
      return Tensor{ElementAt(operand.data, encoding, row * operand.stride),
                    operand.repeats ? Extents() : shape, &encoding};
    };
    // Functions of real numbers never fail.
    reference::Binary(function_, row_of(rows.a, a_), row_of(rows.b, b_),
                      row_of({rows.output, rows.stride, false}, result_))
        .IgnoreError();
  }
}

}  // namespace weebill::ops
