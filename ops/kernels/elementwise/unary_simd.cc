#include "ops/kernels/elementwise/unary.h"
#include "ops/kernels/elementwise/vector_math.h"
#include "ops/kernels/elementwise/writers.h"
#include "ops/kernels/selection.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

struct Parameters {
  Floats alpha;
  Floats beta;
};
using Function = Floats (*)(Floats x, const Parameters& parameters);

template <typename Input, Function kFunction, typename AnyWriter>
HWY_INLINE void MapRows(const UnaryRows rows, const Parameters& parameters,
                        const AnyWriter& writer) {
  for (int64_t row = 0; row < rows.rows; ++row) {
    const Input* in = static_cast<const Input*>(rows.input) + row * rows.stride;
    auto* out = static_cast<typename AnyWriter::Element*>(rows.output) +
                row * rows.stride;
    int64_t i = 0;
    for (; i + kQuadLanes <= rows.columns; i += kQuadLanes) {
      Quad quad = LoadQuad(in + i);
      WEEBILL_UNROLL
      for (Floats& v : quad.v) v = kFunction(v, parameters);
      writer.Write(quad, out + i);
    }
    for (; i < rows.columns; i += kLanes) {
      const int64_t left = rows.columns - i;
      writer.WriteUpTo(kFunction(LoadUpTo(in + i, left), parameters), out + i,
                       left);
    }
  }
}

template <Function kFunction, typename Input = float>
void Map(const UnaryRows& rows, float alpha, float beta) {
  MapRows<Input, kFunction>(rows, {Splat(alpha), Splat(beta)}, PlainWriter());
}

template <Floats (*kFunction)(Floats)>
HWY_INLINE Floats Plain(Floats x, const Parameters& /*parameters*/) {
  return kFunction(x);
}

HWY_INLINE Floats Clamp(Floats x, const Parameters& bounds) {
  return AtMost(AtLeast(x, bounds.alpha), bounds.beta);
}

HWY_INLINE Floats LeakyRelu(Floats x, const Parameters& parameters) {
  return hn::IfThenElse(x < Splat(0), x * parameters.alpha, x);
}

HWY_INLINE Floats Elu(Floats x, const Parameters& parameters) {
  const Floats below = ExpMinusOneOfNonPositive(MinusAbs(x)) * parameters.alpha;
  return hn::IfThenElse(x < Splat(0), below, x);
}

HWY_INLINE Floats HardSwish(Floats x) {
  // The float just below 1/6. Its triple is exact, so the gate is 0 at -3.
  constexpr float kSixth = 0x1.555554p-3F;
  x = AtLeast(x, Splat(-3));
  return x * AtMost(hn::MulAdd(x, Splat(kSixth), Splat(3 * kSixth)), Splat(1));
}

// The gate is zero long before the bound, which keeps minus infinity from
// making NaN.
HWY_INLINE Floats Gated(Floats x, Floats gate) {
  return AtLeast(x, Splat(-128)) * gate;
}

HWY_INLINE Floats Swish(Floats x) { return Gated(x, Sigmoid(x)); }
HWY_INLINE Floats Gelu(Floats x) { return Gated(x, NormalCdf(x)); }

// (1 + tanh(y)) / 2 is sigmoid(2y).
HWY_INLINE Floats GeluTanh(Floats x) {
  constexpr double kLinear = 1.5957691216057308;  // 2 * sqrt(2 / pi)
  const Floats slope =
      hn::MulAdd(x * x, Splat(kLinear * 0.044715), Splat(kLinear));
  return Gated(x, Sigmoid(x * slope));
}

HWY_INLINE Floats HardSigmoid(Floats x, const Parameters& line) {
  return Clamp(hn::MulAdd(x, line.alpha, line.beta), {Splat(0), Splat(1)});
}

// Lane by lane, with the C library.
HWY_NOINLINE Floats WaveOfLarge(Floats x, bool cosine) {
  float lanes[kLanes];
  Store(x, lanes);
  for (float& lane : lanes)
    lane = cosine ? __builtin_cosf(lane) : __builtin_sinf(lane);
  return Load(lanes);
}

// x is r and some half turns, of which an odd number changes the sign.
template <bool kCosine>
HWY_INLINE Floats Wave(Floats x) {
  const Floats shifter = Splat(0x1.8p23F);
  const Floats shifted =
      hn::MulAdd(x, Splat(0.318309886F), Splat(kCosine ? 0.5F : 0)) + shifter;
  const Floats turns = shifted - shifter - Splat(kCosine ? 0.5F : 0);
  // Pi in three parts, of which two have exact multiples for the x that stay.
  Floats r = hn::NegMulAdd(turns, Splat(3.140625F), x);
  r = hn::NegMulAdd(turns, Splat(9.67502593994140625e-4F), r);
  r = hn::NegMulAdd(turns, Splat(1.50995799e-7F), r);
  constexpr float kSeries[] = {-1.0F / 39916800, 1.0F / 362880, -1.0F / 5040,
                               1.0F / 120,       -1.0F / 6,     1};
  const Floats sign = hn::BitCast(
      FloatTag(), hn::ShiftLeft<31>(hn::BitCast(IntTag(), shifted)));
  const Floats wave = hn::Xor(r * Polynomial(r * r, kSeries), sign);
  const auto large = hn::Abs(x) > Splat(4096);
  if (hn::AllFalse(FloatTag(), large)) return wave;
  return hn::IfThenElse(large, WaveOfLarge(x, kCosine), wave);
}

HWY_INLINE Floats Softplus(Floats x) {
  // log(1 + e) = 2 * atanh(s), and s is at most 1/3.
  const Floats e = ExpOfNonPositive(MinusAbs(x));
  const Floats s = e / (e + Splat(2));
  constexpr float kSeries[] = {2.0F / 11, 2.0F / 9, 2.0F / 7,
                               2.0F / 5,  2.0F / 3, 2};
  return hn::MulAdd(s, Polynomial(s * s, kSeries), AtLeast(x, Splat(0)));
}

HWY_INLINE Floats Erf(Floats x) {
  // Minimax fits of erf(x) / x up to 1, and of log(1 - erf(x)) from 1 to 4.
  // Past that, no float lies between the result and 1.
  constexpr float kNear[] = {7.85365264e-05F, -0.000801013666F, 0.00518832169F,
                             -0.0268538091F,  0.112835854F,     -0.37612626F,
                             1.12837911F};
  constexpr float kFar[] = {0.000185581303F, -0.00293968176F, 0.0218056291F,
                            -0.103038043F,   -0.63822484F,    -1.12704051F,
                            -0.000353588373F};
  const Floats size = hn::Abs(x);
  const Floats tail =
      ExpOfNonPositive(Polynomial(AtMost(size, Splat(4)), kFar));
  return hn::IfThenElse(size > Splat(1), hn::CopySign(Splat(1) - tail, x),
                        x * Polynomial(x * x, kNear));
}

HWY_INLINE Floats Abs(Floats x) { return hn::AndNot(Splat(-0.0F), x); }
HWY_INLINE Floats Negate(Floats x) { return hn::Neg(x); }
HWY_INLINE Floats Sqrt(Floats x) { return hn::Sqrt(x); }
HWY_INLINE Floats Rsqrt(Floats x) { return Splat(1) / hn::Sqrt(x); }
HWY_INLINE Floats Square(Floats x) { return x * x; }
HWY_INLINE Floats Floor(Floats x) { return hn::Floor(x); }
HWY_INLINE Floats Ceil(Floats x) { return hn::Ceil(x); }

HWY_INLINE Floats Round(Floats x) {
#if HWY_TARGET == HWY_SCALAR
  return Splat(rintf(x.raw));  // Highway's own errs just below one half.
#else
  return hn::Round(x);
#endif
}

HWY_INLINE Floats Scale(Floats x, const Parameters& parameters) {
  return x * parameters.alpha;
}

HWY_INLINE Floats Unscale(Floats x, const Parameters& parameters) {
  return x / parameters.alpha;
}

HWY_INLINE Floats Dequantize(Floats x, const Parameters& parameters) {
  return (x - parameters.beta) * parameters.alpha;
}

template <Function kToSteps>
void Quantize(const UnaryRows& rows, float alpha, float zero_point) {
  const Writer<int8_t> writer({-128, 127, static_cast<int32_t>(zero_point)});
  MapRows<float, kToSteps>(rows, {Splat(alpha), Splat(0)}, writer);
}

// These return how many leading bytes they have done.
#if HWY_TARGET == HWY_SCALAR

HWY_INLINE int64_t LookUpVectors(const ByteTable& /*table*/,
                                 const uint8_t* /*in*/, uint8_t* /*out*/,
                                 int64_t /*count*/) {
  return 0;
}

#elif HWY_ARCH_ARM_A64

HWY_INLINE int64_t LookUpVectors(const ByteTable& table, const uint8_t* in,
                                 uint8_t* out, int64_t count) {
  const uint8x16x4_t first = vld1q_u8_x4(table.entries);
  const uint8x16x4_t second = vld1q_u8_x4(table.entries + 64);
  const uint8x16x4_t third = vld1q_u8_x4(table.entries + 128);
  const uint8x16x4_t fourth = vld1q_u8_x4(table.entries + 192);
  int64_t i = 0;
  for (; i + 16 <= count; i += 16) {
    // An index past the 64 entries of a quarter finds zero.
    const uint8x16_t index = vld1q_u8(in + i);
    const uint8x16_t low =
        vorrq_u8(vqtbl4q_u8(first, index),
                 vqtbl4q_u8(second, veorq_u8(index, vdupq_n_u8(64))));
    const uint8x16_t high =
        vorrq_u8(vqtbl4q_u8(third, veorq_u8(index, vdupq_n_u8(128))),
                 vqtbl4q_u8(fourth, veorq_u8(index, vdupq_n_u8(192))));
    vst1q_u8(out + i, vorrq_u8(low, high));
  }
  return i;
}

#else

// A shuffle finds zero for a negative index. So as the index falls by 16, the
// differences up to its own group add up to its entry, in both halves at once.
template <int kVectors, typename Tag>
HWY_INLINE int64_t LookUpBlocks(Tag tag, const ByteTable& table,
                                const uint8_t* in, uint8_t* out, int64_t i,
                                int64_t count) {
  constexpr int kBytes = static_cast<int>(hn::MaxLanes(Tag()));
  for (; i + kVectors * kBytes <= count; i += kVectors * kBytes) {
    hn::Vec<Tag> index[kVectors], low[kVectors], high[kVectors];
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      index[v] = hn::LoadU(tag, in + i + v * kBytes) & hn::Set(tag, 0x7F);
      low[v] = high[v] = hn::Zero(tag);
    }
    // Left as a loop: unrolled, compilers hoist the table and spill it.
    _Pragma("GCC unroll 1") for (int group = 0; group < 128; group += 16) {
      const auto lows = hn::LoadDup128(tag, table.differences + group);
      const auto highs = hn::LoadDup128(tag, table.differences + group + 128);
      WEEBILL_UNROLL
      for (int v = 0; v < kVectors; ++v) {
        low[v] = low[v] ^ hn::TableLookupBytesOr0(lows, index[v]);
        high[v] = high[v] ^ hn::TableLookupBytesOr0(highs, index[v]);
        index[v] = index[v] - hn::Set(tag, 16);
      }
    }
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const auto is_high =
          hn::TestBit(hn::LoadU(tag, in + i + v * kBytes), hn::Set(tag, 0x80));
      hn::StoreU(hn::IfThenElse(is_high, high[v], low[v]), tag,
                 out + i + v * kBytes);
    }
  }
  return i;
}

HWY_INLINE int64_t LookUpVectors(const ByteTable& table, const uint8_t* in,
                                 uint8_t* out, int64_t count) {
  const hn::ScalableTag<uint8_t> whole;
  int64_t done = LookUpBlocks<3>(whole, table, in, out, 0, count);
  done = LookUpBlocks<1>(whole, table, in, out, done, count);
  return LookUpBlocks<1>(hn::Full128<uint8_t>(), table, in, out, done, count);
}

#endif

HWY_INLINE int64_t FlipSigns(const uint8_t* in, uint8_t* out, int64_t count) {
  const hn::ScalableTag<uint8_t> tag;
  const auto lanes = static_cast<int64_t>(hn::Lanes(tag));
  int64_t i = 0;
  for (; i + lanes <= count; i += lanes) {
    hn::StoreU(hn::LoadU(tag, in + i) ^ hn::Set(tag, 0x80), tag, out + i);
  }
  return i;
}

void LookUp(const UnaryRows& rows, const ByteTable& table) {
  const int64_t count = rows.columns;
  for (int64_t row = 0; row < rows.rows; ++row) {
    const auto* in =
        static_cast<const uint8_t*>(rows.input) + row * rows.stride;
    auto* out = static_cast<uint8_t*>(rows.output) + row * rows.stride;
    int64_t i = table.flips_sign ? FlipSigns(in, out, count)
                                 : LookUpVectors(table, in, out, count);
    for (; i < count; ++i) out[i] = table.entries[in[i]];
  }
}

}  // namespace

extern constinit const UnaryKernels kUnaryKernels = {
    .name = kIsaName,
    .isa = kIsa,
    .clamp = Map<Clamp>,
    .abs = IfKept("kAbs", Map<Plain<Abs>>),
    .negate = IfKept("kNegate", Map<Plain<Negate>>),
    .sigmoid = IfKept("kSigmoid", Map<Plain<Sigmoid>>),
    .tanh = IfKept("kTanh", Map<Plain<Tanh>>),
    .hard_swish = IfKept("kHardSwish", Map<Plain<HardSwish>>),
    .leaky_relu = IfKept("kLeakyRelu", Map<LeakyRelu>),
    .elu = IfKept("kElu", Map<Elu>),
    .gelu = IfKept("kGelu", Map<Plain<Gelu>>),
    .gelu_tanh = IfKept("kGeluTanh", Map<Plain<GeluTanh>>),
    .swish = IfKept("kSwish", Map<Plain<Swish>>),
    .exp = IfKept("kExp", Map<Plain<Exp>>),
    .log = IfKept("kLog", Map<Plain<Log>>),
    .sqrt = IfKept("kSqrt", Map<Plain<Sqrt>>),
    .rsqrt = IfKept("kRsqrt", Map<Plain<Rsqrt>>),
    .square = IfKept("kSquare", Map<Plain<Square>>),
    .floor = IfKept("kFloor", Map<Plain<Floor>>),
    .ceil = IfKept("kCeil", Map<Plain<Ceil>>),
    .round = IfKept("kRound", Map<Plain<Round>>),
    .erf = IfKept("kErf", Map<Plain<Erf>>),
    .hard_sigmoid = IfKept("kHardSigmoid", Map<HardSigmoid>),
    .softplus = IfKept("kSoftplus", Map<Plain<Softplus>>),
    .sin = IfKept("kSin", Map<Plain<Wave<false>>>),
    .cos = IfKept("kCos", Map<Plain<Wave<true>>>),
    .quantize = IfQuantized(Quantize<Scale>),
    .quantize_by_division = IfQuantized(Quantize<Unscale>),
    .dequantize_int8 = IfQuantized(Map<Dequantize, int8_t>),
    .dequantize_uint8 = IfQuantized(Map<Dequantize, uint8_t>),
    .look_up = LookUp,
};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
