#include "ops/kernels/elementwise/vector_math.h"
#include "ops/kernels/elementwise/writers.h"
#include "ops/kernels/reduce/combiners.h"
#include "ops/kernels/reduce/softmax.h"
#include "ops/kernels/reduce/sum_exp.h"
#include "ops/kernels/selection.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

template <bool kLog>
void Softmax(const SoftmaxRows& rows, float beta) {
  const int64_t count = rows.columns;
  for (int64_t row = 0; row < rows.rows; ++row) {
    const float* in = static_cast<const float*>(rows.input) + row * count;
    float* out = static_cast<float*>(rows.output) + row * count;
    const Floats largest = FoldRow<Largest>(in, count);
    const Floats sum = SumExp<!kLog>(in, out, count, largest, Splat(beta));
    const Floats norm = kLog ? Log(sum) : Splat(1) / sum;
    for (int64_t i = 0; i < count; i += kLanes) {
      const int64_t left = count - i;
      StoreUpTo(kLog ? (LoadUpTo(in + i, left) - largest) * Splat(beta) - norm
                     : LoadUpTo(out + i, left) * norm,
                out + i, left);
    }
  }
}

void SoftmaxInt8(const SoftmaxRows& rows, const Int8Softmax& parameters) {
  const Writer<int8_t> writer({-128, 127, parameters.zero_point});
  const int64_t count = rows.columns;
  for (int64_t row = 0; row < rows.rows; ++row) {
    const int8_t* in = static_cast<const int8_t*>(rows.input) + row * count;
    int8_t* out = static_cast<int8_t*>(rows.output) + row * count;
    const auto largest =
        static_cast<int32_t>(hn::GetLane(FoldRow<Largest>(in, count)));
    uint64_t sum = 0;
    for (int64_t i = 0; i < count; ++i)
      sum += parameters.powers[largest - in[i]];
    const Floats factor = Splat(parameters.steps / static_cast<float>(sum));
    for (int64_t i = 0; i < count; i += kLanes) {
      // The lanes past the row's end may be above `largest`.
      const Ints index = hn::Max(
          SplatInt(largest) - LoadIntsUpTo(in + i, count - i), SplatInt(0));
      const Ints powers = hn::GatherIndex(IntTag(), parameters.powers, index);
      writer.WriteUpTo(ToFloats(powers) * factor, out + i, count - i);
    }
  }
}

}  // namespace

extern constinit const SoftmaxKernels kSoftmaxKernels = {
    kIsaName, kIsa, Softmax<false>, Softmax<true>, IfQuantized(SoftmaxInt8)};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
