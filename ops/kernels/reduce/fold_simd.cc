#include <type_traits>

#include "ops/kernels/elementwise/writers.h"
#include "ops/kernels/reduce/combiners.h"
#include "ops/kernels/reduce/fold.h"
#include "ops/kernels/selection.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

// Gives `accumulator` the address of each of a window's taps.
template <typename T, typename Accumulator>
HWY_INLINE void VisitTaps(const FoldArgs& args, const T* window,
                          Accumulator& accumulator) {
  for (int64_t row = 0; row < args.rows.count; ++row) {
    const T* first = window + row * args.rows.stride;
    for (int64_t column = 0; column < args.columns.count; ++column) {
      accumulator.Take(first + column * args.columns.stride);
    }
  }
}

// Holds `kVectors` vectors of channels, of which the last may be partial.
template <typename Combiner, int kVectors>
struct FloatAccumulator {
  HWY_INLINE explicit FloatAccumulator(int64_t channels = kLanes)
      : quad(SplatQuad(Combiner::kStart)), last_channels(channels) {}

  template <typename T>
  HWY_INLINE void Take(const T* tap) {
    WEEBILL_UNROLL
    for (int v = 0; v < kVectors; ++v) {
      const Floats x =
          LoadUpTo(tap + v * kLanes, v + 1 < kVectors ? kLanes : last_channels);
      quad.v[v] = Combiner::Combine(x, quad.v[v]);
    }
  }

  Quad quad;
  int64_t last_channels;
};

#if HWY_TARGET != HWY_SCALAR
// Sums bytes in 16 bits, which takes a quarter of the instructions.
struct ShortAccumulator {
  static constexpr int64_t kMostTaps = 256;
  using Tag = hn::ScalableTag<int16_t>;

  HWY_INLINE void Take(const int8_t* tap) {
    const hn::Rebind<int8_t, Tag> bytes;
    low = low + hn::PromoteTo(Tag(), hn::LoadU(bytes, tap));
    high = high + hn::PromoteTo(Tag(), hn::LoadU(bytes, tap + 2 * kLanes));
  }

  HWY_INLINE Quad Sums() const {
    const hn::Half<Tag> half;
    return {{ToFloats(hn::PromoteTo(IntTag(), hn::LowerHalf(half, low))),
             ToFloats(hn::PromoteTo(IntTag(), hn::UpperHalf(half, low))),
             ToFloats(hn::PromoteTo(IntTag(), hn::LowerHalf(half, high))),
             ToFloats(hn::PromoteTo(IntTag(), hn::UpperHalf(half, high)))}};
  }

  hn::Vec<Tag> low;
  hn::Vec<Tag> high;
};
#endif

template <typename Combiner, typename T>
HWY_INLINE Quad FoldQuad(const FoldArgs& args, const T* window) {
#if HWY_TARGET != HWY_SCALAR
  if constexpr (sizeof(T) == 1) {
    if (args.rows.count * args.columns.count <= ShortAccumulator::kMostTaps) {
      const auto zero = hn::Zero(ShortAccumulator::Tag());
      ShortAccumulator shorts = {zero, zero};
      VisitTaps(args, window, shorts);
      return shorts.Sums();
    }
  }
#endif
  FloatAccumulator<Combiner, 4> floats;
  VisitTaps(args, window, floats);
  return floats.quad;
}

template <typename Combiner>
HWY_INLINE Floats Finish(const FoldArgs& args, Floats v) {
  return std::is_same_v<Combiner, Sum>
             ? (v + Splat(args.offset)) * Splat(args.factor)
             : v;
}

template <typename Combiner, int kVectors, typename In, typename Out>
HWY_INLINE void FoldVectors(const FoldArgs& args, const In* window,
                            int64_t last_channels, const Writer<Out>& writer,
                            Out* out) {
  FloatAccumulator<Combiner, kVectors> floats(last_channels);
  VisitTaps(args, window, floats);
  WEEBILL_UNROLL
  for (int v = 0; v < kVectors; ++v) {
    writer.WriteUpTo(Finish<Combiner>(args, floats.quad.v[v]), out + v * kLanes,
                     v + 1 < kVectors ? kLanes : last_channels);
  }
}

template <typename Combiner, typename In, typename Out>
void Fold(const FoldArgs& given) {
  const FoldArgs args = given;  // A copy, which no store can change.
  const Writer<Out> writer(args.range);
  const bool along_row =
      args.channels == 1 && args.rows.count == 1 && args.columns.stride == 1;
  for (int64_t w = 0; w < args.windows.count; ++w) {
    const In* window =
        static_cast<const In*>(args.input) + w * args.windows.stride;
    Out* out = static_cast<Out*>(args.output) + w * args.output_stride;
    if (along_row) {
      writer.WriteUpTo(
          Finish<Combiner>(args, FoldRow<Combiner>(window, args.columns.count)),
          out, 1);
      continue;
    }
    int64_t c = 0;
    for (; c + kQuadLanes <= args.channels; c += kQuadLanes) {
      Quad quad = FoldQuad<Combiner>(args, window + c);
      WEEBILL_UNROLL
      for (Floats& v : quad.v) v = Finish<Combiner>(args, v);
      writer.Write(quad, out + c);
    }
    if (c + 2 * kLanes <= args.channels) {
      FoldVectors<Combiner, 2>(args, window + c, kLanes, writer, out + c);
      c += 2 * kLanes;
    }
    for (; c < args.channels; c += kLanes) {
      FoldVectors<Combiner, 1>(args, window + c, args.channels - c, writer,
                               out + c);
    }
  }
}

// A pool's usual windows, without a loop over their taps. The last vector of
// channels may overlap the one before.
template <typename Combiner, int kSide>
void FoldSquares(const FoldArgs& given) {
  const FoldArgs args = given;
  const Writer<float> writer(args.range);
  const int64_t last = args.channels - kLanes;
  for (int64_t w = 0; w < args.windows.count; ++w) {
    const float* window =
        static_cast<const float*>(args.input) + w * args.windows.stride;
    float* out = static_cast<float*>(args.output) + w * args.output_stride;
    for (int64_t c = 0; c < args.channels; c += kLanes) {
      const int64_t at = c < last ? c : last;
      Floats folded = Splat(Combiner::kStart);
      WEEBILL_UNROLL
      for (int tap = 0; tap < kSide * kSide; ++tap) {
        const int64_t offset =
            tap / kSide * args.rows.stride + tap % kSide * args.columns.stride;
        folded = Combiner::Combine(Load(window + offset + at), folded);
      }
      writer.WriteUpTo(Finish<Combiner>(args, folded), out + at, kLanes);
    }
  }
}

template <typename Combiner>
void FoldFloats(const FoldArgs& args) {
  const int64_t side =
      args.rows.count == args.columns.count && args.channels >= kLanes
          ? args.rows.count
          : 0;
  if (side == 2) return FoldSquares<Combiner, 2>(args);
  if (side == 3) return FoldSquares<Combiner, 3>(args);
  Fold<Combiner, float, float>(args);
}

template <typename Combiner, typename Tag>
struct ByteAccumulator {
  HWY_INLINE void Take(const int8_t* tap) {
    best = Combiner::Combine(hn::LoadU(Tag(), tap), best);
  }
  hn::Vec<Tag> best;
};

// Takes the widest vectors, of at most `kBytes`, that the channels fill. The
// last one may overlap the one before.
template <typename Combiner, int kBytes = kQuadLanes>
void FoldBytes(const FoldArgs& given) {
  using Tag = hn::CappedTag<int8_t, kBytes>;
  constexpr auto kWidth = static_cast<int64_t>(hn::MaxLanes(Tag()));
  if constexpr (kWidth > 1) {
    if (given.channels < kWidth)
      return FoldBytes<Combiner, (kWidth > 8 ? kWidth / 2 : 1)>(given);
  }
  const FoldArgs args = given;
  const auto min = hn::Set(Tag(), static_cast<int8_t>(args.range.min));
  const auto max = hn::Set(Tag(), static_cast<int8_t>(args.range.max));
  for (int64_t w = 0; w < args.windows.count; ++w) {
    const auto* window =
        static_cast<const int8_t*>(args.input) + w * args.windows.stride;
    auto* out = static_cast<int8_t*>(args.output) + w * args.output_stride;
    for (int64_t c = 0; c < args.channels; c += kWidth) {
      const int64_t at =
          c + kWidth <= args.channels ? c : args.channels - kWidth;
      ByteAccumulator<Combiner, Tag> bytes = {Combiner::kStart < 0 ? min : max};
      VisitTaps(args, window + at, bytes);
      hn::StoreU(hn::Clamp(bytes.best, min, max), Tag(), out + at);
    }
  }
}

}  // namespace

extern constinit const FoldKernels kFoldKernels = {
    .name = kIsaName,
    .isa = kIsa,
    .sum = FoldFloats<Sum>,
    .maximum = FoldFloats<Largest>,
    .minimum = Fold<Smallest, float, float>,
    .sum_int8 = IfQuantized(Fold<Sum, int8_t, int8_t>),
    .sum_int8_to_float = IfQuantized(Fold<Sum, int8_t, float>),
    .sum_float_to_int8 = IfQuantized(Fold<Sum, float, int8_t>),
    .maximum_int8 = IfQuantized(FoldBytes<Largest>),
    .minimum_int8 = IfQuantized(FoldBytes<Smallest>),
};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
