#include "ops/movement/long_extents.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ops/control/dim_values.h"
#include "ops/movement/checks.h"
#include "ops/movement/reshape.h"

namespace weebill::ops {
namespace {

// One operator may repeat an expression a dozen times, which must still fit.
constexpr size_t kMostExtentCharacters = 160;
// High enough for the slices with which converted loops write their results.
constexpr size_t kMostCountCharacters = 2000;

bool IsLongerThan(const Dim& dim, size_t characters) {
  return !dim.valid() ||
         (!dim.is_static() && dim.ToString().size() > characters);
}

// The places of the expressions that are longer than `characters`.
std::vector<int> LongEntries(const Dims& dims, size_t characters) {
  std::vector<int> entries;
  for (int i = 0; i < dims.size(); ++i) {
    if (!dims[i].AsSymbol() && IsLongerThan(dims[i], characters))
      entries.push_back(i);
  }
  return entries;
}

// What the memory plan assumes for an extent.
int64_t TypicalExtentOf(const graph::Module& module, const Dim& extent) {
  constexpr int64_t kFallback = 16;
  constexpr size_t kMostSymbols = 4096;  // Keeps the load linear.
  if (module.symbols.size() > kMostSymbols) return kFallback;
  std::vector<int64_t> typical(module.symbols.size());
  std::ranges::transform(module.symbols, typical.begin(),
                         &graph::SymbolInfo::typical);
  const int64_t value = extent.Evaluate(typical).value_or(0);
  return value > 0 && value <= INT32_MAX ? value : kFallback;
}

}  // namespace

absl::Status NameExtents(GraphBuilder& builder, std::span<const int> axes,
                         Shape& shape, bool may_be_negative) {
  if (axes.empty()) return absl::OkStatus();
  Dims extents;
  for (const int axis : axes) extents.push_back(shape[axis]);
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId values,
      builder.AddDims(ElementType::kInt64, {std::ssize(extents)}, extents));
  graph::Node read = MakeNode(MakeOp(ReadDims{may_be_negative}), {values});
  ModuleBuilder& module = builder.module();
  for (const int axis : axes) {
    shape[axis] = module.NewSymbol(
        "extent", TypicalExtentOf(module.module(), shape[axis]),
        may_be_negative);
    read.binds.push_back(*shape[axis].AsSymbol());
  }
  return builder.AddNode(std::move(read)).status();
}

absl::Status ShortenShape(GraphBuilder& builder, Shape& shape,
                          bool may_be_negative) {
  // The element count multiplies out every sum.
  const bool count_is_long =
      IsLongerThan(ElementCount(shape), kMostCountCharacters);
  return NameExtents(
      builder, LongEntries(shape, count_is_long ? 0 : kMostExtentCharacters),
      shape, may_be_negative);
}

absl::StatusOr<ValueId> AddShortExtents(GraphBuilder& builder, ValueId value) {
  TensorType type = builder.type(value);
  if (std::optional<Dims> elements = builder.graph().values[value].symbolic) {
    const std::vector<int> entries =
        LongEntries(*elements, kMostExtentCharacters);
    if (entries.empty()) return value;
    WEEBILL_RETURN_IF_ERROR(
        NameExtents(builder, entries, *elements, /*may_be_negative=*/true));
    return builder.AddDims(type.element, type.shape, *std::move(elements));
  }
  if (HasManyScales(type)) return value;
  WEEBILL_RETURN_IF_ERROR(ShortenShape(builder, type.shape));
  return AddReshape(builder, value, std::move(type.shape));
}

}  // namespace weebill::ops
