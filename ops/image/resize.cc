#include "ops/image/resize.h"

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <string>
#include <utility>

#include "memory/block.h"
#include "ops/elementwise/maps/flat_range.h"
#include "ops/elementwise/operand_types.h"
#include "ops/elementwise/prepared_epilogue.h"
#include "ops/kernels/image/bilinear.h"
#include "ops/kernels/movement/runs.h"
#include "ops/reference/image/resize.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using reference::ResizeAxis;
using reference::ResizeSource;

// Each call works out the taps along a row afresh, so tiles are few and large.
constexpr int64_t kTilesPerThread = 4;

// A thread's scratch holds the taps, and then two stretched rows.
struct Geometry {
  int64_t rows;  // Of all the output's images.
  int64_t rows_per_tile;
  int64_t row_size;
  size_t taps_bytes;
  size_t stretched_bytes;
};

// The two input rows that were stretched last.
class StretchedRows {
 public:
  StretchedRows(const RunContext& in, const BilinearMicrokernels* microkernels)
      : in_(in), microkernels_(microkernels) {}

  // Stretches `row` unless it is there already, and never drops `other`.
  const float* Get(const void* row, const void* other) {
    const auto& g = in_.geometry<Geometry>();
    const int slot =
        held_[0] == row || (held_[1] != row && held_[0] != other) ? 0 : 1;
    auto* stretched =
        reinterpret_cast<float*>(static_cast<std::byte*>(in_.scratch) +
                                 g.taps_bytes + slot * g.stretched_bytes);
    if (std::exchange(held_[slot], row) != row) {
      microkernels_->stretch(row, static_cast<const BilinearTap*>(in_.scratch),
                             in_.output().shape[2], in_.output().shape[3],
                             stretched);
    }
    return stretched;
  }

 private:
  const RunContext& in_;
  const BilinearMicrokernels* microkernels_;
  const void* held_[2] = {};
};

void CopyNearest(const void* row, std::span<const BilinearTap> taps,
                 int64_t element_size, int64_t channels, void* output) {
  const auto* from = static_cast<const std::byte*>(row);
  const int64_t bytes = channels * element_size;
  WithRunCopier(bytes, [=](auto copy) {
    auto* to = static_cast<std::byte*>(output);
    for (const BilinearTap& tap : taps) {
      copy(from + tap.low * element_size, to, bytes);
      to += bytes;
    }
  });
}

class ResizeKernel final : public Kernel {
 public:
  ResizeKernel(const schema::ResizeT& attrs, PreparedEpilogue epilogue,
               const PrepareContext& in)
      : attrs_(attrs), epilogue_(std::move(epilogue)) {
    if (attrs.method == schema::ResizeMethod::kNearest) return;
    const BilinearKernels& kernels = ChooseRow(BilinearKernelTable(), in.isa());
    bilinear_ = in.type(0).element == ElementType::kInt8 ? &kernels.int8
                                                         : &kernels.float32;
    name_ = absl::StrCat("bilinear ", kernels.name);
  }

  std::string_view name() const override { return name_; }
  size_t geometry_bytes() const override { return sizeof(Geometry); }

  Steps Plan(const PlanContext& in) const override {
    const Extents output = in.output().shape;
    auto& g = in.NewGeometry<Geometry>();
    g.rows = output[0] * output[1];
    g.rows_per_tile = DivideRoundingUp(
        g.rows, in.threads == 1 ? 1 : in.threads * kTilesPerThread);
    g.row_size = output[2] * output[3];
    g.taps_bytes = memory::AlignUp(output[2] * sizeof(BilinearTap));
    g.stretched_bytes =
        bilinear_ == nullptr
            ? 0
            : memory::AlignUp((g.row_size + kStretchedRowSlack) *
                              sizeof(float));
    return Step{.tiles = DivideRoundingUp(g.rows, g.rows_per_tile),
                .cost = g.rows * (g.row_size / 6 + output[2] / 2),
                .scratch_per_thread = g.taps_bytes + 2 * g.stretched_bytes};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const auto& g = in.geometry<Geometry>();
    const Tensor& input = in.input(0);
    const Tensor& output = in.output();
    const std::span<const BilinearTap> taps = MakeTaps(in);
    const ResizeAxis height(attrs_, input.shape[1], output.shape[1]);
    const int64_t end = std::min(tiles.end * g.rows_per_tile, g.rows);
    StretchedRows stretched(in, bilinear_);
    for (int64_t row = tiles.begin * g.rows_per_tile; row < end; ++row) {
      const auto input_row = [&](int64_t y) {
        const int64_t first_pixel =
            (row / output.shape[1] * input.shape[1] + y) * input.shape[2];
        return ElementAt(input.data, *input.encoding,
                         first_pixel * input.shape[3]);
      };
      const ResizeSource y = height.SourceOf(row % output.shape[1]);
      const void* top = input_row(y.low);
      const void* bottom = input_row(y.high);
      void* out = ElementAt(output.data, *output.encoding, row * g.row_size);
      if (bilinear_ == nullptr) {
        CopyNearest(top, taps, ElementSize(input.element()), input.shape[3],
                    out);
      } else {
        const float* upper = stretched.Get(top, bottom);
        bilinear_->blend(upper, stretched.Get(bottom, top), y.weight,
                         g.row_size, out);
      }
      epilogue_.ApplyToRange(in, row * g.row_size, (row + 1) * g.row_size);
    }
    return absl::OkStatus();
  }

 private:
  std::span<const BilinearTap> MakeTaps(const RunContext& in) const {
    const Extents output = in.output().shape;
    const ResizeAxis width(attrs_, in.input(0).shape[2], output[2]);
    const std::span taps(static_cast<BilinearTap*>(in.scratch), output[2]);
    for (int64_t x = 0; x < output[2]; ++x) {
      const ResizeSource source = width.SourceOf(x);
      taps[x] = {source.low * output[3], source.high * output[3],
                 source.weight};
    }
    return taps;
  }

  schema::ResizeT attrs_;
  PreparedEpilogue epilogue_;
  const BilinearMicrokernels* bilinear_ =
      nullptr;  // Null for the nearest pixel.
  std::string name_ = "nearest";
};

absl::Status CheckMethod(const schema::ResizeT& attrs, const InferContext& in) {
  using enum ElementType;
  if (attrs.rounding > (attrs.method == schema::ResizeMethod::kNearest
                            ? schema::ResizeRounding::MAX
                            : schema::ResizeRounding::kByCorners)) {
    return Invalid("the method has no rounding rule ",
                   static_cast<int>(attrs.rounding));
  }
  if (attrs.method == schema::ResizeMethod::kNearest) {
    if (!attrs.fixed_point_step) return absl::OkStatus();
    return Invalid("a fixed-point step is for bilinear resizing alone");
  }
  if (attrs.method != schema::ResizeMethod::kBilinear) {
    return Unsupported("there is no resizing method ",
                       static_cast<int>(attrs.method));
  }
  if (attrs.align_corners && attrs.half_pixel_centers) {
    return Invalid(
        "align_corners and half_pixel_centers are both set, but at most one "
        "may be");
  }
  return in.ExpectElement(0, {kFloat32, kFloat16, kInt8, kUint8, kInt16});
}

}  // namespace

absl::StatusOr<TensorTypes> Resize::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(2));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 4));
  WEEBILL_RETURN_IF_ERROR(CheckMethod(attrs, in));
  if (in.type(0).quantized())
    WEEBILL_RETURN_IF_ERROR(ExpectReal(in.type(0), "the input"));
  WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in.type(0), in.result()));
  Shape shape = in.shape(0);
  for (const int axis : {1, 2}) {
    const Dim& extent = in.dims()[axis - 1];
    WEEBILL_RETURN_IF_ERROR(
        in.RequireAtLeast(extent, 0, "the new height or width"));
    WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(shape[axis], Min(extent, 1),
                                              "the input's height or width"));
    shape[axis] = extent;
  }
  return TensorTypes{{in.result(), std::move(shape)}};
}

KernelOr Resize::Prepare(const PrepareContext& in) const {
  const ElementType element = in.type(0).element;
  const bool tuned = attrs.method == schema::ResizeMethod::kNearest ||
                     element == ElementType::kFloat32 ||
                     element == ElementType::kInt8;
  if (in.wants_reference() || !tuned) {
    return MakeSerialKernel([attrs = attrs](const RunContext& run) {
      reference::Resize(attrs, run.input(0), run.output());
      return absl::OkStatus();
    });
  }
  WEEBILL_ASSIGN_OR_RETURN(
      PreparedEpilogue prepared,
      PreparedEpilogue::Make(epilogue, in, MicrokernelStages::kNone));
  return std::make_unique<ResizeKernel>(attrs, std::move(prepared), in);
}

}  // namespace weebill::ops
