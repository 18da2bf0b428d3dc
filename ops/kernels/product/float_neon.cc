#include <arm_neon.h>

#include "ops/kernels/product/float_depthwise_body.h"
#include "ops/kernels/product/float_gemm_body.h"

namespace weebill::ops {
namespace {

struct Neon {
  using Vec = float32x4_t;
  static constexpr int kLanes = 4;
  static constexpr int kTileRows[] = {8, 8, 6, 5, 1, 1, 1, 1};
  static constexpr int kMainVectors = 4;
  static constexpr int kRegisters = 32;

  static Vec Load(const float* source) { return vld1q_f32(source); }
  static void Store(Vec x, float* target) { vst1q_f32(target, x); }
  static Vec Splat(float x) { return vdupq_n_f32(x); }
  static Vec MulAdd(Vec a, Vec b, Vec sum) {
    asm volatile("fmla %0.4s, %1.4s, %2.4s" : "+w"(sum) : "w"(a), "w"(b));
    return sum;
  }
  template <int kLane>
  static Vec MulAddLane(Vec a, Vec b, Vec sum) {
    asm volatile("fmla %0.4s, %1.4s, %2.s[%c3]"
                 : "+w"(sum)
                 : "w"(a), "w"(b), "i"(kLane));
    return sum;
  }
  static Vec Leak(Vec x, Vec slope) {
    return vbslq_f32(vcltzq_f32(x), x * slope, x);
  }
  static Vec AtLeast(Vec x, Vec bound) { return vmaxq_f32(x, bound); }
  static Vec AtMost(Vec x, Vec bound) { return vminq_f32(x, bound); }

  static Vec LoadFirst(const float* source, int lanes) {
    Vec x = vld1q_lane_f32(source, Splat(0), 0);
    if (lanes > 1) x = vld1q_lane_f32(source + 1, x, 1);
    if (lanes > 2) x = vld1q_lane_f32(source + 2, x, 2);
    return x;
  }
  static void StoreFirst(Vec x, float* target, int lanes) {
    vst1q_lane_f32(target, x, 0);
    if (lanes > 1) vst1q_lane_f32(target + 1, x, 1);
    if (lanes > 2) vst1q_lane_f32(target + 2, x, 2);
  }
  static float SumLanes(Vec x) { return vaddvq_f32(x); }
};

}  // namespace

constinit const FloatGemmKernel kFloatGemmNeon =
    float_gemm::MakeKernel<Neon>("gemm 5x16 neon", Isa::kNeon);
constinit const FloatDepthwiseKernel kFloatDepthwiseNeon = {
    "depthwise neon", Isa::kNeon, Neon::kLanes,
    float_depthwise::Convolve<Neon>};

}  // namespace weebill::ops
