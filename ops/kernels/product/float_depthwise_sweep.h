#ifndef WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_SWEEP_H_
#define WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_SWEEP_H_

// Depthwise convolution with a square filter. A sweep keeps the weights of one
// vector of channels in registers, as far as they go, and moves along a few
// lines of the output. It loads each input once, and adds it to all the sums
// that are still open.
//
// Taps are added column by column, whatever the sweep's length and height.

#include <cstdint>

#include "ops/kernels/inner_loop.h"
#include "ops/kernels/product/float_kernels.h"
#include "ops/kernels/product/float_vector.h"

namespace weebill::ops::float_depthwise {

// Some pixels of a line, and the input columns under them. With dilation, both
// lie that far apart. Offsets and the step are in bytes.
struct Span {
  int64_t step;
  int64_t output;
  int64_t output_end;
  int64_t input;  // The columns that are not padding.
  int64_t input_end;
  int64_t missing;  // The columns of padding before them.
};

// Output lines, and the input lines that they share.
struct LineGroup {
  static constexpr int kMostLines = 2;
  static constexpr int kMostInputs = 7;

  const float* inputs[kMostInputs];
  float* outputs[kMostLines];
};

template <typename V, int kTaps, int kStride, int kLines>
class Sweep {
 public:
  static constexpr int kInputs = (kLines - 1) * kStride + kTaps;
  static_assert(kLines <= LineGroup::kMostLines &&
                kInputs <= LineGroup::kMostInputs);

  // What does not fit in registers.
  struct Stack {
    typename V::Vec bias;
    typename V::Vec min;
    typename V::Vec max;
    typename V::Vec weights[kTaps * kTaps];
    typename V::Vec open[kTaps * kLines];
  };

  [[gnu::always_inline]] Sweep(const FloatDepthwise& conv, int64_t channel,
                               Stack& stack)
      : stack_(stack),
        channel_bytes_(4 * channel),
        prefetches_(conv.channels > 2 * kCacheLine &&
                    channel % kCacheLine < V::kLanes) {
    stack.bias =
        conv.bias == nullptr ? V::Splat(0) : V::Load(conv.bias + channel);
    const int64_t stride = conv.channels;
    const float* tap = conv.weights + channel;
    WEEBILL_UNROLL
    for (int i = 0; i < kTaps * kTaps; ++i) {
      if (i > 0 && i % 2 == 0) tap = Step<V>(tap, 2 * stride);
      (i < kHeld ? held_[i] : stack.weights[i]) = V::Load(tap + i % 2 * stride);
    }
  }

  [[gnu::always_inline]] void Run(const LineGroup& group, const Span& span,
                                  bool clamps) {
    WEEBILL_UNROLL
    for (int i = 0; i < kInputs; ++i) inputs_[i] = Hide<V>(group.inputs[i]);
    WEEBILL_UNROLL
    for (int i = 0; i < kLines; ++i) outputs_[i] = Hide<V>(group.outputs[i]);
    WEEBILL_UNROLL
    for (int i = 0; i < kOpen * kLines; ++i) sums_[i] = stack_.bias;
    step_ = span.step;
    in_end_ = span.input_end + channel_bytes_;
    in_ = span.input + channel_bytes_;
    out_ = span.output + channel_bytes_;

    // The first columns end no sum.
    WEEBILL_UNROLL
    for (int column = 0; column < kLead; ++column) {
      if (column >= span.missing && in_ != in_end_) AddColumn(column, 0);
    }
    while (MakePixels<0>(clamps)) {
    }
    // The last windows reach into the padding, so their sums are whole already.
    asm volatile("" : "+m"(stack_));
    const int64_t out_end = span.output_end + channel_bytes_;
    for (const Vec* open = stack_.open; out_ != out_end; open += kLines) {
      Vec values[kLines];
      WEEBILL_UNROLL
      for (int line = 0; line < kLines; ++line) values[line] = open[line];
      Emit(values, clamps);
    }
  }

 private:
  using Vec = typename V::Vec;
  static constexpr int kCacheLine = 16;  // In floats.
  static constexpr int kLead = kTaps - kStride;
  static constexpr int kOpen = (kTaps + kStride - 1) / kStride;
  // The most pixels whose windows end in the padding.
  static constexpr int kOverhang = (kTaps / 2 + kStride - 1) / kStride;
  // With registers to spare, a column is loaded ahead, for in-order cores.
  static constexpr bool kLoadsAhead = V::kRegisters > 16;
  static constexpr int kFree =
      V::kRegisters - kOpen * kLines - (kLoadsAhead ? kInputs + 2 : 1);
  static constexpr int kHeld = kFree < kTaps * kTaps ? kFree : kTaps * kTaps;

  // The compiler would otherwise load the stack once, and spill other things.
  [[gnu::always_inline]] void LeaveOnStack() {
    if constexpr (kFree < kTaps * kTaps + 3) asm volatile("" : "+m"(stack_));
  }

  // The sums take turns at being the oldest, so that none has to move.
  [[gnu::always_inline]] Vec& sum(int line, int age, int oldest) {
    return sums_[line * kOpen + (oldest + age) % kOpen];
  }

  // A pixel for each turn from `kOldest` on. Where the input ends, it leaves
  // the open sums on the stack, and returns false.
  template <int kOldest>
  [[gnu::always_inline]] bool MakePixels(bool clamps) {
    if (!TakeColumn(kLead, kOldest)) return false;
    if (kStride == 2 && !TakeColumn(kLead + 1, kOldest)) return false;
    Vec values[kLines];
    WEEBILL_UNROLL
    for (int line = 0; line < kLines; ++line) {
      values[line] = sum(line, 0, kOldest);
    }
    if (prefetches_) PrefetchNextChannels();
    Emit(values, clamps);
    WEEBILL_UNROLL
    for (int line = 0; line < kLines; ++line) {
      sum(line, 0, kOldest) = stack_.bias;
    }
    if constexpr (kOldest + 1 < kOpen) return MakePixels<kOldest + 1>(clamps);
    return true;
  }

  [[gnu::always_inline]] bool TakeColumn(int column, int oldest) {
    if (in_ != in_end_) [[likely]] {
      AddColumn(column, oldest);
      return true;
    }
    WEEBILL_UNROLL
    for (int i = 0; i < kOverhang * kLines; ++i) {
      stack_.open[i] = sum(i % kLines, i / kLines, oldest);
      // Or the exits would share their stores, and need the sums moved.
      asm volatile("" : "+m"(stack_.open[i]));
    }
    return false;
  }

  // `column` counts from the start of the oldest open sum's window.
  [[gnu::always_inline]] void AddColumn(int column, int oldest) {
    LeaveOnStack();
    Vec ahead[kInputs] = {};
    WEEBILL_UNROLL
    for (int i = 0; i < (kLoadsAhead ? kInputs : 0); ++i) {
      ahead[i] = V::Load(BytesOn<V>(inputs_[i], in_));
    }
    WEEBILL_UNROLL
    for (int i = 0; i < kInputs; ++i) {
      const Vec input =
          kLoadsAhead ? ahead[i] : V::Load(BytesOn<V>(inputs_[i], in_));
      WEEBILL_UNROLL
      for (int j = 0; j < kOpen * kLines; ++j) {
        const int y = i - j / kOpen * kStride;
        const int x = column - j % kOpen * kStride;
        if (y < 0 || y >= kTaps || x < 0) continue;
        const int tap = y * kTaps + x;
        const auto* spare =
            reinterpret_cast<const float*>(stack_.weights + tap);
        Vec& total = sum(j / kOpen, j % kOpen, oldest);
        // An index out of range, even where it is not used, makes Clang spill.
        const Vec& held = held_[static_cast<unsigned>(tap) % kHeld];
        total = tap < kHeld ? V::MulAdd(held, input, total)
                            : MulAddFrom<V>(input, spare, total);
      }
    }
    in_ = Hide<V>(in_ + step_);
  }

  // No hardware follows short walks in long steps. The upper lines are in cache
  // from the group before.
  [[gnu::always_inline]] void PrefetchNextChannels() const {
    WEEBILL_UNROLL
    for (int back = 1; back <= kStride; ++back) {
      const int64_t at = in_ - back * step_;
      WEEBILL_UNROLL
      for (int i = kInputs - kLines * kStride; i < kInputs; ++i) {
        __builtin_prefetch(BytesOn<V>(inputs_[i], at) + kCacheLine);
      }
    }
    WEEBILL_UNROLL
    for (float* line : outputs_)
      __builtin_prefetch(BytesOn<V>(line, out_) + kCacheLine, 1);
  }

  [[gnu::always_inline]] void Emit(Vec (&values)[kLines], bool clamps) {
    LeaveOnStack();
    if (clamps) {
      WEEBILL_UNROLL
      for (Vec& value : values) value = V::AtLeast(value, stack_.min);
      WEEBILL_UNROLL
      for (Vec& value : values) value = V::AtMost(value, stack_.max);
    }
    WEEBILL_UNROLL
    for (int line = 0; line < kLines; ++line) {
      V::Store(values[line], BytesOn<V>(outputs_[line], out_));
    }
    out_ = Hide<V>(out_ + step_);
  }

  Stack& stack_;
  int64_t channel_bytes_;
  bool prefetches_;
  // Offsets in bytes, which serve all lines.
  int64_t step_;
  int64_t in_;
  int64_t in_end_;
  int64_t out_;
  const float* inputs_[kInputs];
  float* outputs_[kLines];
  Vec held_[kHeld];
  Vec sums_[kLines * kOpen];
};

template <typename V, int kTaps, int kStride, int kLines>
WEEBILL_KEEP_SUMS_IN_PLACE [[gnu::noinline]] void SweepGroups(
    const FloatDepthwise& conv, const Span& span, const LineGroup* groups,
    const LineGroup* end) {
  using Sweeper = Sweep<V, kTaps, kStride, kLines>;
  typename Sweeper::Stack stack;
  stack.min = V::Splat(conv.min);
  stack.max = V::Splat(conv.max);
  const Bounds bounds = BoundsOf<V>(conv.min, conv.max);
  const bool clamps = bounds.has_min || bounds.has_max;
  const int64_t last_vector = conv.end_channel - V::kLanes;
  for (int64_t next = conv.first_channel; next < conv.end_channel;
       next += V::kLanes) {
    Sweeper sweep(conv, next < last_vector ? next : last_vector, stack);
    const LineGroup* group = groups;
    do {
      sweep.Run(*group, span, clamps);
    } while (++group != end);
  }
}

}  // namespace weebill::ops::float_depthwise

#endif  // WEEBILL_OPS_KERNELS_PRODUCT_FLOAT_DEPTHWISE_SWEEP_H_
