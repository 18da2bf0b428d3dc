#include "engine/profile/multiply_adds.h"

#include "engine/compile/describe.h"
#include "ops/product/chain.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/operands.h"
#include "ops/product/transpose_conv.h"
#include "ops/recurrent/gru.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/rnn.h"
#include "ops/recurrent/sequence.h"
#include "ops/recurrent/svdf.h"
#include "ops/transformer/attention.h"

namespace weebill::engine {
namespace {

double ElementsOf(graph::Extents shape) {
  double count = 1;
  for (const int64_t extent : shape) count *= static_cast<double>(extent);
  return count;
}

// The pixels of images, the rows of matrices, or the steps of sequences.
double RowsOf(const ops::Tensor& tensor) {
  return ElementsOf(tensor.shape.first(tensor.shape.size() - 1));
}

double WeightsOf(const ops::BoundNode& in, int input) {
  return in.has_input(input) ? ElementsOf(in.input(input).shape) : 0;
}

double MatMulProducts(const ops::MatMul& op, const ops::BoundNode& in) {
  const graph::Extents a = in.input(ops::kProductInput).shape;
  const int64_t depth = a[a.size() - (op.attrs.transpose_a ? 2 : 1)];
  return ElementsOf(in.output().shape) * static_cast<double>(depth);
}

// Scores and then values, for every key, even if it is masked.
double AttentionProducts(const ops::BoundNode& in) {
  // In the order of `AttentionDims`: four counts, and two depths.
  return ElementsOf(in.dims.first(4)) *
         static_cast<double>(in.dims[4] + in.dims[5]);
}

double StepProducts(const ops::BoundNode& in, int weights) {
  return RowsOf(in.input(ops::kDrive)) * WeightsOf(in, weights);
}

// Calls `visit` with each member, its result's shape, and its products.
template <typename Visit>
void ForEachMember(const ops::Chain& chain, const ops::BoundNode& in,
                   Visit visit) {
  int first_input = 0;
  for (size_t m = 0; m < chain.members.size(); ++m) {
    const graph::Extents weights =
        in.input(first_input + ops::kProductWeights).shape;
    const Shape output = {in.input(0).shape[0], in.dims[2 * m],
                          in.dims[2 * m + 1], weights[0]};
    visit(chain.members[m], output,
          ElementsOf(output.extents().first(3)) * ElementsOf(weights));
    first_input += static_cast<int>(chain.members[m].inputs.size()) - 1;
  }
}

double ChainProducts(const ops::Chain& chain, const ops::BoundNode& in) {
  double sum = 0;
  ForEachMember(chain, in, [&](const graph::Node&, const Shape&, double count) {
    sum += count;
  });
  return sum;
}

}  // namespace

double MultiplyAdds(const graph::Node& node, const ops::BoundNode& in) {
  using ops::As;
  if (As<ops::Conv>(node)) {
    return RowsOf(in.output()) * WeightsOf(in, ops::kProductWeights);
  }
  if (As<ops::TransposeConv>(node)) {
    return RowsOf(in.input(0)) * WeightsOf(in, ops::kProductWeights);
  }
  if (const auto* op = As<ops::MatMul>(node)) return MatMulProducts(*op, in);
  if (const auto* op = As<ops::Chain>(node)) return ChainProducts(*op, in);
  if (As<ops::Attention>(node)) return AttentionProducts(in);
  if (As<ops::Rnn>(node)) return StepProducts(in, ops::kRecurrentWeights);
  if (As<ops::Lstm>(node) || As<ops::IntegerLstm>(node)) {
    return StepProducts(in, ops::kRecurrentWeights) +
           StepProducts(in, ops::kLstmProjection);
  }
  if (As<ops::Gru>(node)) {
    return StepProducts(in, ops::kRecurrentWeights) +
           StepProducts(in, ops::kGruCandidateWeights);
  }
  if (As<ops::Svdf>(node)) return ElementsOf(in.input(1).shape);
  return 0;
}

bool MultipliesIntegers(const ops::BoundNode& in) {
  // Every such operator has its second factor there.
  return in.input(1).element() != graph::ElementType::kFloat32;
}

std::vector<MemberProfile> DescribeMembers(const graph::Node& node,
                                           const ops::BoundNode& in) {
  std::vector<MemberProfile> members;
  if (const auto* chain = ops::As<ops::Chain>(node)) {
    ForEachMember(
        *chain, in,
        [&](const graph::Node& member, const Shape& output, double count) {
          members.push_back({member.name, OperatorName(member), output, count});
        });
  }
  return members;
}

}  // namespace weebill::engine
