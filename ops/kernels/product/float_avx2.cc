#include <immintrin.h>

#include "ops/kernels/product/float_depthwise_body.h"
#include "ops/kernels/product/float_gemm_body.h"

namespace weebill::ops {
namespace {

struct Avx2 {
  using Vec = __m256;
  static constexpr int kLanes = 8;
  static constexpr int kTileRows[] = {8, 6, 4, 2, 2, 1, 1, 1};
  static constexpr int kMainVectors = 2;
  static constexpr int kRegisters = 16;

  static Vec Load(const float* source) { return _mm256_loadu_ps(source); }
  static void Store(Vec x, float* target) { _mm256_storeu_ps(target, x); }
  static Vec Splat(float x) { return _mm256_set1_ps(x); }
  static Vec MulAdd(Vec a, Vec b, Vec sum) {
    asm volatile("vfmadd231ps %2, %1, %0" : "+x"(sum) : "x"(a), "x"(b));
    return sum;
  }
  static Vec MulAddFrom(Vec a, const float* b, Vec sum) {
    asm volatile("vfmadd231ps %2, %1, %0"
                 : "+x"(sum)
                 : "x"(a), "m"(*reinterpret_cast<const __m256_u*>(b)));
    return sum;
  }
  static Vec Leak(Vec x, Vec slope) {
    return _mm256_blendv_ps(x, x * slope, x);
  }
  // These instructions give their second operand if either is NaN.
  static Vec AtLeast(Vec x, Vec bound) { return _mm256_max_ps(bound, x); }
  static Vec AtMost(Vec x, Vec bound) { return _mm256_min_ps(bound, x); }

  static Vec LoadFirst(const float* source, int lanes) {
    const __m256i mask = _mm256_cmpgt_epi32(
        _mm256_set1_epi32(lanes), _mm256_setr_epi32(0, 1, 2, 3, 4, 5, 6, 7));
    return _mm256_maskload_ps(source, mask);
  }

  // In pieces, because a masked store is slow on AMD's cores.
  static void StoreFirst(Vec x, float* target, int lanes) {
    __m128 rest = _mm256_castps256_ps128(x);
    if ((lanes & 4) != 0) {
      _mm_storeu_ps(target, rest);
      rest = _mm256_extractf128_ps(x, 1);
      target += 4;
    }
    if ((lanes & 2) != 0) {
      __builtin_memcpy(target, &rest, 2 * sizeof(float));
      rest = _mm_movehl_ps(rest, rest);
      target += 2;
    }
    if ((lanes & 1) != 0) _mm_store_ss(target, rest);
  }

  static float SumLanes(Vec x) {
    __m128 sum =
        _mm_add_ps(_mm256_castps256_ps128(x), _mm256_extractf128_ps(x, 1));
    sum = _mm_add_ps(sum, _mm_movehl_ps(sum, sum));
    return _mm_cvtss_f32(_mm_add_ss(sum, _mm_movehdup_ps(sum)));
  }
};

}  // namespace

constinit const FloatGemmKernel kFloatGemmAvx2 =
    float_gemm::MakeKernel<Avx2>("gemm 6x16 avx2", Isa::kAvx2);
constinit const FloatDepthwiseKernel kFloatDepthwiseAvx2 = {
    "depthwise avx2", Isa::kAvx2, Avx2::kLanes,
    float_depthwise::Convolve<Avx2>};

}  // namespace weebill::ops
