#include "ops/reference/elementwise/convert.h"

#include <algorithm>
#include <cstring>
#include <numeric>

#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {
namespace {

// Which scale and zero point each element has.
struct Pairs {
  explicit Pairs(const Tensor& tensor) : run(tensor.size()) {
    const graph::Quantization* quantization =
        tensor.encoding->quantization.get();
    if (quantization == nullptr || quantization->per_tensor()) return;
    count = std::ssize(quantization->scales);
    run = quantization->block_size != 0
              ? quantization->block_size
              : ElementCount(tensor.shape.subspan(quantization->axis + 1));
  }
  int64_t Of(int64_t index) const { return index / run % count; }

  int64_t run;  // Neighbours that share a pair.
  int64_t count = 1;
};

// Weights take this way at load, so it has a loop of its own.
bool WidenHalves(const Tensor& input, const Tensor& output) {
  if (input.element() != ElementType::kFloat16 ||
      output.element() != ElementType::kFloat32) {
    return false;
  }
  const uint16_t* halves = input.as<uint16_t>();
  std::transform(halves, halves + input.size(), output.as<float>(),
                 HalfToFloat);
  return true;
}

}  // namespace

void Convert(const Tensor& input, const Tensor& output) {
  const int64_t size = input.size();
  if (size == 0 || WidenHalves(input, output)) return;
  if (SameEncoding(*input.encoding, *output.encoding))
    return Cast(input, output);
  const Pairs input_pairs(input);
  const Pairs output_pairs(output);
  const int64_t run = std::gcd(input_pairs.run, output_pairs.run);
  const bool to_float = output.element() == ElementType::kFloat32;
  for (int64_t start = 0; start < size; start += run) {
    const Reals from(input.data, *input.encoding, input_pairs.Of(start));
    const Reals to(output.data, *output.encoding, output_pairs.Of(start));
    for (int64_t i = start; i < start + run; ++i) {
      if (to_float) {
        output.as<float>()[i] = static_cast<float>(from[i]);
      } else {
        to.Set(i, from[i]);
      }
    }
  }
}

void Cast(const Tensor& input, const Tensor& output) {
  const ElementType from = input.element();
  const ElementType to = output.element();
  const int64_t size = input.size();
  if (size == 0 || WidenHalves(input, output)) return;
  if (from == to) {
    std::memmove(output.data, input.data, input.bytes());
  } else if (IsPlainInteger({from}) && IsPlainInteger({to})) {
    for (int64_t i = 0; i < size; ++i) {
      StoreInteger(LoadInteger(input.data, from, i), output.data, to, i);
    }
  } else {
    for (int64_t i = 0; i < size; ++i) {
      StoreNumber(LoadNumber(input.data, from, i), output.data, to, i);
    }
  }
}

}  // namespace weebill::ops::reference
