// Losses, which some exported classifiers and language models give too.

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/reduce/softmax.h"

namespace weebill::formats::onnx {
namespace {

// `logs` is [batch, places, classes].
absl::Status SetLoss(Formula& f, Expr logs) {
  enum : int { kMean, kSum, kNone };
  LowerContext& op = f.op();
  WEEBILL_ASSIGN_OR_RETURN(const int reduction,
                           op.Choice("reduction", {"mean", "sum", "none"}));
  Expr labels = f.input(1)
                    .Cast(ElementType::kInt64)
                    .Reshape({logs.extent(0), logs.extent(1)});
  const Expr ignored = op.has_attribute("ignore_index")
                           ? Equal(labels, f.Size(op.Int("ignore_index")))
                           : f.Number(0, ElementType::kBool);
  labels = Where(ignored, f.Size(0), labels);
  const Expr zero = logs.Like(0);
  const Expr weights = op.has_input(2)
                           ? f.input(2).Reshape({logs.extent(2)}).Gather(labels)
                           : logs.Like(1).Broadcast(labels.shape());
  const Expr losses =
      Where(ignored, zero, logs.Gather(labels, 2, 2) * weights * -1);
  if (reduction == kNone) return f.SetOutput(losses.Reshape(op.shape(1)));
  const auto total = [](Expr x) {
    return x.Reduce(schema::ReduceFunction::kSum, {0, 1});
  };
  return f.SetOutput(
      reduction == kSum ? total(losses)
                        : total(losses) / total(Where(ignored, zero, weights)));
}

// Input 0 as [batch, places, classes].
absl::StatusOr<Expr> ClassesLast(Formula& f) {
  WEEBILL_RETURN_IF_ERROR(f.op().ExpectRank(0, 2, graph::kMaxRank));
  const Shape shape = f.op().shape(0);
  return f.input(0)
      .Reshape({shape[0], shape[1],
                graph::ElementCount(std::span(shape).subspan(2))})
      .SwapAxes(1, 2);
}

absl::Status LowerLikelihoodLoss(LowerContext& op) {
  Formula f(op);
  WEEBILL_ASSIGN_OR_RETURN(const Expr logs, ClassesLast(f));
  return SetLoss(f, logs);
}

absl::Status LowerCrossEntropyLoss(LowerContext& op) {
  Formula f(op);
  WEEBILL_ASSIGN_OR_RETURN(const Expr scores, ClassesLast(f));
  const Expr logs = f.Add(ops::Softmax{{.log = true}}, {scores});
  WEEBILL_RETURN_IF_ERROR(
      f.SetOutput(logs.SwapAxes(1, 2).Reshape(op.shape(0)), 1));
  return SetLoss(f, logs);
}

constexpr Lowering kLossRows[] = {
    {"NegativeLogLikelihoodLoss",
     LowerLikelihoodLoss,
     {12},
     {2, 1},
     "ignore_index reduction"},
    {"SoftmaxCrossEntropyLoss",
     LowerCrossEntropyLoss,
     {12},
     {2, 1, 2},
     "ignore_index reduction"},
};

}  // namespace

std::span<const Lowering> LossLowerings() { return kLossRows; }

}  // namespace weebill::formats::onnx
