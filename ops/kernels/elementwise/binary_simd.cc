#include "ops/kernels/elementwise/binary.h"
#include "ops/kernels/elementwise/writers.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

// Walks along an operand's row. An element that repeats is spread over a small
// buffer, on which the walk stands still, so one loop serves every broadcast.
template <typename T>
class Reader {
 public:
  HWY_INLINE Reader(const BinaryOperand& operand, float zero_point,
                    float factor, T* buffer)
      : zero_point_(Splat(zero_point)),
        factor_(Splat(factor)),
        operand_(operand),
        step_(operand.repeats ? 0 : kLanes),
        buffer_(buffer) {}

  HWY_INLINE void StartRow(int64_t row) {
    next_ = static_cast<const T*>(operand_.data) + row * operand_.stride;
    if (!operand_.repeats) return;
    const hn::ScalableTag<T> tag;
    const auto spread = hn::Set(tag, *next_);
    WEEBILL_UNROLL
    for (size_t i = 0; i < kQuadLanes; i += hn::MaxLanes(tag))
      hn::Store(spread, tag, buffer_ + i);
    next_ = buffer_;
  }

  HWY_INLINE Quad Read() {
    Quad quad = LoadQuad(next_);
    next_ += 4 * step_;
    WEEBILL_UNROLL
    for (Floats& v : quad.v) v = Decode(v);
    return quad;
  }

  HWY_INLINE Floats ReadUpTo(int64_t count) {
    const Floats v = Decode(LoadUpTo(next_, count));
    next_ += step_;
    return v;
  }

 private:
  HWY_INLINE Floats Decode(Floats v) const {
    return sizeof(T) == 1 ? (v - zero_point_) * factor_ : v;
  }

  Floats zero_point_;
  Floats factor_;
  BinaryOperand operand_;
  int64_t step_;
  T* buffer_;
  const T* next_ = nullptr;
};

template <typename T, Floats (*kFunction)(Floats, Floats)>
void Map(const BinaryRows& rows, const BinaryParameters& parameters) {
  alignas(64) T buffers[2][kQuadLanes];
  Reader<T> a(rows.a, parameters.a_zero_point, parameters.a_factor, buffers[0]);
  Reader<T> b(rows.b, parameters.b_zero_point, parameters.b_factor, buffers[1]);
  const Writer<T> writer(parameters.range);
  const int64_t columns = rows.columns;
  for (int64_t row = 0; row < rows.rows; ++row) {
    a.StartRow(row);
    b.StartRow(row);
    T* out = static_cast<T*>(rows.output) + row * rows.stride;
    int64_t i = 0;
    for (; i + kQuadLanes <= columns; i += kQuadLanes) {
      Quad x = a.Read();
      const Quad y = b.Read();
      WEEBILL_UNROLL
      for (int v = 0; v < 4; ++v) x.v[v] = kFunction(x.v[v], y.v[v]);
      writer.Write(x, out + i);
    }
    for (; i < columns; i += kLanes) {
      const int64_t left = columns - i;
      writer.WriteUpTo(kFunction(a.ReadUpTo(left), b.ReadUpTo(left)), out + i,
                       left);
    }
  }
}

HWY_INLINE Floats Add(Floats a, Floats b) { return a + b; }
HWY_INLINE Floats Subtract(Floats a, Floats b) { return a - b; }
HWY_INLINE Floats Multiply(Floats a, Floats b) { return a * b; }
HWY_INLINE Floats Divide(Floats a, Floats b) { return a / b; }
HWY_INLINE Floats SquaredDifference(Floats a, Floats b) {
  return (a - b) * (a - b);
}

HWY_INLINE Floats Minimum(Floats a, Floats b) {
  return hn::IfThenElse(b == b, AtMost(a, b), b);  // NOLINT: false for NaN.
}
HWY_INLINE Floats Maximum(Floats a, Floats b) {
  return hn::IfThenElse(b == b, AtLeast(a, b), b);  // NOLINT: false for NaN.
}
HWY_INLINE Floats Prelu(Floats x, Floats slope) {
  return hn::IfThenElse(x < Splat(0), x * slope, x);
}

template <typename T>
constexpr BinaryMicrokernels kMicrokernels = {
    .add = Map<T, Add>,
    .subtract = Map<T, Subtract>,
    .multiply = Map<T, Multiply>,
    .divide = Map<T, Divide>,
    .minimum = Map<T, Minimum>,
    .maximum = Map<T, Maximum>,
    .prelu = Map<T, Prelu>,
    .squared_difference = Map<T, SquaredDifference>,
};

}  // namespace

extern constinit const BinaryKernels kBinaryKernels = {
    kIsaName, kIsa, kMicrokernels<float>, kMicrokernels<int8_t>};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
