#include "hwy/highway.h"
#include "ops/kernels/movement/runs.h"
#include "ops/kernels/movement/transpose.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

#if HWY_TARGET == HWY_SCALAR

template <typename T>
bool TransposeInVectors(const TransposeArgs& /*args*/) {
  return false;
}

#else

namespace hn = hwy::HWY_NAMESPACE;

template <typename T>
HWY_INLINE const T* Source(const TransposeArgs& args, int64_t row,
                           int64_t column) {
  return reinterpret_cast<const T*>(args.from + column * args.from_stride +
                                    row * int64_t{sizeof(T)});
}

template <typename T>
HWY_INLINE T* Target(const TransposeArgs& args, int64_t row, int64_t column) {
  return reinterpret_cast<T*>(args.to + row * args.to_stride +
                              column * int64_t{sizeof(T)});
}

// Calls `body` at each multiple of `kStep`. The last call moves back to end at
// `count`, and repeats some work, so that no scalar tail is needed.
template <int kStep, typename Body>
HWY_INLINE void ForEachStep(int64_t count, const Body& body) {
  for (int64_t i = 0; i < count; i += kStep) body(HWY_MIN(i, count - kStep));
}

// Zipping the first half of n vectors with the second, log2(n) times over,
// transposes them.
template <typename T, int kLanes>
void TransposeSquares(const TransposeArgs args) {
  const hn::FixedTag<T, kLanes> d;
  ForEachStep<kLanes>(args.rows, [&](int64_t row) {
    ForEachStep<kLanes>(args.columns, [&](int64_t column) {
      hn::Vec<decltype(d)> v[kLanes];
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        v[i] = hn::LoadU(d, Source<T>(args, row, column + i));
      }
#pragma GCC unroll 4
      for (int round = 1; round < kLanes; round *= 2) {
        hn::Vec<decltype(d)> zipped[kLanes];
#pragma GCC unroll 8
        for (int i = 0; i < kLanes / 2; ++i) {
          zipped[2 * i] = hn::InterleaveLower(d, v[i], v[i + kLanes / 2]);
          zipped[2 * i + 1] = hn::InterleaveUpper(d, v[i], v[i + kLanes / 2]);
        }
#pragma GCC unroll 16
        for (int i = 0; i < kLanes; ++i) v[i] = zipped[i];
      }
#pragma GCC unroll 16
      for (int i = 0; i < kLanes; ++i) {
        hn::StoreU(v[i], d, Target<T>(args, row + i, column));
      }
    });
  });
}

// Planes to pixels of a few channels.
template <typename T, int kChannels>
void Interleave(const TransposeArgs args) {
  const hn::Full128<T> d;
  ForEachStep<16 / sizeof(T)>(args.rows, [&](int64_t row) {
    const auto load = [&](int channel) {
      return hn::LoadU(d, Source<T>(args, row, channel));
    };
    T* to = Target<T>(args, row, 0);
    if constexpr (kChannels == 2) {
      hn::StoreInterleaved2(load(0), load(1), d, to);
    } else if constexpr (kChannels == 3) {
      hn::StoreInterleaved3(load(0), load(1), load(2), d, to);
    } else {
      hn::StoreInterleaved4(load(0), load(1), load(2), load(3), d, to);
    }
  });
}

// Pixels of a few channels to planes.
template <typename T, int kChannels>
void Deinterleave(const TransposeArgs args) {
  const hn::Full128<T> d;
  ForEachStep<16 / sizeof(T)>(args.columns, [&](int64_t column) {
    hn::Vec<decltype(d)> v[kChannels];
    const T* from = Source<T>(args, 0, column);
    if constexpr (kChannels == 2) {
      hn::LoadInterleaved2(d, from, v[0], v[1]);
    } else if constexpr (kChannels == 3) {
      hn::LoadInterleaved3(d, from, v[0], v[1], v[2]);
    } else {
      hn::LoadInterleaved4(d, from, v[0], v[1], v[2], v[3]);
    }
#pragma GCC unroll 4
    for (int i = 0; i < kChannels; ++i) {
      hn::StoreU(v[i], d, Target<T>(args, i, column));
    }
  });
}

template <typename T, int kChannels>
bool TransposeChannels(const TransposeArgs& args) {
  constexpr int kLanes = 16 / sizeof(T);
  constexpr int kPixelBytes = kChannels * sizeof(T);
  if (args.columns == kChannels && args.to_stride == kPixelBytes &&
      args.rows >= kLanes) {
    Interleave<T, kChannels>(args);
    return true;
  }
  if (args.rows == kChannels && args.from_stride == kPixelBytes &&
      args.columns >= kLanes) {
    Deinterleave<T, kChannels>(args);
    return true;
  }
  return false;
}

// Returns false, having done nothing, if the matrix is too narrow.
template <typename T>
bool TransposeInVectors(const TransposeArgs& args) {
  constexpr int kLanes = 16 / sizeof(T);
  const int64_t narrowest = HWY_MIN(args.rows, args.columns);
  if (narrowest >= kLanes) {
    TransposeSquares<T, kLanes>(args);
    return true;
  }
  if constexpr (sizeof(T) < 4) {
    if (narrowest >= kLanes / 2) {
      TransposeSquares<T, kLanes / 2>(args);
      return true;
    }
  }
  if constexpr (sizeof(T) == 1) {
    if (TransposeChannels<T, 4>(args)) return true;
  }
  return TransposeChannels<T, 3>(args) || TransposeChannels<T, 2>(args);
}

#endif

}  // namespace

void TransposeMatrix(const TransposeArgs& args) {
  const int64_t size = args.element_bytes;
  const bool done = size == 1   ? TransposeInVectors<uint8_t>(args)
                    : size == 2 ? TransposeInVectors<uint16_t>(args)
                                : TransposeInVectors<uint32_t>(args);
  if (done) return;
  CopyRuns(args.from, args.to, size, {args.columns, args.from_stride, size},
           {args.rows, size, args.to_stride});
}

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
