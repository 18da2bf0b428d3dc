#include "ops/recurrent/svdf.h"

#include "ops/recurrent/sequence.h"
#include "ops/reference/recurrent/fixed_point.h"
#include "ops/reference/recurrent/svdf.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

constexpr int kFeatures = 0;
constexpr int kPast = 1;
constexpr int kWeights = 2;
constexpr int kBias = 3;

struct FloatArithmetic {
  using Feature = float;
  using State = float;
  using Sum = float;
  using Result = float;

  static State ToState(Feature feature) { return feature; }
  static Result ToResult(Sum sum) { return sum; }
};

struct IntegerArithmetic {
  using Feature = int32_t;
  using State = int16_t;
  using Sum = uint32_t;  // It wraps.
  using Result = int8_t;

  State ToState(Feature feature) const {
    return reference::Saturate<State>(to_state(feature));
  }
  Result ToResult(Sum sum) const {
    return reference::Saturate<Result>(to_result(static_cast<int32_t>(sum)) +
                                       zero_point);
  }

  reference::Rescaler to_state;
  reference::Rescaler to_result;
  int32_t zero_point;
};

template <typename Arithmetic>
void Filter(const RunContext& in, int64_t rank, const Arithmetic& arithmetic) {
  using Feature = typename Arithmetic::Feature;
  using State = typename Arithmetic::State;
  using Sum = typename Arithmetic::Sum;
  const int64_t batch = in.output().shape[0];
  const int64_t units = in.output().shape[1];
  const int64_t memory = in.input(kWeights).shape[1];
  const Feature* feature = DataOf<Feature>(in, kFeatures);
  const Feature* bias = DataOf<Feature>(in, kBias);
  const State* past = DataOf<State>(in, kPast);
  State* next = in.output(1).as<State>();
  auto* result = in.output().as<typename Arithmetic::Result>();
  for (int64_t row = 0; row < batch; ++row) {
    const State* weights = DataOf<State>(in, kWeights);
    for (int64_t unit = 0; unit < units; ++unit) {
      Sum sum = 0;
      for (int64_t i = 0; i < rank; ++i) {
        sum += reference::AdvanceFilter<Sum>(
            past, arithmetic.ToState(*feature++), weights, memory, next);
        past += memory;
        next += memory;
        weights += memory;
      }
      *result++ = arithmetic.ToResult(sum + (bias == nullptr ? 0 : bias[unit]));
    }
  }
}

template <typename Arithmetic>
KernelOr MakeKernel(int rank, Arithmetic arithmetic) {
  return MakeSerialKernel([rank, arithmetic](const RunContext& run) {
    Filter(run, rank, arithmetic);
    return absl::OkStatus();
  });
}

absl::Status CheckTypes(const InferContext& in) {
  using enum ElementType;
  WEEBILL_RETURN_IF_ERROR(in.ExpectElement(kFeatures, {kFloat32, kInt32}));
  const ElementType features = in.type(kFeatures).element;
  const bool is_float = features == kFloat32;
  for (const int input : {kPast, kWeights}) {
    WEEBILL_RETURN_IF_ERROR(
        in.ExpectElement(input, {is_float ? kFloat32 : kInt16}));
  }
  if (in.has_input(kBias)) {
    WEEBILL_RETURN_IF_ERROR(in.ExpectElement(kBias, {features}));
  }
  const ElementType result = is_float ? kFloat32 : kInt8;
  if (in.result().element == result) return absl::OkStatus();
  return Invalid("the result is ", graph::ElementName(in.result().element),
                 ", but must be ", graph::ElementName(result));
}

}  // namespace

absl::StatusOr<TensorTypes> Svdf::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3, 1));
  WEEBILL_RETURN_IF_ERROR(CheckTypes(in));
  WEEBILL_RETURN_IF_ERROR(CheckFactor(attrs.feature_scale, "the features"));
  WEEBILL_RETURN_IF_ERROR(CheckFactor(attrs.output_scale, "the result"));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kFeatures, 2));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kPast, 3));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(kWeights, 2));
  const Shape& weights = in.shape(kWeights);
  if (!graph::IsStatic(weights) || weights[1].value() == 0 || attrs.rank < 1 ||
      weights[0].value() % attrs.rank != 0) {
    return Invalid(
        "the time weights have the shape ", graph::ToString(weights),
        " and the rank is ", attrs.rank, ", but the shape must be ",
        "static, with a memory, and the rank must divide the filters");
  }
  const Shape& features = in.shape(kFeatures);
  const Shape past = {features[0], weights[0], weights[1]};
  WEEBILL_RETURN_IF_ERROR(
      in.RequireEqual(features[1], weights[0], "the number of features")
          .status());
  for (int axis = 0; axis < past.size(); ++axis) {
    WEEBILL_RETURN_IF_ERROR(in.RequireEqual(in.shape(kPast)[axis], past[axis],
                                            "an extent of the state")
                                .status());
  }
  const int64_t units = weights[0].value() / attrs.rank;
  WEEBILL_RETURN_IF_ERROR(ExpectShapeIfGiven(in, kBias, {units}, "the bias"));
  return TensorTypes{{in.result(), {features[0], units}}, in.type(kPast)};
}

KernelOr Svdf::Prepare(const PrepareContext& in) const {
  if (in.type(kFeatures).element == ElementType::kFloat32) {
    return MakeKernel(attrs.rank, FloatArithmetic());
  }
  return MakeKernel(attrs.rank,
                    IntegerArithmetic{reference::Rescaler(attrs.feature_scale),
                                      reference::Rescaler(attrs.output_scale),
                                      in.result().zero_point()});
}

}  // namespace weebill::ops
