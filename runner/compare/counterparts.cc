#include "runner/compare/counterparts.h"

#include <algorithm>
#include <array>

#include "runner/names.h"

namespace weebill::runner {
namespace {

using Permutation = std::array<int, 4>;

constexpr Permutation kToNchw = {0, 3, 1, 2};
constexpr Permutation kToNhwc = {0, 2, 3, 1};

std::vector<int64_t> Permuted(const std::vector<int64_t>& extents,
                              const Permutation& order) {
  return {extents[order[0]], extents[order[1]], extents[order[2]],
          extents[order[3]]};
}

bool SizesAgree(const std::vector<int64_t>& a, const std::vector<int64_t>& b) {
  return std::ranges::equal(a, b, [](int64_t x, int64_t y) {
    return x == y || x == kDynamic || y == kDynamic;
  });
}

// How one tensor's numbers become another's.
struct Arrangement {
  std::vector<int64_t> extents;
  const Permutation* order = nullptr;  // Null keeps their order.
};

// Not every format records a layout, so the sizes decide where they can.
std::optional<Arrangement> ArrangementFor(const TensorInfo& from,
                                          const TensorInfo& to) {
  std::vector<int64_t> have = SizesOf(from);
  std::vector<int64_t> want = SizesOf(to);
  std::vector<Arrangement> choices = {{have}};
  for (const ImageLayout layout : {ImageLayout::kNchw, ImageLayout::kNhwc}) {
    if (have.size() != 4) break;
    const Permutation& order = layout == ImageLayout::kNchw ? kToNchw : kToNhwc;
    const bool is_stated = to.layout == layout && from.layout != layout;
    choices.insert(is_stated ? choices.begin() : choices.end(),
                   {Permuted(have, order), &order});
  }
  for (const Arrangement& choice : choices) {
    if (SizesAgree(choice.extents, want)) return choice;
  }
  // They may differ in axes of one element.
  Arrangement reshaped = {want};
  std::erase(have, 1);
  std::erase(want, 1);
  if (have == want && Shape(want).valid()) return reshaped;
  return std::nullopt;
}

Array Transposed(const Array& array, const Permutation& order) {
  const std::vector<int64_t>& from = array.extents();
  Array result(array.type(), Permuted(from, order));
  if (result.size() == 0) return result;
  const std::vector<int64_t> strides = Permuted(
      {from[1] * from[2] * from[3], from[2] * from[3], from[3], 1}, order);
  const size_t size = ElementSize(array.type());
  for (size_t i = 0; i * size < result.bytes().size(); ++i) {
    size_t source = 0;
    size_t rest = i;
    for (int axis = 3; axis >= 0; --axis) {
      source += rest % result.extents()[axis] * strides[axis];
      rest /= result.extents()[axis];
    }
    std::copy_n(&array.bytes()[source * size], size, &result.bytes()[i * size]);
  }
  return result;
}

}  // namespace

std::vector<std::optional<size_t>> Counterparts(
    const std::vector<TensorInfo>& a, const std::vector<TensorInfo>& b) {
  std::vector<std::optional<size_t>> pairs(a.size());
  std::vector<bool> taken(b.size());
  const auto pair_up = [&](size_t i, std::optional<size_t> k) {
    if (pairs[i] || !k || taken[*k] || !ArrangementFor(a[i], b[*k])) return;
    pairs[i] = k;
    taken[*k] = true;
  };
  for (size_t i = 0; i < a.size(); ++i) {
    pair_up(i, FindTensor(b, a[i].name));
    pair_up(i, FindTensor(b, a[i].tensor_name));
  }
  for (size_t i = 0; i < a.size(); ++i) {
    for (size_t k = 0; k < b.size(); ++k) pair_up(i, k);
  }
  return pairs;
}

std::optional<Shape> CounterpartShape(const TensorInfo& from,
                                      const TensorInfo& to) {
  const std::optional<Arrangement> arrangement = ArrangementFor(from, to);
  if (!arrangement) return std::nullopt;
  return Shape(arrangement->extents);
}

std::optional<Array> Rearranged(const Array& array, const TensorInfo& from,
                                const TensorInfo& to) {
  const std::optional<Arrangement> arrangement =
      ArrangementFor(WithSizes(from, array.extents()), to);
  constexpr ElementType kComplex = ElementType::kComplex64;
  if (!arrangement || (from.type == kComplex) != (to.type == kComplex)) {
    return std::nullopt;
  }
  const Array real = RealValues(array, from);
  if (arrangement->order != nullptr)
    return Transposed(real, *arrangement->order);
  return Array(TensorView(real.type(), arrangement->extents,
                          real.bytes().data(), real.bytes().size()));
}

}  // namespace weebill::runner
