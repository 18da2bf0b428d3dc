#include "ops/kernels/reduce/arg_extreme.h"
#include "ops/kernels/reduce/combiners.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

// In each lane, the first of the largest values so far. A NaN that comes first
// stays the leader, and any other is passed over.
struct Leaders {
  HWY_INLINE void Take(Floats candidates, Ints places) {
    const auto wins = candidates > values;
    indices = hn::IfThenElse(hn::RebindMask(IntTag(), wins), places, indices);
    values = hn::IfThenElse(wins, candidates, values);
  }

  Floats values;
  Ints indices;
};

HWY_INLINE void StoreIndex(const ArgExtremeArgs& args, int64_t at,
                           int32_t index) {
  if (args.gives_int64) {
    static_cast<int64_t*>(args.output)[at] = index;
  } else {
    static_cast<int32_t*>(args.output)[at] = index;
  }
}

template <typename T>
HWY_INLINE int32_t FindInRow(const T* row, int32_t extent, float sign) {
  Leaders leaders = {Splat(row[0] * sign), SplatInt(0)};
  const Ints lanes = hn::Iota(IntTag(), 0);
  for (int32_t i = 0; i < extent; i += kLanes) {
    const Floats candidates = LoadUpTo(row + i, extent - i) * Splat(sign);
    leaders.Take(FillAfter(candidates, extent - i, -kInfinity),
                 lanes + SplatInt(i));
  }
  const auto beaten = hn::RebindMask(
      IntTag(), leaders.values < Largest::OfLanes(leaders.values));
  return hn::GetLane(hn::MinOfLanes(
      IntTag(), hn::IfThenElse(beaten, SplatInt(extent), leaders.indices)));
}

template <typename T>
void Find(const ArgExtremeArgs& given) {
  const ArgExtremeArgs args = given;  // A copy, which no store can change.
  const float sign = args.minimum ? -1 : 1;
  for (int64_t outer = 0; outer < args.outer; ++outer) {
    const T* in =
        static_cast<const T*>(args.input) + outer * args.extent * args.inner;
    if (args.inner == 1) {
      StoreIndex(args, outer, FindInRow(in, args.extent, sign));
      continue;
    }
    for (int64_t c = 0; c < args.inner; c += kLanes) {
      const int64_t left = args.inner - c;
      Leaders leaders = {LoadUpTo(in + c, left) * Splat(sign), SplatInt(0)};
      for (int32_t i = 1; i < args.extent; ++i) {
        leaders.Take(LoadUpTo(in + i * args.inner + c, left) * Splat(sign),
                     SplatInt(i));
      }
      int32_t indices[kLanes];
      hn::StoreU(leaders.indices, IntTag(), indices);
      for (int lane = 0; lane < kLanes && lane < left; ++lane) {
        StoreIndex(args, outer * args.inner + c + lane, indices[lane]);
      }
    }
  }
}

}  // namespace

extern constinit const ArgExtremeKernels kArgExtremeKernels = {
    kIsaName, kIsa, Find<float>, Find<int8_t>};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
