#include "ops/signal/spectrum.h"

#include <algorithm>
#include <bit>

#include "ops/kernels/signal/fft.h"
#include "ops/reference/signal/spectrum.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

constexpr int64_t kMaxFftLength = int64_t{1} << 20;

// One step transforms the rows, and a second the columns of the result.
class RealFftKernel final : public Kernel {
 public:
  RealFftKernel(int64_t height, int64_t width, Constant column_table,
                Constant row_table)
      : height_(height),
        width_(width),
        row_fft_(width, row_table.data.get()),
        column_fft_(height, column_table.data.get()),
        tables_{std::move(column_table), std::move(row_table)} {}

  std::string_view name() const override { return "fft"; }

  Steps Plan(const PlanContext& in) const override {
    const int64_t count = in.input(0).size();
    Steps steps =
        Step{Groups(count / width_), 2 * count, row_fft_.scratch_bytes()};
    if (height_ > 1) {
      steps.Add({count / (height_ * width_) * Groups(bins()), 2 * count,
                 column_fft_.scratch_bytes()});
    }
    return steps;
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const int64_t rows = in.input(0).size() / width_;
    const int64_t stride = 2 * bins();
    float* output = in.output().as<float>();
    for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
      if (in.step == 0) {
        const int64_t row = tile * kLanes;
        row_fft_.RealRows(in.input(0).as<float>() + row * width_,
                          std::min(kLanes, rows - row), output + row * stride,
                          in.scratch);
      } else {
        const int64_t plane = tile / Groups(bins());
        const int64_t bin = tile % Groups(bins()) * kLanes;
        column_fft_.ComplexColumns(output + plane * height_ * stride + 2 * bin,
                                   stride, std::min(kLanes, bins() - bin),
                                   in.scratch);
      }
    }
    return absl::OkStatus();
  }

 private:
  static constexpr int64_t kLanes = Fft::kLanes;

  static int64_t Groups(int64_t count) { return (count + kLanes - 1) / kLanes; }
  int64_t bins() const { return width_ / 2 + 1; }

  int64_t height_;
  int64_t width_;
  Fft row_fft_;
  Fft column_fft_;
  Constant tables_[2];
};

absl::StatusOr<Constant> NewTable(const PrepareContext& in, int64_t length) {
  return in.NewWeights(Fft::TableBytes(length),
                       [&](void* table) { Fft::FillTable(length, table); });
}

}  // namespace

absl::StatusOr<TensorTypes> RealFft::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {ElementType::kFloat32}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 2, kMaxRank));
  Shape shape = in.shape(0);
  for (const Dim& length : std::span(shape).last(2)) {
    if (!length.is_static() || length.value() > kMaxFftLength ||
        !std::has_single_bit(static_cast<uint64_t>(length.value()))) {
      return Unsupported("a transform's length is ", length.ToString(),
                         ", but must be a static power of 2, up to ",
                         kMaxFftLength);
    }
  }
  shape.back() = shape.back().value() / 2 + 1;
  return TensorTypes{{ElementType::kComplex64, std::move(shape)}};
}

KernelOr RealFft::Prepare(const PrepareContext& in) const {
  const int64_t height = in.shape(0)[in.rank(0) - 2].value();
  const int64_t width = in.shape(0).back().value();
  if (!in.wants_reference() && width > 1) {
    WEEBILL_ASSIGN_OR_RETURN(Constant columns, NewTable(in, height));
    WEEBILL_ASSIGN_OR_RETURN(Constant rows, NewTable(in, width));
    return std::make_unique<RealFftKernel>(height, width, std::move(columns),
                                           std::move(rows));
  }
  using Number = std::complex<double>;
  return MakeSerialKernel(
      [](const RunContext& run) {
        reference::RealFft(run.input(0), static_cast<Number*>(run.scratch),
                           run.output(), run.stopper);
        return absl::OkStatus();
      },
      {.scratch = [plane = height * width](const PlanContext&) {
        return plane * sizeof(Number);
      }});
}

absl::StatusOr<TensorTypes> Fourier::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(
      in.ExpectElement(0, {ElementType::kFloat32, ElementType::kFloat64}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 2, kMaxRank));
  WEEBILL_RETURN_IF_ERROR(
      in.RequireEqual(in.shape(0).back(), 2, "the parts of a complex number")
          .status());
  WEEBILL_RETURN_IF_ERROR(
      in.RequireAtLeast(kMaxFftLength, in.shape(0)[in.rank(0) - 2],
                        "the limit on a transform's length"));
  return TensorTypes{in.type(0)};
}

KernelOr Fourier::Prepare(const PrepareContext& /*in*/) const {
  using Number = std::complex<double>;
  return MakeSerialKernel(
      [](const RunContext& run) {
        reference::Fourier(run.input(0), static_cast<Number*>(run.scratch),
                           run.output(), run.stopper);
        return absl::OkStatus();
      },
      {.scratch = [](const PlanContext& plan) {
        return reference::FourierRoom(plan.input(0).shape.last(2)[0]) *
               sizeof(Number);
      }});
}

absl::StatusOr<TensorTypes> ComplexPart::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {ElementType::kComplex64}));
  if (attrs.function > schema::ComplexFunction::MAX) {
    return Invalid("the function is ", static_cast<int>(attrs.function),
                   "; accepted: real, imaginary, magnitude");
  }
  return TensorTypes{{ElementType::kFloat32, in.shape(0)}};
}

KernelOr ComplexPart::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([function = attrs.function](const RunContext& run) {
    reference::ComplexPart(function, run.input(0), run.output());
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
