#include "passes/transformer/strided_view.h"

#include <utility>

namespace weebill::passes {
namespace {

using graph::Dim;

StridedView::Axis EvenAxis(const Dim& extent, const Dim& stride) {
  if (extent == 1) return {};
  return {{extent, stride}};
}

Dim ExtentOfAxis(const StridedView::Axis& axis) {
  Dim extent = 1;
  for (const StridedView::Stretch& stretch : axis) extent *= stretch.extent;
  return extent;
}

Dim OuterStride(const StridedView::Axis& axis) {
  return axis.empty() ? 0 : axis[0].stride;
}

std::optional<Dim> ExactQuotient(const Dim& a, const Dim& b) {
  Dim quotient = FloorDiv(a, b);
  if (!quotient.valid() || quotient * b != a) return std::nullopt;
  return quotient;
}

}  // namespace

StridedView::StridedView(const graph::Shape& shape) {
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    axes_.push_back(EvenAxis(
        shape[axis], graph::ElementCount(std::span(shape).subspan(axis + 1))));
  }
}

StridedView::Axis StridedView::Flattened() const {
  Axis flat;
  for (const Axis& axis : axes_) {
    for (const Stretch& inner : axis) {
      if (!flat.empty() && flat.back().stride == inner.extent * inner.stride) {
        flat.back() = {flat.back().extent * inner.extent, inner.stride};
      } else {
        flat.push_back(inner);
      }
    }
  }
  return flat;
}

void StridedView::Transpose(std::span<const int32_t> permutation) {
  std::vector<Axis> moved;
  for (const int32_t axis : permutation) moved.push_back(axes_[axis]);
  axes_ = std::move(moved);
}

// The graph checks that the counts agree, so the last stretch that is left can
// be cut in any way.
bool StridedView::Reshape(const graph::Shape& shape) {
  Axis rest = Flattened();
  axes_.assign(shape.size(), {});
  for (size_t axis = shape.size(); axis-- > 0;) {
    Axis& made = axes_[axis];
    for (Dim wanted = shape[axis]; wanted != 1;) {
      if (rest.empty()) return false;
      Stretch& inner = rest.back();
      const std::optional<Dim> over = ExactQuotient(inner.extent, wanted);
      if (rest.size() == 1 || (over && *over != 1)) {
        made.insert(made.begin(), {wanted, inner.stride});
        inner = {over.value_or(0), inner.stride * wanted};
        break;
      }
      std::optional<Dim> more = ExactQuotient(wanted, inner.extent);
      if (!more) return false;
      made.insert(made.begin(), inner);
      rest.pop_back();
      wanted = *std::move(more);
    }
  }
  return true;
}

bool StridedView::Broadcast(const graph::Shape& shape) {
  if (shape.size() < axes_.size()) return false;
  axes_.insert(axes_.begin(), shape.size() - axes_.size(), {});
  for (size_t i = 0; i < shape.size(); ++i) {
    const Dim extent = ExtentOfAxis(axes_[i]);
    if (extent == shape[i]) continue;
    if (axes_[i].size() > 1) return false;
    // A dynamic extent repeats only if it turns out to be 1.
    axes_[i] = EvenAxis(shape[i], OuterStride(axes_[i]) * Min(extent - 1, 1));
  }
  return true;
}

bool StridedView::Slice(int axis, const Dim& start, const Dim& size,
                        int64_t step) {
  Axis& own = axes_[axis];
  if (start == 0 && step == 1 && size == ExtentOfAxis(own)) return true;
  if (own.size() > 1 || step < 0) return false;
  offset_ += start * OuterStride(own);
  own = EvenAxis(size, OuterStride(own) * step);
  return true;
}

std::optional<ops::HeadStrides> StridedView::AsHeads() const {
  const Axis& heads = axes_[1];
  const Axis& depth = axes_[3];
  const bool grouped = heads.size() == 2 && heads[1].stride == 0 &&
                       heads[1].extent.is_static() && heads[1].extent != 0;
  if (axes_[0].size() > 1 || (heads.size() > 1 && !grouped) ||
      axes_[2].size() > 1 || depth.size() > 1 ||
      (!depth.empty() && depth[0].stride != 1)) {
    return std::nullopt;
  }
  return ops::HeadStrides{offset_, OuterStride(axes_[0]), OuterStride(heads),
                          OuterStride(axes_[2]), grouped ? heads[1].extent : 1};
}

}  // namespace weebill::passes
