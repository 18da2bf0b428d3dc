#include "ops/kernels/product/float_depthwise_body.h"
#include "ops/kernels/product/float_gemm_body.h"

namespace weebill::ops {
namespace {

using Quad [[gnu::vector_size(16)]] = float;

// Plain arithmetic on a float, or on a vector of them that the compiler maps
// onto whatever the CPU has.
template <typename T>
struct Plain {
  using Vec = T;
  static constexpr int kLanes = sizeof(Vec) / 4;

  static Vec Load(const float* source) {
    Vec x;
    __builtin_memcpy(&x, source, sizeof x);
    return x;
  }
  static void Store(Vec x, float* target) {
    __builtin_memcpy(target, &x, sizeof x);
  }
  static Vec Splat(float x) { return x - Vec{}; }
  static Vec MulAdd(Vec a, Vec b, Vec sum) { return a * b + sum; }
  static Vec AtLeast(Vec x, Vec bound) { return bound > x ? bound : x; }
  static Vec AtMost(Vec x, Vec bound) { return bound < x ? bound : x; }
};

struct Portable : Plain<Quad> {
  static constexpr int kTileRows[] = {2, 2, 2, 2};
  static constexpr int kMainVectors = 4;

  static Vec LoadFirst(const float* source, int lanes) {
    return Vec{source[0], lanes > 1 ? source[1] : 0, lanes > 2 ? source[2] : 0,
               0};
  }
  static void StoreFirst(Vec x, float* target, int lanes) {
    target[0] = x[0];
    if (lanes > 1) target[1] = x[1];
    if (lanes > 2) target[2] = x[2];
  }
  static Vec Leak(Vec x, Vec slope) { return x < 0 ? x * slope : x; }
  static float SumLanes(Vec x) { return (x[0] + x[1]) + (x[2] + x[3]); }
};

}  // namespace

constinit const FloatGemmKernel kFloatGemmPortable =
    float_gemm::MakeKernel<Portable>("gemm 2x16 portable", Isa::kPortable);
constinit const FloatDepthwiseKernel kFloatDepthwisePortable = {
    "depthwise portable", Isa::kPortable, Portable::kLanes,
    float_depthwise::ConvolveAny<Portable>};
constinit const FloatDepthwiseKernel kFloatDepthwiseScalar = {
    "depthwise scalar", Isa::kPortable, 1,
    float_depthwise::ConvolveAny<Plain<float>>};

}  // namespace weebill::ops
