#include "ops/product/quantized/dynamic_quantize.h"

#include <algorithm>
#include <span>

#include "ops/kernels/elementwise/unary.h"

namespace weebill::ops {
namespace {

using reference::RowQuantization;

// A tile is one row.
class DynamicQuantizeKernel final : public Kernel {
 public:
  DynamicQuantizeKernel(const DynamicRangeKernel* loops,
                        const schema::DynamicQuantizeT& attrs)
      : loops_(loops), axis_(attrs.axis), symmetric_(attrs.symmetric) {}

  std::string_view name() const override {
    return loops_ != nullptr ? loops_->name : "reference";
  }

  Steps Plan(const PlanContext& in) const override {
    return Step{.tiles = in.output(1).size(), .cost = in.input(0).size() / 4};
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const int64_t length = ElementCount(in.input(0).shape.subspan(axis_));
    for (int64_t row = tiles.begin; row < tiles.end; ++row) {
      const RowQuantization chosen = QuantizeRowWith(
          loops_, in.input(0).as<float>() + row * length, length, symmetric_,
          in.output(0).as<int8_t>() + row * length);
      in.output(1).as<float>()[row] = chosen.scale;
      in.output(2).as<int32_t>()[row] = chosen.zero_point;
    }
    return absl::OkStatus();
  }

 private:
  const DynamicRangeKernel* loops_;  // Null for the reference loop.
  int axis_;
  bool symmetric_;
};

// A tile is one piece of the tensor. The first step finds each piece's range.
class DividingQuantizeKernel final : public Kernel {
 public:
  explicit DividingQuantizeKernel(const PrepareContext& in) {
    if (in.wants_reference()) return;
    extend_range_ = ChooseRow(DynamicRangeKernels(), in.isa()).extend_range;
    name_ = ChooseRow(DynamicRangeKernels(), in.isa()).name;
    quantize_ = ChooseRow(UnaryKernelTable(), in.isa()).quantize_by_division;
  }

  std::string_view name() const override { return name_; }

  Steps Plan(const PlanContext& in) const override {
    const int64_t size = in.input(0).size();
    Steps steps = Step{.tiles = PieceCount(size), .cost = size / 16};
    steps.Add({.tiles = PieceCount(size), .cost = size / 6});
    steps.shared_scratch = kMostPieces * sizeof(Range);
    return steps;
  }

  absl::Status Run(const RunContext& in, TileRange tiles) const override {
    const int64_t size = in.input(0).size();
    const float* values = in.input(0).as<float>();
    const std::span ranges(static_cast<Range*>(in.shared_scratch),
                           PieceCount(size));
    const auto start = [&](int64_t piece) {
      return size * piece / std::ssize(ranges);
    };
    if (in.step == 1) {
      Quantize(in, ranges, start(tiles.begin), start(tiles.end));
      return absl::OkStatus();
    }
    for (int64_t piece = tiles.begin; piece < tiles.end; ++piece) {
      ranges[piece] = {};
      extend_range_(values + start(piece), start(piece + 1) - start(piece),
                    ranges[piece].min, ranges[piece].max);
    }
    return absl::OkStatus();
  }

 private:
  struct Range {
    float min = 0;
    float max = 0;
  };
  static constexpr int64_t kLeastPiece = 4096;
  static constexpr int64_t kMostPieces = 16;

  static int64_t PieceCount(int64_t size) {
    return std::clamp<int64_t>(size / kLeastPiece, 1, kMostPieces);
  }

  void Quantize(const RunContext& in, std::span<const Range> ranges,
                int64_t begin, int64_t end) const {
    Range whole;
    for (const Range& range : ranges) {
      whole = {std::min(whole.min, range.min), std::max(whole.max, range.max)};
    }
    const RowQuantization chosen =
        reference::DividingQuantizationFor(whole.min, whole.max);
    if (begin == 0) {
      *in.output(1).as<float>() = chosen.scale;
      *in.output(2).as<int32_t>() = chosen.zero_point;
    }
    const float* values = in.input(0).as<float>() + begin;
    int8_t* output = in.output(0).as<int8_t>() + begin;
    if (quantize_ == nullptr) {
      return reference::QuantizeByDivision(values, end - begin, chosen, output);
    }
    quantize_({values, output, 1, end - begin, 0}, chosen.scale,
              static_cast<float>(chosen.zero_point));
  }

  const char* name_ = "reference";
  decltype(&reference::ExtendRange) extend_range_ = reference::ExtendRange;
  UnaryMicrokernel quantize_ = nullptr;  // Null for the reference loop.
};

}  // namespace

RowQuantization QuantizeRowWith(const DynamicRangeKernel* loops,
                                const float* values, int64_t count,
                                bool symmetric, int8_t* output) {
  if (loops == nullptr) {
    return reference::QuantizeRow(values, count, symmetric, output);
  }
  float min = 0;
  float max = 0;
  loops->extend_range(values, count, min, max);
  const RowQuantization chosen =
      reference::QuantizationFor(min, max, symmetric);
  loops->quantize(values, count, chosen.factor,
                  static_cast<float>(chosen.zero_point), output);
  return chosen;
}

absl::StatusOr<TensorTypes> DynamicQuantize::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(0, {ElementType::kFloat32}));
  if (attrs.axis < 0 || attrs.axis > in.rank(0)) {
    return Invalid("the axis is ", attrs.axis, ", but must be from 0 to ",
                   in.rank(0));
  }
  if (attrs.divides && (attrs.axis != 0 || attrs.symmetric)) {
    return Invalid("quantizing by division takes one asymmetric scale");
  }
  const Shape rows(in.shape(0).begin(), in.shape(0).begin() + attrs.axis);
  return TensorTypes{{ElementType::kInt8, in.shape(0)},
                     {ElementType::kFloat32, rows},
                     {ElementType::kInt32, rows}};
}

KernelOr DynamicQuantize::Prepare(const PrepareContext& in) const {
  if (attrs.divides) return std::make_unique<DividingQuantizeKernel>(in);
  return std::make_unique<DynamicQuantizeKernel>(
      in.wants_reference() ? nullptr
                           : &ChooseRow(DynamicRangeKernels(), in.isa()),
      attrs);
}

}  // namespace weebill::ops
