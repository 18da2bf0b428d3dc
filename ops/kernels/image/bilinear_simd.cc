#include "ops/kernels/elementwise/writers.h"
#include "ops/kernels/image/bilinear.h"

HWY_BEFORE_NAMESPACE();
namespace weebill::ops::WEEBILL_SIMD_TARGET {
namespace {

static_assert(kLanes <= kStretchedRowSlack);

template <typename Number>
HWY_INLINE Number Between(Number low, Number high, Number weight) {
  return low + (high - low) * weight;
}

template <typename T>
void Stretch(const void* row, const BilinearTap* taps, int64_t width,
             int64_t channels, float* out) {
  const auto* in = static_cast<const T*>(row);
  if (channels == 1) {
    for (int64_t x = 0; x < width; ++x) {
      out[x] =
          Between<float>(in[taps[x].low], in[taps[x].high], taps[x].weight);
    }
    return;
  }
  const int64_t rest = channels % kLanes;
  const int64_t whole = channels - rest;
  for (int64_t x = 0; x < width; ++x, out += channels) {
    const T* low = in + taps[x].low;
    const T* high = in + taps[x].high;
    const Floats weight = Splat(taps[x].weight);
    for (int64_t c = 0; c < whole; c += kLanes) {
      Store(Between(LoadUpTo(low + c, kLanes), LoadUpTo(high + c, kLanes),
                    weight),
            out + c);
    }
    // The next pixel writes over what this one spills.
    if (rest != 0) {
      Store(Between(LoadUpTo(low + whole, rest), LoadUpTo(high + whole, rest),
                    weight),
            out + whole);
    }
  }
}

template <typename AnyWriter>
HWY_INLINE void BlendWith(const AnyWriter& writer, const float* top,
                          const float* bottom, Floats weight, int64_t count,
                          void* output) {
  auto* out = static_cast<typename AnyWriter::Element*>(output);
  int64_t i = 0;
  for (; i + kQuadLanes <= count; i += kQuadLanes) {
    Quad quad = LoadQuad(top + i);
    WEEBILL_UNROLL
    for (int v = 0; v < 4; ++v)
      quad.v[v] = Between(quad.v[v], Load(bottom + i + v * kLanes), weight);
    writer.Write(quad, out + i);
  }
  for (; i < count; i += kLanes) {
    writer.WriteUpTo(Between(Load(top + i), Load(bottom + i), weight), out + i,
                     count - i);
  }
}

void BlendFloats(const float* top, const float* bottom, float weight,
                 int64_t count, void* output) {
  BlendWith(PlainWriter(), top, bottom, Splat(weight), count, output);
}

void BlendInt8(const float* top, const float* bottom, float weight,
               int64_t count, void* output) {
  BlendWith(Writer<int8_t>({-128, 127}), top, bottom, Splat(weight), count,
            output);
}

}  // namespace

extern constinit const BilinearKernels kBilinearKernels = {
    kIsaName,
    kIsa,
    {Stretch<float>, BlendFloats},
    {Stretch<int8_t>, BlendInt8}};

}  // namespace weebill::ops::WEEBILL_SIMD_TARGET
HWY_AFTER_NAMESPACE();
