// GCC 12 warns about the undefined vectors in its own header.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wuninitialized"
#include <immintrin.h>
#pragma GCC diagnostic pop

#include "ops/kernels/product/float_depthwise_body.h"
#include "ops/kernels/product/float_gemm_body.h"

namespace weebill::ops {
namespace {

struct Avx512 {
  using Vec = __m512;
  static constexpr int kLanes = 16;
  // More rows would need more pointers than there are registers for.
  static constexpr int kTileRows[] = {8, 8, 8, 1};
  static constexpr int kMainVectors = 2;
  static constexpr int kRegisters = 32;

  static Vec Load(const float* source) { return _mm512_loadu_ps(source); }
  static void Store(Vec x, float* target) { _mm512_storeu_ps(target, x); }
  static Vec Splat(float x) { return _mm512_set1_ps(x); }
  static Vec MulAdd(Vec a, Vec b, Vec sum) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(a), "v"(b));
    return sum;
  }
  static Vec MulAddFrom(Vec a, const float* b, Vec sum) {
    asm volatile("vfmadd231ps %2, %1, %0"
                 : "+v"(sum)
                 : "v"(a), "m"(*reinterpret_cast<const __m512_u*>(b)));
    return sum;
  }
  static Vec Leak(Vec x, Vec slope) {
    return _mm512_mask_mul_ps(x, _mm512_cmp_ps_mask(x, Splat(0), _CMP_LT_OQ), x,
                              slope);
  }
  // These instructions give their second operand if either is NaN.
  static Vec AtLeast(Vec x, Vec bound) { return _mm512_max_ps(bound, x); }
  static Vec AtMost(Vec x, Vec bound) { return _mm512_min_ps(bound, x); }

  static __mmask16 First(int lanes) { return (1U << lanes) - 1; }
  static Vec LoadFirst(const float* source, int lanes) {
    return _mm512_maskz_loadu_ps(First(lanes), source);
  }
  static void StoreFirst(Vec x, float* target, int lanes) {
    _mm512_mask_storeu_ps(target, First(lanes), x);
  }
  static float SumLanes(Vec x) { return _mm512_reduce_add_ps(x); }
};

}  // namespace

constinit const FloatGemmKernel kFloatGemmAvx512 =
    float_gemm::MakeKernel<Avx512>("gemm 8x32 avx512", Isa::kAvx512);
constinit const FloatDepthwiseKernel kFloatDepthwiseAvx512 = {
    "depthwise avx512", Isa::kAvx512, Avx512::kLanes,
    float_depthwise::Convolve<Avx512>};

}  // namespace weebill::ops
