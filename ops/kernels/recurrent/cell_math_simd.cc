#include "ops/kernels/elementwise/vector_math.h"
#include "ops/kernels/recurrent/cell_math.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

template <Floats (*kFunction)(Floats)>
void MapFloats(const float* input, int64_t count, float* output) {
  for (int64_t i = 0; i < count; i += kLanes) {
    StoreUpTo(kFunction(LoadUpTo(input + i, count - i)), output + i, count - i);
  }
}

void MultiplyAddRow(const float* a, const float* b, const float* addend,
                    int64_t count, float* output) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const int64_t left = count - i;
    const Floats start =
        addend == nullptr ? Splat(0) : LoadUpTo(addend + i, left);
    StoreUpTo(hn::MulAdd(LoadUpTo(a + i, left), LoadUpTo(b + i, left), start),
              output + i, left);
  }
}

void LstmCells(const float* sums, int64_t count, float* cell, float* output) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const int64_t left = count - i;
    const float* first = sums + i;
    const Floats added = Sigmoid(LoadUpTo(first, left)) *
                         Tanh(LoadUpTo(first + 3 * count, left));
    const Floats next = hn::MulAdd(Sigmoid(LoadUpTo(first + count, left)),
                                   LoadUpTo(cell + i, left), added);
    const Floats shown = Sigmoid(LoadUpTo(first + 2 * count, left));
    StoreUpTo(next, cell + i, left);
    StoreUpTo(shown * Tanh(next), output + i, left);
  }
}

void GruCells(const float* drive, const float* sums, int64_t count,
              float* state) {
  for (int64_t i = 0; i < count; i += kLanes) {
    const int64_t left = count - i;
    const Floats reset = Sigmoid(LoadUpTo(drive + count + i, left) +
                                 LoadUpTo(sums + count + i, left));
    const Floats update =
        Sigmoid(LoadUpTo(drive + i, left) + LoadUpTo(sums + i, left));
    const Floats candidate =
        Tanh(hn::MulAdd(reset, LoadUpTo(sums + 2 * count + i, left),
                        LoadUpTo(drive + 2 * count + i, left)));
    StoreUpTo(hn::MulAdd(Splat(1) - update, candidate,
                         update * LoadUpTo(state + i, left)),
              state + i, left);
  }
}

// See `ops/reference/recurrent/fixed_point.cc` for the steps below.
using FixedTag = hn::ScalableTag<int16_t>;
using Fixed = hn::Vec<FixedTag>;

constexpr int16_t kAlmostOne = 32767;
constexpr int16_t kHalf = 16384;
constexpr int16_t kEighth = 4096;
constexpr int16_t kThird = 10923;
constexpr int16_t kExpOfMinusEighth = 28918;
// exp(-1/4), exp(-1/2), exp(-1) and so on.
constexpr int16_t kExpFactors[] = {25520, 19875, 12055, 4435, 600, 11, 0, 0, 0};
// With two bits before the point: 1, 48/17 and -32/17.
constexpr int16_t kOneOfFour = 8192;
constexpr int16_t kFirstGuess = 23130;
constexpr int16_t kFirstSlope = -15420;

HWY_INLINE Fixed All(int value) {
  return hn::Set(FixedTag(), static_cast<int16_t>(value));
}
HWY_INLINE Fixed Times(Fixed a, Fixed b) { return hn::MulFixedPoint15(a, b); }
HWY_INLINE Fixed Doubled(Fixed x) { return hn::SaturatedAdd(x, x); }

HWY_INLINE Fixed ExpNearZero(Fixed value) {
  const Fixed x = value + All(kEighth);
  const Fixed square = Times(x, x);
  const Fixed higher_powers =
      Times(square, x) + hn::ShiftRight<2>(Times(square, square) + All(2));
  const Fixed series = x + hn::ShiftRight<1>(Times(higher_powers, All(kThird)) +
                                             square + All(1));
  const Fixed centre = All(kExpOfMinusEighth);
  return hn::SaturatedAdd(centre, Times(centre, series));
}

HWY_INLINE Fixed ExpOfMinusAbs(Fixed x, int integer_bits) {
  const Fixed value = hn::IfThenElse(x < All(0), x, All(0) - x);
  const int quarter = kOneOfFour >> integer_bits;
  const Fixed near_zero = hn::And(value, All(quarter - 1)) - All(quarter);
  const Fixed whole = near_zero - value;
  Fixed result = ExpNearZero(hn::ShiftLeftSame(near_zero, integer_bits));
  for (int bit = 0; bit < integer_bits + 2; ++bit) {
    result = hn::IfThenElse(hn::TestBit(whole, All(quarter << bit)),
                            Times(result, All(kExpFactors[bit])), result);
  }
  return result;
}

HWY_INLINE Fixed TwoOverOnePlus(Fixed x) {
  const Fixed half_sum = hn::ShiftRight<1>(x) + All(kHalf);
  Fixed result = All(kFirstGuess) + Times(half_sum, All(kFirstSlope));
  WEEBILL_UNROLL
  for (int step = 0; step < 3; ++step) {
    const Fixed error = All(kOneOfFour) - Times(half_sum, result);
    result = result + hn::ShiftLeft<2>(Times(result, error));
  }
  return result;
}

HWY_INLINE Fixed FixedSigmoid(Fixed x, int integer_bits) {
  const Fixed upper = Doubled(TwoOverOnePlus(ExpOfMinusAbs(x, integer_bits)));
  return hn::IfThenElse(
      x == All(0), All(kHalf),
      hn::IfThenElse(x < All(0), All(kAlmostOne) - upper, upper));
}

HWY_INLINE Fixed FixedTanh(Fixed x, int integer_bits) {
  const Fixed magnitude = Doubled(Doubled(
      TwoOverOnePlus(ExpOfMinusAbs(x, integer_bits + 1)) - All(kOneOfFour)));
  return hn::IfThenZeroElse(
      x == All(0), hn::IfThenElse(x < All(0), All(0) - magnitude, magnitude));
}

template <Fixed (*kFunction)(Fixed, int)>
void MapFixed(const int16_t* input, int integer_bits, int64_t count,
              int16_t* output) {
  constexpr int64_t kWidth = hn::MaxLanes(FixedTag());
  int64_t i = 0;
  for (; i + kWidth <= count; i += kWidth) {
    hn::StoreU(kFunction(hn::LoadU(FixedTag(), input + i), integer_bits),
               FixedTag(), output + i);
  }
  if (i == count) return;
  int16_t last[kWidth] = {};
  std::memcpy(last, input + i, (count - i) * sizeof(int16_t));
  hn::StoreU(kFunction(hn::LoadU(FixedTag(), last), integer_bits), FixedTag(),
             last);
  std::memcpy(output + i, last, (count - i) * sizeof(int16_t));
}

}  // namespace

extern const CellMath kCellMath = {
    .name = kIsaName,
    .isa = kIsa,
    .sigmoid = MapFloats<Sigmoid>,
    .tanh = MapFloats<Tanh>,
    .multiply_add = MultiplyAddRow,
    .lstm_cells = LstmCells,
    .gru_cells = GruCells,
    .fixed_sigmoid = MapFixed<FixedSigmoid>,
    .fixed_tanh = MapFixed<FixedTanh>,
};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
