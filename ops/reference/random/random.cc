#include "ops/reference/random/random.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>

#include "ops/reference/elementwise/elements.h"

namespace weebill::ops::reference {
namespace {

constexpr int kPhiloxRounds = 10;
constexpr uint64_t kPhiloxMultipliers[] = {0xD2511F53, 0xCD9E8D57};
constexpr uint32_t kPhiloxKeySteps[] = {0x9E3779B9, 0xBB67AE85};
constexpr int kPhiloxWords = std::tuple_size_v<Philox::Block>;

// TensorFlow sets aside this many blocks for each class that it draws.
constexpr uint64_t kBlocksPerClassDrawn = 512;

uint32_t LowWord(uint64_t bits) { return static_cast<uint32_t>(bits); }
uint32_t HighWord(uint64_t bits) { return static_cast<uint32_t>(bits >> 32); }

// These take the low bits, as many as a mantissa has, as a fraction.
float UnitFloat(uint32_t bits) {
  return static_cast<float>(bits & 0x7FFFFF) * 0x1p-23F;
}
double UnitDouble(uint32_t high, uint32_t low) {
  return static_cast<double>(uint64_t{high & 0xFFFFF} << 32 | low) * 0x1p-52;
}

// The Box-Muller transform.
std::array<float, 2> NormalPair(uint32_t first, uint32_t second) {
  constexpr float kLeastFraction = 1e-7F;  // Keeps the logarithm finite.
  const float radius =
      std::sqrt(-2 * std::log(std::max(UnitFloat(first), kLeastFraction)));
  const auto angle =
      static_cast<float>(2 * std::numbers::pi * UnitFloat(second));
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

// Each pair of words gives two numbers. The rest of the last block is dropped.
uint64_t DrawPairs(Philox generator, const Tensor& output,
                   std::array<float, 2> (*convert)(uint32_t, uint32_t)) {
  const int64_t size = output.size();
  Philox::Block block = {};
  for (int64_t i = 0; i < size; i += 2) {
    const int64_t word = i % kPhiloxWords;
    if (word == 0) block = generator.Next();
    const std::array<float, 2> pair = convert(block[word], block[word + 1]);
    output.as<float>()[i] = pair[0];
    if (i + 1 < size) output.as<float>()[i + 1] = pair[1];
  }
  return generator.position;
}

// Running sums of the classes' weights. A logit that is not finite has none.
void SumClassWeights(std::span<const float> logits, double* sums) {
  double largest = std::numeric_limits<double>::lowest();
  for (const double logit : logits) {
    if (std::isfinite(logit)) largest = std::max(largest, logit);
  }
  double sum = 0;
  for (const double logit : logits) {
    if (std::isfinite(logit)) sum += std::exp(logit - largest);
    *sums++ = sum;
  }
}

}  // namespace

Philox::Block Philox::Next() {
  Block block = {LowWord(position), HighWord(position), LowWord(stream),
                 HighWord(stream)};
  ++position;
  uint32_t low_key = LowWord(key);
  uint32_t high_key = HighWord(key);
  for (int round = 0; round < kPhiloxRounds; ++round) {
    const uint64_t first = kPhiloxMultipliers[0] * block[0];
    const uint64_t second = kPhiloxMultipliers[1] * block[2];
    block = {HighWord(second) ^ block[1] ^ low_key, LowWord(second),
             HighWord(first) ^ block[3] ^ high_key, LowWord(first)};
    low_key += kPhiloxKeySteps[0];
    high_key += kPhiloxKeySteps[1];
  }
  return block;
}

uint64_t DrawUniform(Philox generator, const Tensor& output) {
  return DrawPairs(generator, output, [](uint32_t first, uint32_t second) {
    return std::array{UnitFloat(first), UnitFloat(second)};
  });
}

uint64_t DrawNormal(Philox generator, const Tensor& output) {
  return DrawPairs(generator, output, NormalPair);
}

uint64_t DrawClasses(Philox generator, const Tensor& logits, double* sums,
                     const Tensor& output) {
  const int64_t rows = logits.shape[0];
  const int64_t classes = logits.shape[1];
  const int64_t samples = output.shape[1];
  const uint64_t padded_samples =
      (static_cast<uint64_t>(samples) + kPhiloxWords - 1) / kPhiloxWords *
      kPhiloxWords;
  const uint64_t end =
      generator.position + padded_samples * rows * kBlocksPerClassDrawn;
  Philox::Block block = {};
  for (int64_t row = 0; row < rows; ++row) {
    SumClassWeights(std::span(logits.as<float>() + row * classes, classes),
                    sums);
    for (int64_t i = row * samples; i < (row + 1) * samples; ++i) {
      const int64_t word = i % 2 * 2;
      if (word == 0) block = generator.Next();
      const double drawn =
          UnitDouble(block[word], block[word + 1]) * sums[classes - 1];
      StoreInteger(std::upper_bound(sums, sums + classes, drawn) - sums,
                   output.data, output.element(), i);
    }
  }
  return end;
}

}  // namespace weebill::ops::reference
