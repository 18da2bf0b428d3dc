#include "graph/infer_context.h"

#include <algorithm>
#include <string>

#include "graph/check.h"

namespace weebill::graph {
namespace {

template <typename T>
Dims Widen(const Constant& constant, int64_t count) {
  const std::span<const T> elements = constant.as<T>().first(count);
  return {elements.begin(), elements.end()};
}

Dims ReadBools(const Constant& constant, int64_t count) {
  Dims elements = Widen<uint8_t>(constant, count);
  for (Dim& element : elements) element = element.value() != 0 ? 1 : 0;
  return elements;
}

}  // namespace

std::optional<Dims> KnownElements(const Value& value) {
  if (value.symbolic) return value.symbolic;
  if (!value.constant || value.type.quantized()) return std::nullopt;
  const int64_t count = ElementCount(value.type.shape).value();
  if (count > kMaxSymbolicElements) return std::nullopt;
  switch (value.type.element) {
    case ElementType::kBool:
      return ReadBools(*value.constant, count);
    case ElementType::kInt8:
      return Widen<int8_t>(*value.constant, count);
    case ElementType::kUint8:
      return Widen<uint8_t>(*value.constant, count);
    case ElementType::kInt16:
      return Widen<int16_t>(*value.constant, count);
    case ElementType::kUint16:
      return Widen<uint16_t>(*value.constant, count);
    case ElementType::kInt32:
      return Widen<int32_t>(*value.constant, count);
    case ElementType::kUint32:
      return Widen<uint32_t>(*value.constant, count);
    case ElementType::kInt64:
      return Widen<int64_t>(*value.constant, count);
    default:
      return std::nullopt;
  }
}

absl::Status InferContext::ExpectInputs(int required, int optional) const {
  if (input_count() - optional > required) {
    return Invalid("there are ", input_count(), " inputs, but at most ",
                   required + optional, " are accepted");
  }
  for (int i = 0; i < required; ++i) {
    if (!has_input(i)) return Invalid("input ", i, " is missing");
  }
  return absl::OkStatus();
}

absl::Status InferContext::ExpectDims(int count) const {
  if (dims().size() == count) return absl::OkStatus();
  return Invalid("there are ", dims().size(), " sizes or bounds, but ", count,
                 " are needed");
}

absl::Status InferContext::ExpectRank(int i, int min_rank, int max_rank) const {
  if (rank(i) >= min_rank && rank(i) <= max_rank) return absl::OkStatus();
  return Invalid("input ", i, " ('", input(i).name, "') is ", ToString(type(i)),
                 ", but must have rank ", min_rank,
                 min_rank == max_rank ? "" : absl::StrCat(" to ", max_rank));
}

absl::Status InferContext::ExpectElement(
    int i, std::initializer_list<ElementType> accepted) const {
  if (std::count(accepted.begin(), accepted.end(), type(i).element) > 0) {
    return absl::OkStatus();
  }
  std::string names;
  for (const ElementType element : accepted) {
    absl::StrAppend(&names, names.empty() ? "" : ", ", ElementName(element));
  }
  return Unsupported("input ", i, " ('", input(i).name, "') is ",
                     ElementName(type(i).element), "; accepted: ", names);
}

absl::StatusOr<Dim> InferContext::RequireEqual(const Dim& a, const Dim& b,
                                               std::string_view what) {
  if (a == b && a.valid()) return a;
  WEEBILL_RETURN_IF_ERROR(
      Require({Check::Kind::kEqual, a, b, std::string(what)}, Describe(node()),
              checks_));
  if (a.is_static()) return a;
  return b.is_static() || (b.AsSymbol() && !a.AsSymbol()) ? b : a;
}

absl::Status InferContext::RequireAtLeast(const Dim& a, const Dim& b,
                                          std::string_view what) {
  if (a.is_static() && b.is_static() && a.value() >= b.value()) {
    return absl::OkStatus();
  }
  return Require({Check::Kind::kAtLeast, a, b, std::string(what)},
                 Describe(node()), checks_);
}

absl::StatusOr<Shape> InferContext::Broadcast(const Shape& a, const Shape& b) {
  if (a == b) return a;
  Shape result(std::max(a.size(), b.size()));
  for (size_t back = 1; back <= result.size(); ++back) {
    const Dim x = back <= a.size() ? a[a.size() - back] : 1;
    const Dim y = back <= b.size() ? b[b.size() - back] : 1;
    const size_t axis = result.size() - back;
    result[axis] = graph::Broadcast(x, y);
    if (x == 1 || y == 1 || x == y) continue;
    WEEBILL_RETURN_IF_ERROR(
        Require({Check::Kind::kBroadcastable, x, y,
                 absl::StrCat("between ", ToString(a), " and ", ToString(b),
                              ", the first's extent on axis ", axis)},
                Describe(node()), checks_));
  }
  return result;
}

absl::StatusOr<int> ResolveAxis(int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    return Invalid("the axis is ", axis, ", but the rank is ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

}  // namespace weebill::graph
