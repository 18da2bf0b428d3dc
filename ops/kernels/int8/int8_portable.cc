// Integer products on the compiler's own 128-bit vectors, for any CPU.

#include <cstdint>

#include "ops/kernels/int8/loops/depthwise.h"
#include "ops/kernels/int8/loops/dynamic_range.h"
#include "ops/kernels/int8/loops/gemm.h"
#include "ops/kernels/int8/loops/int4_gemm.h"
#include "ops/kernels/int8/loops/rescale.h"
#include "ops/kernels/int8/table_rows.h"

namespace weebill::ops {
namespace {

struct Portable {
  using Sums [[gnu::vector_size(16)]] = uint32_t;
  using Signed [[gnu::vector_size(16)]] = int32_t;
  using Floats [[gnu::vector_size(16)]] = float;
  using Shorts [[gnu::vector_size(16)]] = int16_t;
  using UnsignedShorts [[gnu::vector_size(16)]] = uint16_t;
  using Bytes [[gnu::vector_size(16)]] = int8_t;
  static constexpr int kLanes = 4;

  struct Limits {
    explicit Limits(const Int8Output& output)
        : zero_point(output.zero_point),
          min(output.min - zero_point),
          max(output.max - zero_point) {}
    int32_t zero_point;
    int32_t min;
    int32_t max;
  };

  static Sums Add(Sums a, Sums b) { return a + b; }
  static Sums Splat(int32_t value) {
    return Sums{} + static_cast<uint32_t>(value);
  }
  static Floats ToFloats(Sums sums) {
    return __builtin_convertvector(reinterpret_cast<Signed>(sums), Floats);
  }

  // Adding 1.5 * 2^23 rounds to an integer, and leaves it in the low bits.
  static Sums Scale(Sums sums, Floats scales) {
    const Floats rounder = Floats{} + 12582912.0F;
    const Floats limit = Floats{} + 256;
    Floats x = ToFloats(sums) * scales;
    x = x < limit ? x : limit;
    x = x > -limit ? x : -limit;
    return reinterpret_cast<Sums>(x + rounder) -
           reinterpret_cast<Sums>(rounder);
  }

  static Bytes Narrow(Sums a, Sums b, Sums c, Sums d, const Limits& limits) {
    const Sums all[] = {a, b, c, d};
    int32_t values[16];
    std::memcpy(values, all, sizeof(values));
    int8_t bytes[16];
    for (int i = 0; i < 16; ++i) {
      const int32_t raised = values[i] > limits.min ? values[i] : limits.min;
      bytes[i] = static_cast<int8_t>(
          (raised < limits.max ? raised : limits.max) + limits.zero_point);
    }
    return LoadAs<Bytes>(bytes);
  }

  // `bits` bits of each 16-bit lane, from bit `first` up, with their sign.
  static Shorts Field(UnsignedShorts lanes, int first, int bits) {
    return reinterpret_cast<Shorts>(lanes << (16 - first - bits)) >>
           (16 - bits);
  }

  // Adds the two products in each 32-bit lane. Each must fit 16 bits.
  static Sums AddProducts(Sums sums, Shorts a, Shorts b) {
    const auto products = reinterpret_cast<Sums>(a * b);
    const Signed low = reinterpret_cast<Signed>(products << 16) >> 16;
    const Signed high = reinterpret_cast<Signed>(products) >> 16;
    return sums + reinterpret_cast<Sums>(low + high);
  }

  // Four bytes in each 32-bit lane: the even ones and the odd ones.
  struct Quads {
    Shorts even;
    Shorts odd;
  };
  static Quads Split(UnsignedShorts bytes) {
    return {Field(bytes, 0, 8), Field(bytes, 8, 8)};
  }
  static Quads BroadcastQuad(const int8_t* bytes) {
    return Split(
        reinterpret_cast<UnsignedShorts>(Splat(LoadAs<int32_t>(bytes))));
  }
  static Sums DotQuads(Sums sums, const Quads& a, const Quads& b) {
    return AddProducts(AddProducts(sums, a.even, b.even), a.odd, b.odd);
  }
};

struct PortableGemm : Portable, GemmDefaults {
  static constexpr int kRows = 2;
  static constexpr int kVectors = 4;

  template <int kTileRows, int kTileVectors>
  [[gnu::always_inline]] static void Multiply(
      const GemmOperands& in, Sums (&sums)[kTileRows][kTileVectors]) {
    for (int64_t k = 0; k < in.depth; k += 4) {
      WEEBILL_INT8_UNROLL
      for (int i = 0; i < kTileRows * kTileVectors; ++i) {
        const int r = i % kTileRows;
        const int v = i / kTileRows;
        sums[r][v] = DotQuads(
            sums[r][v], BroadcastQuad(in.input + r * in.input_stride + k),
            Split(LoadAs<UnsignedShorts>(in.weights + (k + v) * 16)));
      }
    }
  }
};

struct PortableInt4 : Portable {
  static constexpr int kRows = 1;
  static constexpr int kWeightShift = 0;
  struct Weights {
    Quads first;
    Quads second;
  };

  static Weights Unpack(const int8_t* bytes) {
    const auto lanes = LoadAs<UnsignedShorts>(bytes);
    return {{Field(lanes, 0, 4), Field(lanes, 8, 4)},
            {Field(lanes, 4, 4), Field(lanes, 12, 4)}};
  }
  static Weights Broadcast(const int8_t* bytes) {
    return {BroadcastQuad(bytes), BroadcastQuad(bytes + 4)};
  }
  static Sums Dot(Sums sums, const Weights& a, const Weights& b) {
    return DotQuads(DotQuads(sums, a.first, b.first), a.second, b.second);
  }
};

struct PortableDepthwise : Portable {
  static constexpr int kPixels = 2;
  static constexpr int kTaps = 2;
  static constexpr int kBytesPerTap = 2;
  static constexpr int kInputShift = 0;

  static void Interleave(const int8_t* const (&taps)[kTaps], int8_t* words) {
    int16_t pairs[16][kTaps];
    for (int lane = 0; lane < 16; ++lane) {
      pairs[lane][0] = taps[0][lane];
      pairs[lane][1] = taps[1][lane];
    }
    std::memcpy(words, pairs, sizeof(pairs));
  }

  // No product is larger than 128 * 255.
  template <int kVectors>
  [[gnu::always_inline]] static void Accumulate(const int8_t* words,
                                                const int8_t* weights,
                                                Sums (&sums)[kVectors]) {
    WEEBILL_INT8_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      sums[v] = AddProducts(sums[v], LoadAs<Shorts>(words + v * 16),
                            LoadAs<Shorts>(weights + v * 16));
    }
  }
};

struct PortableRescale : Portable {
  static void Widen(const int8_t* __restrict from, int32_t zero_point,
                    int shift, int32_t* __restrict to) {
    for (int i = 0; i < 16; ++i) to[i] = (from[i] - zero_point) << shift;
  }
};

class PortableScaler {
 public:
  void Set(const int32_t* multipliers, const int32_t* shifts,
           bool double_round) {
    multipliers_ = multipliers;
    shifts_ = shifts;
    for (int i = 0; i < Portable::kLanes; ++i) {
      const int64_t half = int64_t{1} << (shifts[i] - 1);
      const int64_t extra = double_round && shifts[i] > 31 ? 1 << 30 : 0;
      rounding_[i][0] = half + extra;
      rounding_[i][1] = half - extra;
    }
  }
  Portable::Sums operator()(Portable::Sums values) const {
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < Portable::kLanes; ++i) {
      const int64_t product =
          int64_t{static_cast<int32_t>(values[i])} * multipliers_[i];
      values[i] = (product + rounding_[i][values[i] >> 31]) >> shifts_[i];
    }
    return values;
  }

 private:
  const int32_t* multipliers_;
  const int32_t* shifts_;
  int64_t rounding_[Portable::kLanes][2];  // By the value's sign.
};

}  // namespace

constinit const Int8GemmKernel kInt8GemmPortable =
    GemmRow<PortableGemm>("int8 gemm 2x16 portable", Isa::kPortable);
constinit const Int4GemmKernel kInt4GemmPortable =
    Int4GemmRow<PortableInt4>("int4 gemm 1x16 portable", Isa::kPortable);
constinit const Int8DepthwiseKernel kInt8DepthwisePortable =
    DepthwiseRow<PortableDepthwise>("int8 depthwise portable", Isa::kPortable);
constinit const DynamicRangeKernel kDynamicRangePortable =
    DynamicRangeRow<Portable>("dynamic range portable", Isa::kPortable);
constinit const RescaleKernel kRescalePortable =
    RescaleRow<PortableRescale, PortableScaler>("rescale portable",
                                                Isa::kPortable);

}  // namespace weebill::ops
