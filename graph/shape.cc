#include "graph/shape.h"

#include <algorithm>

namespace weebill::graph {

Dim ElementCount(std::span<const Dim> shape) {
  // Apart, because each product with a symbol builds an expression.
  int64_t numbers = 1;
  Dim symbols = 1;
  for (const Dim& dim : shape) {
    if (int64_t product = 0;
        dim.is_static() &&
        !__builtin_mul_overflow(numbers, dim.value(), &product)) {
      numbers = product;
    } else {
      symbols *= dim;
    }
  }
  return symbols * numbers;
}

bool WithinLimits(Extents shape) {
  int64_t count = 1;
  for (const int64_t extent : shape) {
    if (extent < 0 ||
        __builtin_mul_overflow(count, std::max<int64_t>(extent, 1), &count)) {
      return false;
    }
  }
  return count <= kMaxElements;
}

bool IsStatic(std::span<const Dim> dims) {
  return std::all_of(dims.begin(), dims.end(),
                     [](const Dim& dim) { return dim.is_static(); });
}

std::optional<std::vector<int64_t>> StaticValues(std::span<const Dim> dims) {
  if (!IsStatic(dims)) return std::nullopt;
  std::vector<int64_t> values;
  values.reserve(dims.size());
  for (const Dim& dim : dims) values.push_back(dim.value());
  return values;
}

Dims ToDims(Extents values) { return {values.begin(), values.end()}; }

std::string ToString(std::span<const Dim> shape) {
  std::string text = "[";
  for (const Dim& dim : shape) {
    if (text.size() > 1) text += ", ";
    text += dim.ToString();
  }
  return text + "]";
}

std::string ToString(Extents shape) { return ToString(ToDims(shape)); }

}  // namespace weebill::graph
