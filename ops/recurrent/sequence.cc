#include "ops/recurrent/sequence.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "ops/reference/recurrent/cell_math.h"
#include "ops/reference/recurrent/fixed_point.h"
#include "ops/reference/watch.h"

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
    .lstm_cells = reference::LstmCells,
    .gru_cells = reference::GruCells,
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

// The functions that are too rare to have microkernels.
float RareActivation(const schema::CellActivation& activation, float x) {
  using enum schema::CellFunction;
  const float alpha = activation.alpha();
  const float beta = activation.beta();
  switch (activation.function()) {
    case kAffine:
      return alpha * x + beta;
    case kHardSigmoid:
      return std::clamp(alpha * x + beta, 0.0F, 1.0F);
    case kLeakyRelu:
      return x < 0 ? alpha * x : x;
    case kThresholdedRelu:
      return x > alpha ? x : 0;
    case kScaledTanh:
      return alpha * std::tanh(beta * x);
    case kElu:
      return x < 0 ? alpha * std::expm1(x) : x;
    case kSoftsign:
      return x / (1 + std::abs(x));
    default:
      return std::max(x, 0.0F) + std::log1p(std::exp(-std::abs(x)));
  }
}

void ClampRow(const float* input, int64_t count, float min, float max,
              float* output) {
  for (int64_t i = 0; i < count; ++i) {
    output[i] = std::clamp(input[i], min, max);
  }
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

absl::Status CheckLengths(InferContext& in, int input) {
  if (!in.has_input(input)) return absl::OkStatus();
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(input, {ElementType::kInt32}));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(input, 1));
  return in
      .RequireEqual(in.shape(input)[0], in.shape(kHiddenState)[0],
                    "the number of sequence lengths")
      .status();
}

absl::Status ExpectShapeIfGiven(const NodeView& in, int input,
                                const Shape& shape, std::string_view what) {
  if (!in.has_input(input) || in.shape(input) == shape) return absl::OkStatus();
  return Invalid("the shape of ", what, " is ",
                 graph::ToString(in.shape(input)), ", but must be ",
                 graph::ToString(shape));
}

absl::Status CheckActivation(const schema::CellActivation& activation) {
  if (activation.function() > schema::CellFunction::MAX) {
    return Unsupported("there is no activation ",
                       static_cast<int>(activation.function()));
  }
  if (activation.function() != schema::CellFunction::kClamp ||
      activation.alpha() <= activation.beta()) {
    return absl::OkStatus();
  }
  return Invalid("the activation's range is ", activation.alpha(), " to ",
                 activation.beta(), ", but must not be empty");
}

absl::Status CheckFactor(float factor, std::string_view what) {
  if (std::isfinite(factor) && factor >= 0) return absl::OkStatus();
  return Invalid("the scales give ", what, " the factor ", factor,
                 ", but it must be finite and not negative");
}

SequenceKernel::SequenceKernel(const PrepareContext& in,
                               const schema::SequenceOrder& order,
                               std::string_view product, int lengths_input)
    : order_(order),
      lengths_input_(lengths_input),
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
    const int64_t first = tile * rows;
    const int64_t end = std::min(first + rows, batch);
    if (in.has_input(lengths_input_)) {
      WEEBILL_RETURN_IF_ERROR(RunUnevenRows(in, first, end));
    } else {
      RunRows(in, first, end - first, StepCount(in));
    }
  }
  return absl::OkStatus();
}

int64_t SequenceKernel::StepCount(const RunContext& in) const {
  return in.input(kDrive).shape[order_.time_major() ? 0 : 1];
}

// Neighbours of one length go together.
absl::Status SequenceKernel::RunUnevenRows(const RunContext& in, int64_t first,
                                           int64_t end) const {
  const int32_t* lengths = in.input(lengths_input_).as<int32_t>();
  for (int64_t rows = 0; first < end; first += rows) {
    const int32_t length = lengths[first];
    if (length < 0 || length > StepCount(in)) {
      return Invalid("a sequence length is ", length,
                     ", but must be from 0 to ", StepCount(in));
    }
    rows = 1;
    while (first + rows < end && lengths[first + rows] == length) ++rows;
    RunRows(in, first, rows, length);
    if (length > 0) continue;
    for (const Tensor* state : in.outputs.subspan(1)) {
      std::memset(RowOf(*state, first), 0, rows * RowBytes(*state));
    }
  }
  return absl::OkStatus();
}

void SequenceKernel::RunRows(const RunContext& in, int64_t first, int64_t rows,
                             int64_t length) const {
  const int state_count = static_cast<int>(in.outputs.size()) - 1;
  for (int i = 0; i < state_count; ++i) {
    const Tensor& state = in.output(1 + i);
    std::memmove(RowOf(state, first), RowOf(in.input(kHiddenState + i), first),
                 rows * RowBytes(state));
  }
  const Tensor& drive = in.input(kDrive);
  const Tensor& hidden = in.output(1);
  const int64_t steps = StepCount(in);
  // How many rows of a sequence lie between steps, and between samples.
  const int64_t step_stride = order_.time_major() ? drive.shape[1] : 1;
  const int64_t sample_stride = order_.time_major() ? 1 : steps;
  SequenceStep step = {
      .rows = rows,
      .drive_stride = sample_stride * drive.shape[2],
      .hidden = RowOf(hidden, first),
      .cell = state_count > 1 ? RowOf(in.output(2), first) : nullptr};
  const size_t drive_bytes = RowBytes(drive);
  const size_t bytes = RowBytes(hidden);
  const int64_t step_work = rows * drive.shape[2] * (hidden.shape[1] / 8 + 1);
  Watch watch(in.stopper);
  for (int64_t i = 0; i < steps && !watch.MustStop(step_work); ++i) {
    const bool walked = i < length;
    const int64_t time = walked && order_.reversed() ? length - 1 - i : i;
    const int64_t start = time * step_stride + first * sample_stride;
    step.drive = drive.as<std::byte>() + start * drive_bytes;
    if (walked) Advance(in, step, Scratch(in.scratch));
    for (int64_t row = 0; row < rows; ++row) {
      std::byte* to =
          in.output(0).as<std::byte>() + (start + row * sample_stride) * bytes;
      if (walked) {
        std::memcpy(to, static_cast<std::byte*>(step.hidden) + row * bytes,
                    bytes);
      } else {
        std::memset(to, 0, bytes);
      }
    }
  }
}

void SequenceKernel::Activate(const schema::CellActivation& activation,
                              const float* input, int64_t count,
                              float* output) const {
  switch (activation.function()) {
    case schema::CellFunction::kSigmoid:
      return math_.sigmoid(input, count, output);
    case schema::CellFunction::kTanh:
      return math_.tanh(input, count, output);
    case schema::CellFunction::kClamp:
      return ClampRow(input, count, activation.alpha(), activation.beta(),
                      output);
    default:
      for (int64_t i = 0; i < count; ++i) {
        output[i] = RareActivation(activation, input[i]);
      }
  }
}

void SequenceKernel::Blend(float* gate, float* a, const float* b, int64_t count,
                           float* output) const {
  math_.multiply_add(gate, a, nullptr, count, a);
  for (int64_t i = 0; i < count; ++i) gate[i] = 1 - gate[i];
  math_.multiply_add(gate, b, a, count, output);
}

void SequenceKernel::Clip(float bound, int64_t count, float* values) {
  if (bound > 0) ClampRow(values, count, -bound, bound, values);
}

}  // namespace weebill::ops
