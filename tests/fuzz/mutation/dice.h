#ifndef WEEBILL_TESTS_FUZZ_MUTATION_DICE_H_
#define WEEBILL_TESTS_FUZZ_MUTATION_DICE_H_

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>

namespace weebill::fuzz {

// Seeded choices, which favour the numbers that find faults.
class Dice {
 public:
  explicit Dice(uint64_t seed) : state_(seed) {}

  size_t Below(size_t bound) { return bound == 0 ? 0 : Next() % bound; }
  bool OneIn(size_t count) { return Below(count) == 0; }

  template <typename T>
  T Of(std::initializer_list<T> choices) {
    return choices.begin()[Below(choices.size())];
  }
  template <typename Range>
  auto& Among(Range& range) {
    return range[Below(std::size(range))];
  }

  // At or beside a limit of an integer of so many bytes, or a power of two.
  int64_t ExtremeInteger(int width) {
    const int bits = 8 * width;
    const size_t shift = OneIn(2) ? Below(bits) : bits - 1 - Below(2);
    const uint64_t power = uint64_t{1} << (width == 8 && OneIn(4) ? 31 : shift);
    return static_cast<int64_t>((OneIn(4) ? -power : power) - Below(2));
  }

  float ExtremeFloat() {
    using Limits = std::numeric_limits<float>;
    const float magnitude =
        Of({0.0f, Limits::denorm_min(), Limits::min(), 1e-20f, 1e-9f, 1e-4f,
            0.5f, 1.0f, 2.0f, 300.0f, 7e4f, 0x1p31f, 0x1p63f, 1e30f,
            Limits::max(), Limits::infinity(), Limits::quiet_NaN()});
    return OneIn(4) ? -magnitude : magnitude;
  }

 private:
  // SplitMix64, which costs nothing to seed.
  uint64_t Next() {
    uint64_t bits = state_ += 0x9e3779b97f4a7c15;
    bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
    bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
    return bits ^ (bits >> 31);
  }

  uint64_t state_;
};

}  // namespace weebill::fuzz

#endif  // WEEBILL_TESTS_FUZZ_MUTATION_DICE_H_
