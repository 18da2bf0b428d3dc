#include <type_traits>

#include "ops/kernels/elementwise/binary.h"
#include "ops/kernels/elementwise/writers.h"
#include "ops/kernels/selection.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

// Walks along an operand's row. An element that repeats is spread over a small
// buffer, on which the walk stands still, so one loop serves every broadcast.
template <typename T>
class Cursor {
 public:
  HWY_INLINE Cursor(const BinaryOperand& operand, T* buffer)
      : operand_(operand),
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

  HWY_INLINE const T* Take(int vectors) {
    const T* taken = next_;
    next_ += vectors * step_;
    return taken;
  }

 private:
  BinaryOperand operand_;
  int64_t step_;
  T* buffer_;
  const T* next_ = nullptr;
};

// Loads two operands and applies a function to them.
template <typename T, Floats (*kFunction)(Floats, Floats)>
class Apply {
 public:
  using Element = T;

  HWY_INLINE explicit Apply(const BinaryParameters& parameters)
      : p_(parameters) {}

  HWY_INLINE Quad OnQuad(const T* a, const T* b) const {
    Quad x = kInt8 ? LoadQuadLess(a, Splat(p_.a_zero_point)) : LoadQuad(a);
    const Quad y =
        kInt8 ? LoadQuadLess(b, Splat(p_.b_zero_point)) : LoadQuad(b);
    WEEBILL_UNROLL
    for (int v = 0; v < 4; ++v) x.v[v] = OnCentred(x.v[v], y.v[v]);
    return x;
  }

  HWY_INLINE Floats OnVector(Floats a, Floats b) const {
    return kInt8 ? OnCentred(a - Splat(p_.a_zero_point),
                             b - Splat(p_.b_zero_point))
                 : kFunction(a, b);
  }

 private:
  static constexpr bool kInt8 = sizeof(T) == 1;

  HWY_INLINE Floats OnCentred(Floats a, Floats b) const {
    return kInt8 ? kFunction(a * Splat(p_.a_factor), b * Splat(p_.b_factor))
                 : kFunction(a, b);
  }

  BinaryParameters p_;
};

// The product of the integers is exact, and is scaled once.
class Int8Product {
 public:
  using Element = int8_t;

  HWY_INLINE explicit Int8Product(const BinaryParameters& parameters)
      : p_(parameters), factor_(Splat(p_.a_factor * p_.b_factor)) {}

  HWY_INLINE Quad OnQuad(const int8_t* a, const int8_t* b) const {
#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR
    const int16x8x2_t x = Centre(a, p_.a_zero_point);
    const int16x8x2_t y = Centre(b, p_.b_zero_point);
    Quad products = SplatQuad(0);
    WEEBILL_UNROLL
    for (int half = 0; half < 2; ++half) {
      const Ints low(
          vmull_s16(vget_low_s16(x.val[half]), vget_low_s16(y.val[half])));
      const Ints high(vmull_high_s16(x.val[half], y.val[half]));
      products.v[2 * half] = ToFloats(low) * factor_;
      products.v[2 * half + 1] = ToFloats(high) * factor_;
    }
#else
    Quad products = LoadQuad(a);
    const Quad y = LoadQuad(b);
    WEEBILL_UNROLL
    for (int v = 0; v < 4; ++v) products.v[v] = OnVector(products.v[v], y.v[v]);
#endif
    return products;
  }

  HWY_INLINE Floats OnVector(Floats a, Floats b) const {
    return (a - Splat(p_.a_zero_point)) * (b - Splat(p_.b_zero_point)) *
           factor_;
  }

 private:
#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR
  static HWY_INLINE int16x8x2_t Centre(const int8_t* from, float zero_point) {
    const int8x16_t bytes = vld1q_s8(from);
    const int8x16_t zero = vdupq_n_s8(static_cast<int8_t>(zero_point));
    return {{vsubl_s8(vget_low_s8(bytes), vget_low_s8(zero)),
             vsubl_high_s8(bytes, zero)}};
  }
#endif

  BinaryParameters p_;
  Floats factor_;
};

template <typename Operation>
void Map(const BinaryRows& rows, const BinaryParameters& parameters) {
  using T = typename Operation::Element;
  alignas(64) T buffers[2][kQuadLanes];
  Cursor<T> a(rows.a, buffers[0]);
  Cursor<T> b(rows.b, buffers[1]);
  const Operation operation(parameters);
  const Writer<T> writer(parameters.range);
  const int64_t columns = rows.columns;
  for (int64_t row = 0; row < rows.rows; ++row) {
    a.StartRow(row);
    b.StartRow(row);
    T* out = static_cast<T*>(rows.output) + row * rows.stride;
    int64_t i = 0;
    for (; i + kQuadLanes <= columns; i += kQuadLanes) {
      writer.Write(operation.OnQuad(a.Take(4), b.Take(4)), out + i);
    }
    for (; i < columns; i += kLanes) {
      const int64_t left = columns - i;
      writer.WriteUpTo(operation.OnVector(LoadUpTo(a.Take(1), left),
                                          LoadUpTo(b.Take(1), left)),
                       out + i, left);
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
    .add = Map<Apply<T, Add>>,
    .subtract = IfKept("kSubtract", Map<Apply<T, Subtract>>),
    .multiply =
        IfKept("kMultiply", Map<std::conditional_t<sizeof(T) == 1, Int8Product,
                                                   Apply<T, Multiply>>>),
    .divide = IfKept("kDivide", Map<Apply<T, Divide>>),
    .minimum = IfKept("kMinimum", Map<Apply<T, Minimum>>),
    .maximum = IfKept("kMaximum", Map<Apply<T, Maximum>>),
    .prelu = IfKept("kPrelu", Map<Apply<T, Prelu>>),
    .squared_difference =
        IfKept("kSquaredDifference", Map<Apply<T, SquaredDifference>>),
};

}  // namespace

extern constinit const BinaryKernels kBinaryKernels = {
    kIsaName, kIsa, kMicrokernels<float>,
    kKeepsQuantized ? kMicrokernels<int8_t> : BinaryMicrokernels()};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
