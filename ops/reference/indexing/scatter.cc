// Loops that write by index.

#include <algorithm>
#include <type_traits>

#include "ops/reference/indexing/indexing.h"
#include "ops/reference/movement/movement.h"

namespace weebill::ops::reference {
namespace {

using schema::ScatterReduction;

// Integers wrap around.
template <typename T>
T Combine(ScatterReduction reduction, T a, T b, int32_t zero_point) {
  using Wide = std::conditional_t<std::is_integral_v<T>, uint64_t, T>;
  switch (reduction) {
    case ScatterReduction::kAdd:
      return static_cast<T>(static_cast<Wide>(a) + static_cast<Wide>(b) -
                            static_cast<Wide>(zero_point));
    case ScatterReduction::kMultiply:
      return static_cast<T>(static_cast<Wide>(a) * static_cast<Wide>(b));
    case ScatterReduction::kMinimum:
      return std::min(a, b);
    default:
      return std::max(a, b);
  }
}

template <typename T>
void CombineRun(ScatterReduction reduction, const Tensor& updates, int64_t from,
                const Tensor& target, int64_t to, int64_t count) {
  const int32_t zero_point = target.encoding->zero_point();
  for (int64_t i = 0; i < count; ++i) {
    T& value = target.as<T>()[to + i];
    value = Combine(reduction, value, updates.as<T>()[from + i], zero_point);
  }
}

auto RunCombinerFor(ElementType element) {
  switch (element) {
    case ElementType::kFloat32:
      return CombineRun<float>;
    case ElementType::kInt64:
      return CombineRun<int64_t>;
    case ElementType::kInt32:
      return CombineRun<int32_t>;
    case ElementType::kInt8:
      return CombineRun<int8_t>;
    default:
      return CombineRun<uint8_t>;
  }
}

}  // namespace

absl::Status Scatter(const schema::ScatterT& attrs, const Tensor& indices,
                     const Tensor& updates, const Tensor& target) {
  const int64_t outer = ElementCount(target.shape.first(attrs.axis));
  const int64_t extent = target.shape[attrs.axis];
  const int64_t inner = ElementCount(target.shape.subspan(attrs.axis + 1));
  const int64_t count = indices.size();
  const auto combine = RunCombinerFor(target.element());
  for (int64_t row = 0; row < outer; ++row) {
    for (int64_t i = 0; i < count; ++i) {
      const int64_t index = Indices(indices)[i];
      if (index < 0 && attrs.skip_negative) continue;
      if (index < 0 || index >= extent) return IndexOutside(index, extent);
      const int64_t from = (row * count + i) * inner;
      const int64_t to = (row * extent + index) * inner;
      if (attrs.reduction == ScatterReduction::kReplace) {
        CopyElements(updates, from, target, to, inner);
      } else {
        combine(attrs.reduction, updates, from, target, to, inner);
      }
    }
  }
  return absl::OkStatus();
}

void UpdateSlice(const Tensor& update, const Tensor& starts,
                 const Tensor& target) {
  const PerAxis strides = RowMajorStrides(target.shape);
  int64_t first = 0;
  int run_axis = 0;  // After it the update is as wide as the target.
  for (int axis = 0; axis < target.rank(); ++axis) {
    const int64_t room = target.shape[axis] - update.shape[axis];
    first +=
        std::clamp<int64_t>(Indices(starts)[axis], 0, room) * strides[axis];
    if (room > 0) run_axis = axis;
  }
  const int64_t run = ElementCount(update.shape.subspan(run_axis));
  const int64_t count = update.size();
  PerAxis position = {};
  for (int64_t from = 0; from < count; from += run) {
    int64_t to = first;
    for (int axis = 0; axis < run_axis; ++axis) {
      to += position[axis] * strides[axis];
    }
    CopyElements(update, from, target, to, run);
    Advance(update.shape.first(run_axis), position);
  }
}

void OneHot(const Tensor& indices, int axis, const Tensor& on,
            const Tensor& off, const Tensor& output) {
  Fill(off, output);
  const int64_t depth = output.shape[axis];
  const int64_t inner = ElementCount(indices.shape.subspan(axis));
  const int64_t count = indices.size();
  for (int64_t i = 0; i < count; ++i) {
    const int64_t index = Indices(indices)[i];
    if (index < 0 || index >= depth) continue;
    CopyElements(on, 0, output,
                 (i / inner * depth + index) * inner + i % inner);
  }
}

}  // namespace weebill::ops::reference
