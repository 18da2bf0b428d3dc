#include "ops/image/pool.h"

#include <algorithm>
#include <string>
#include <utility>

#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/operand_types.h"
#include "ops/elementwise/prepared_epilogue.h"
#include "ops/reduce/fold_kernel.h"
#include "ops/reference/image/pool.h"
#include "ops/reference/reduce/reduce.h"
#include "ops/reference/watch.h"
#include "ops/serial_kernel.h"
#include "ops/window.h"

namespace weebill::ops {
namespace {

using reference::InsideTaps;
using reference::PoolAxis;

schema::ReduceFunction AsReduction(schema::PoolFunction function) {
  if (function == schema::PoolFunction::kMaximum)
    return schema::ReduceFunction::kMaximum;
  return function == schema::PoolFunction::kSum ? schema::ReduceFunction::kSum
                                                : schema::ReduceFunction::kMean;
}

PoolAxis BindAxis(const schema::Window& window, int64_t taps, int64_t input,
                  int64_t output) {
  return {input, taps, window.stride(), window.dilation(),
          PadBefore(window, input, output, taps)};
}

struct Axes {
  PoolAxis height;
  PoolAxis width;
};

Axes BindAxes(const schema::PoolT& attrs, Extents input, Extents output) {
  return {BindAxis(attrs.height, attrs.filter_height, input[1], output[1]),
          BindAxis(attrs.width, attrs.filter_width, input[2], output[2])};
}

// Whether there is one window, which covers the whole image.
bool IsGlobal(const schema::PoolT& attrs, const PrepareContext& in) {
  const Shape& input = in.shape(0);
  const Shape& output = in.output_type().shape;
  if (!input[1].is_static() || !input[2].is_static() || output[1] != 1 ||
      output[2] != 1)
    return false;
  const int64_t image[] = {1, input[1].value(), input[2].value()};
  const int64_t pixel[] = {1, 1, 1};
  const Axes axes = BindAxes(attrs, image, pixel);
  const int64_t taps = axes.height.Inside(0).count * axes.width.Inside(0).count;
  return taps > 0 && taps == image[1] * image[2];
}

// Each row of the output is a tile.
class PoolKernel final : public Kernel {
 public:
  PoolKernel(const schema::PoolT& attrs, PreparedEpilogue epilogue,
             const PrepareContext& in)
      : attrs_(attrs),
        epilogue_(std::move(epilogue)),
        microkernel_(DirectFold(AsReduction(attrs.function), in)),
        name_(absl::StrCat("pool ",
                           ChooseRow(FoldKernelTable(), in.isa()).name)) {}

  std::string_view name() const override { return name_; }
  size_t geometry_bytes() const override { return sizeof(Axes); }

  Steps Plan(const PlanContext& in) const override {
    const Extents output = in.output().shape;
    in.NewGeometry<Axes>() = BindAxes(attrs_, in.input(0).shape, output);
    const int64_t taps = std::min<int64_t>(
        int64_t{attrs_.filter_height} * attrs_.filter_width, 1024);
    return Step{.tiles = output[0] * output[1],
                .cost = in.output().size() * (taps + 4) / 24};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const PoolAxis& width = in.geometry<Axes>().width;
    const int64_t columns = in.output().shape[2];
    const int64_t row_size = columns * in.output().shape[3];
    // Windows before this one end inside the image.
    const int64_t slack =
        width.size + width.pad_before - (width.taps - 1) * width.dilation;
    const int64_t whole_end =
        std::min(DivideRoundingUp(slack, width.stride), columns);
    // A window may be as large as the image, so its work is watched, and one
    // call takes only so many.
    constexpr int64_t kMostTermsInCall = int64_t{1} << 24;
    const int64_t terms =
        std::min(in.input(0).shape[1], in.geometry<Axes>().height.taps) *
            std::min(width.size, width.taps) * in.output().shape[3] +
        1;
    const int64_t most_windows = kMostTermsInCall / terms + 1;
    Watch watch(in.stopper);
    for (int64_t row = tiles.begin; row < tiles.end; ++row) {
      for (int64_t x = 0; x < columns;) {
        const InsideTaps xs = width.Inside(x);
        const int64_t windows =
            xs.count == width.taps ? std::min(whole_end - x, most_windows) : 1;
        if (watch.MustStop(windows * terms / 16)) return absl::OkStatus();
        PoolWindows(in, row, x, windows, xs);
        x += windows;
      }
      epilogue_.ApplyToRange(in, row * row_size, (row + 1) * row_size);
    }
    return absl::OkStatus();
  }

 private:
  // Neighbouring windows that have as many taps inside as the first, at `x`.
  void PoolWindows(const RunContext& in, int64_t row, int64_t x,
                   int64_t windows, InsideTaps xs) const {
    const auto& [height, width] = in.geometry<Axes>();
    const Encoding& encoding = *in.input(0).encoding;
    const Extents output = in.output().shape;
    const int64_t channels = output[3];
    const InsideTaps ys =
        xs.count == 0 ? InsideTaps{} : height.Inside(row % output[1]);
    const int64_t taps = ys.count * xs.count;
    const int64_t first_pixel =
        (row / output[1] * height.size + ys.first) * width.size + xs.first;
    const int64_t pixel_stride = taps == 0 ? 0 : channels;
    microkernel_(
        {.input =
             ElementAt(in.input(0).data, encoding, first_pixel * pixel_stride),
         .output = ElementAt(in.output().data, encoding,
                             (row * output[2] + x) * channels),
         .channels = channels,
         .windows = {windows, width.stride * pixel_stride},
         .output_stride = channels,
         .rows = {ys.count, height.dilation * width.size * pixel_stride},
         .columns = {xs.count, width.dilation * pixel_stride},
         .offset = static_cast<float>(-taps * encoding.zero_point()),
         .factor = reference::SumFactor(
             encoding, encoding, reference::PoolDivisor(attrs_.function, taps)),
         .range = {epilogue_.min(), epilogue_.max(), encoding.zero_point()}});
  }

  schema::PoolT attrs_;
  PreparedEpilogue epilogue_;
  FoldMicrokernel microkernel_;
  std::string name_;
};

absl::Status CheckPoolTypes(const schema::PoolT& attrs,
                            const InferContext& in) {
  WEEBILL_RETURN_IF_ERROR(ExpectReal(in.type(0), "the input"));
  if (!attrs.fixed_point) return ExpectSameEncoding(in.type(0), in.result());
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectElement(0, {ElementType::kInt8, ElementType::kInt16}));
  if (attrs.function != schema::PoolFunction::kAverage ||
      in.result().element != in.type(0).element) {
    return Invalid("a pool in fixed point must average, and keep the type");
  }
  return ExpectReal(in.result(), "the result");
}

KernelOr PrepareFixedPointAverage(const Pool& pool, const PrepareContext& in) {
  WEEBILL_ASSIGN_OR_RETURN(
      PreparedEpilogue prepared,
      PreparedEpilogue::Make(pool.epilogue, in, MicrokernelStages::kNone));
  return MakeSerialKernel([attrs = pool.attrs, result = in.result(),
                           after = std::move(prepared)](const RunContext& run) {
    const Tensor& output = run.output();
    const Axes axes = BindAxes(attrs, run.input(0).shape, output.shape);
    reference::FixedPointAverage(axes.height, axes.width, run.input(0),
                                 {output.data, output.shape, &result},
                                 run.stopper);
    after.ApplyToRange(run, 0, output.size());
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<TensorTypes> Pool::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 4));
  WEEBILL_RETURN_IF_ERROR(CheckPoolTypes(attrs, in));
  if (attrs.function > schema::PoolFunction::MAX) {
    return Unsupported("there is no pool function ",
                       static_cast<int>(attrs.function));
  }
  Shape shape = in.shape(0);
  WEEBILL_ASSIGN_OR_RETURN(
      shape[1],
      WindowOutput(attrs.height, shape[1], attrs.filter_height, "height"));
  WEEBILL_ASSIGN_OR_RETURN(shape[2], WindowOutput(attrs.width, shape[2],
                                                  attrs.filter_width, "width"));
  return TensorTypes{{in.result(), std::move(shape)}};
}

KernelOr Pool::Prepare(const PrepareContext& in) const {
  if (attrs.fixed_point) return PrepareFixedPointAverage(*this, in);
  const schema::ReduceFunction reduction = AsReduction(attrs.function);
  if (!CanFold(reduction, in)) {
    return MakeSerialKernel([attrs = attrs](const RunContext& run) {
      const Axes axes = BindAxes(attrs, run.input(0).shape, run.output().shape);
      reference::Pool(attrs.function, axes.height, axes.width, run.input(0),
                      run.output(), run.stopper);
      return absl::OkStatus();
    });
  }
  if (IsGlobal(attrs, in)) return MakeFoldKernel(reduction, 1, 2, epilogue, in);
  WEEBILL_ASSIGN_OR_RETURN(
      PreparedEpilogue prepared,
      PreparedEpilogue::Make(epilogue, in, MicrokernelStages::kClamp));
  return std::make_unique<PoolKernel>(attrs, std::move(prepared), in);
}

}  // namespace weebill::ops
