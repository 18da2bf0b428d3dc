#include <cstdint>

#include "ops/kernels/int8/loops/rescale.h"
#include "ops/kernels/int8/neon/neon.h"
#include "ops/kernels/int8/table_rows.h"

namespace weebill::ops {
namespace {

struct NeonRescale : Neon {
  static void Widen(const int8_t* from, int32_t zero_point, int shift,
                    int32_t* to) {
    const int8x8_t zero = vdup_n_s8(static_cast<int8_t>(zero_point));
    WEEBILL_INT8_UNROLL
    for (int i = 0; i < 16; i += 8) {
      const int16x8_t wide = vsubl_s8(vld1_s8(from + i), zero);
      vst1q_s32(to + i, vshlq_s32(vmovl_s16(vget_low_s16(wide)), Splat(shift)));
      vst1q_s32(to + i + 4, vshlq_s32(vmovl_high_s16(wide), Splat(shift)));
    }
  }
};

// For shifts above 31. The multiply shifts by 31, and may add 2^30 first. To
// lose 2^30 instead is to end up one lower.
template <bool kDoubleRound>
class HighHalfScaler {
 public:
  void Set(const int32_t* multipliers, const int32_t* shifts,
           bool /*double_round*/) {
    multipliers_ = vld1q_s32(multipliers);
    left_shifts_ = vsubq_s32(vdupq_n_s32(31), vld1q_s32(shifts));
  }
  int32x4_t operator()(int32x4_t values) const {
    return vrshlq_s32(
        kDoubleRound
            ? vsraq_n_s32(vqrdmulhq_s32(values, multipliers_), values, 31)
            : vqdmulhq_s32(values, multipliers_),
        left_shifts_);
  }

 private:
  int32x4_t multipliers_;
  int32x4_t left_shifts_;
};

class LongScaler {
 public:
  void Set(const int32_t* multipliers, const int32_t* shifts,
           bool double_round) {
    multipliers_ = vld1q_s32(multipliers);
    const int32x4_t left = vnegq_s32(vld1q_s32(shifts));
    low_shifts_ = vmovl_s32(vget_low_s32(left));
    high_shifts_ = vmovl_high_s32(left);
    extra_ = vandq_u32(vcltq_s32(left, vdupq_n_s32(-31)),
                       vdupq_n_u32(double_round ? 1 << 30 : 0));
  }
  int32x4_t operator()(int32x4_t values) const {
    // 2^30 with the sign bit set is its negative.
    const int32x4_t extra = vbslq_s32(vshlq_n_u32(extra_, 1), values,
                                      vreinterpretq_s32_u32(extra_));
    const int64x2_t low =
        vaddw_s32(vmull_s32(vget_low_s32(values), vget_low_s32(multipliers_)),
                  vget_low_s32(extra));
    const int64x2_t high =
        vaddw_high_s32(vmull_high_s32(values, multipliers_), extra);
    return vuzp1q_s32(vreinterpretq_s32_s64(vrshlq_s64(low, low_shifts_)),
                      vreinterpretq_s32_s64(vrshlq_s64(high, high_shifts_)));
  }

 private:
  int32x4_t multipliers_;
  uint32x4_t extra_;
  int64x2_t low_shifts_;
  int64x2_t high_shifts_;
};

}  // namespace

constinit const RescaleKernel kRescaleNeon =
    RescaleRow<NeonRescale, LongScaler, HighHalfScaler<false>,
               HighHalfScaler<true>>("rescale neon", Isa::kNeon);

}  // namespace weebill::ops
