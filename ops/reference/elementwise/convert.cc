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

// `HalfToFloat` for eight numbers, in vectors that every architecture has.
void WidenEight(const uint16_t* halves, float* floats) {
  using Halves [[gnu::vector_size(16)]] = uint16_t;
  using Words [[gnu::vector_size(16)]] = int32_t;
  using Floats [[gnu::vector_size(16)]] = float;
  Halves eight;
  std::memcpy(&eight, halves, sizeof eight);
  // Each number goes to the upper half of a word.
  for (const Halves four :
       {__builtin_shufflevector(Halves{}, eight, 0, 8, 1, 9, 2, 10, 3, 11),
        __builtin_shufflevector(Halves{}, eight, 4, 12, 5, 13, 6, 14, 7, 15)}) {
    const auto word = reinterpret_cast<Words>(four);
    const Words shifted = (word & INT32_MAX) >> 3;
    constexpr int32_t kRebias = (127 - 15) << 23;
    const Words normal = shifted + kRebias + ((shifted >= 31 << 23) & kRebias);
    const auto tiny = reinterpret_cast<Words>(
        __builtin_convertvector(shifted, Floats) * 0x1p-37F);
    const Words bits = (shifted < 1 << 23 ? tiny : normal) | (word & INT32_MIN);
    std::memcpy(floats, &bits, sizeof bits);
    floats += 4;
  }
}

// Weights take this way at load, so it has a loop of its own.
bool WidenHalves(const Tensor& input, const Tensor& output) {
  if (input.element() != ElementType::kFloat16 ||
      output.element() != ElementType::kFloat32) {
    return false;
  }
  const uint16_t* halves = input.as<uint16_t>();
  float* floats = output.as<float>();
  const int64_t size = input.size();
  int64_t i = 0;
  for (; i + 8 <= size; i += 8) WidenEight(halves + i, floats + i);
  std::transform(halves + i, halves + size, floats + i, HalfToFloat);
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
