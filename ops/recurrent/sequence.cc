#include "ops/recurrent/sequence.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ops/reference/recurrent/cell_math.h"
#include "ops/reference/recurrent/fixed_point.h"

namespace weebill::ops {
namespace {

// Enough to fill a product's tile, and few enough to stay in the cache.
constexpr int64_t kMostRowsPerTile = 12;
// A product with one row is bound by its loads.
constexpr double kProductsPerNanosecond = 16;
constexpr double kNanosecondsPerGate = 1;
constexpr double kHighestCost = 1e15;

constexpr CellMath kReferenceMath = {
    .name = "reference",
    .isa = Isa::kReference,
    .sigmoid = reference::SigmoidRow,
    .tanh = reference::TanhRow,
    .multiply_add = reference::MultiplyAddRow,
    .fixed_sigmoid = reference::FixedSigmoid,
    .fixed_tanh = reference::FixedTanh,
};

absl::Status CheckWidth(const NodeView& in, int input, std::string_view what) {
  const Dim& width = in.shape(input).back();
  if (width.is_static() && width.value() > 0) return absl::OkStatus();
  return Invalid(what, " has the shape ", graph::ToString(in.shape(input)),
                 ", but its last extent must be static and above 0");
}

size_t RowBytes(const Tensor& tensor) {
  return tensor.shape.back() * ElementSize(tensor.element());
}

std::byte* RowOf(const Tensor& tensor, int64_t row) {
  return tensor.as<std::byte>() + row * RowBytes(tensor);
}

}  // namespace

absl::StatusOr<TensorTypes> InferSequence(InferContext& in,
                                          const schema::SequenceOrder& order,
                                          int state_count) {
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kDrive, 3));
  WEEBILL_RETURN_IF_ERROR(CheckWidth(in, kDrive, "the gates' input"));
  Shape sequence = in.shape(kDrive);
  const Dim batch = sequence[order.time_major() ? 1 : 0];
  TensorTypes types(1);
  for (int state = kHiddenState; state < kHiddenState + state_count; ++state) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(state, 2));
    WEEBILL_RETURN_IF_ERROR(CheckWidth(in, state, "a state"));
    WEEBILL_RETURN_IF_ERROR(
        in.RequireEqual(in.shape(state)[0], batch, "the state's batch size")
            .status());
    types.push_back(in.type(state));
  }
  sequence.back() = WidthOf(in, kHiddenState);
  types[0] = {in.type(kHiddenState).encoding(), std::move(sequence)};
  return types;
}

absl::Status ExpectShape(const NodeView& in, int input, const Shape& shape,
                         std::string_view what) {
  if (!in.has_input(input) || in.shape(input) == shape) return absl::OkStatus();
  return Invalid("the shape of ", what, " is ",
                 graph::ToString(in.shape(input)), ", but must be ",
                 graph::ToString(shape));
}

absl::Status CheckActivation(const schema::CellActivation& activation) {
  if (activation.is_tanh() || activation.min() <= activation.max()) {
    return absl::OkStatus();
  }
  return Invalid("the activation's range is ", activation.min(), " to ",
                 activation.max(), ", but must not be empty");
}

absl::Status CheckFactor(float factor, std::string_view what) {
  if (std::isfinite(factor) && factor >= 0) return absl::OkStatus();
  return Invalid("the scales give ", what, " the factor ", factor,
                 ", but it must be finite and not negative");
}

SequenceKernel::SequenceKernel(const PrepareContext& in,
                               const schema::SequenceOrder& order,
                               std::string_view product)
    : order_(order),
      math_(in.wants_reference() ? kReferenceMath
                                 : ChooseRow(CellMathTable(), in.isa())),
      name_(in.wants_reference() ? kReferenceMath.name
                                 : "recurrent " + std::string(product)) {}

Steps SequenceKernel::Plan(const PlanContext& in) const {
  const Extents hidden = in.input(kHiddenState).shape;
  const int64_t rows = std::clamp<int64_t>(
      (hidden[0] + in.threads - 1) / in.threads, 1, kMostRowsPerTile);
  in.NewGeometry<int64_t>() = rows;
  const double cost =
      in.input(kDrive).size() *
      (hidden[1] / kProductsPerNanosecond + kNanosecondsPerGate);
  return Step{.tiles = (hidden[0] + rows - 1) / rows,
              .cost = static_cast<int64_t>(std::min(cost, kHighestCost)),
              .scratch_per_thread = ScratchBytes(rows)};
}

absl::Status SequenceKernel::Run(const RunContext& in, TileRange tiles) const {
  const int64_t batch = in.input(kHiddenState).shape[0];
  const int64_t rows = in.geometry<int64_t>();
  for (int64_t tile = tiles.begin; tile < tiles.end; ++tile) {
    RunRows(in, tile * rows, std::min(rows, batch - tile * rows));
  }
  return absl::OkStatus();
}

void SequenceKernel::RunRows(const RunContext& in, int64_t first,
                             int64_t rows) const {
  const int state_count = static_cast<int>(in.outputs.size()) - 1;
  for (int i = 0; i < state_count; ++i) {
    const Tensor& state = in.output(1 + i);
    std::memmove(RowOf(state, first), RowOf(in.input(kHiddenState + i), first),
                 rows * RowBytes(state));
  }
  const Tensor& drive = in.input(kDrive);
  const Tensor& hidden = in.output(1);
  const int64_t steps = drive.shape[order_.time_major() ? 0 : 1];
  // How many rows of a sequence lie between steps, and between samples.
  const int64_t step_stride = order_.time_major() ? drive.shape[1] : 1;
  const int64_t sample_stride = order_.time_major() ? 1 : steps;
  SequenceStep step = {
      .rows = rows,
      .drive_stride = sample_stride * drive.shape[2],
      .hidden = RowOf(hidden, first),
      .cell = state_count > 1 ? RowOf(in.output(2), first) : nullptr};
  for (int64_t i = 0; i < steps; ++i) {
    const int64_t time = order_.reversed() ? steps - 1 - i : i;
    const int64_t start = time * step_stride + first * sample_stride;
    step.drive = RowOf(drive, start);
    Advance(in, step, Scratch(in.scratch));
    for (int64_t row = 0; row < rows; ++row) {
      std::memcpy(RowOf(in.output(0), start + row * sample_stride),
                  RowOf(hidden, first + row), RowBytes(hidden));
    }
  }
}

void SequenceKernel::Activate(const schema::CellActivation& activation,
                              const float* input, int64_t count,
                              float* output) const {
  if (activation.is_tanh()) return math_.tanh(input, count, output);
  const float min = activation.min();
  const float max = activation.max();
  for (int64_t i = 0; i < count; ++i)
    output[i] = std::clamp(input[i], min, max);
}

}  // namespace weebill::ops
