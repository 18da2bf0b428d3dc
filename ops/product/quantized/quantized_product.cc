#include "ops/product/quantized/quantized_product.h"

#include <utility>

#include "ops/fixed_point/rescale.h"
#include "ops/product/bind_shapes.h"
#include "ops/product/quantized/tuned_kernels.h"
#include "ops/reference/quantized/quantized_product.h"

namespace weebill::ops {
namespace {

// Larger filters run as grouped convolutions.
constexpr int64_t kMostDepthwiseTaps = 4096;
// Each phase of a transposed convolution has weights and tables of its own.
constexpr int64_t kMostPhases = 1024;

template <typename Attrs>
using Factory = KernelOr (*)(const Attrs&, const PrepareContext&, OutputStage);

reference::QuantizedOperands OperandsOf(const RunContext& in,
                                        const Encoding& result,
                                        const Op* rescale) {
  const auto optional = [&](int i) {
    return in.has_input(i) ? &in.input(i) : nullptr;
  };
  return {&in.input(kProductInput),
          &in.input(kProductWeights),
          {in.output().data, in.output().shape, &result},
          optional(kProductBias),
          optional(kProductInputScales),
          optional(kProductInputZeroPoints),
          rescale != nullptr ? &As<Rescale>(rescale)->attrs : nullptr,
          in.stopper};
}

// The tuned kernel, if there is one and it suits; else the plain loop.
template <typename Product, typename Loop>
KernelOr PrepareWith(const Product& op, const PrepareContext& in,
                     const Dim& depth, Factory<decltype(op.attrs)> tuned,
                     Loop loop) {
  if (tuned != nullptr && OutputStage::Suits(in, depth)) {
    WEEBILL_ASSIGN_OR_RETURN(OutputStage stage,
                             OutputStage::Make(op.epilogue, in));
    return tuned(op.attrs, in, std::move(stage));
  }
  return MakeReferenceProduct(
      in, op.epilogue,
      [attrs = op.attrs, result = in.result(),
       rescale = LeadingRescale(op.epilogue), loop](const RunContext& run) {
        loop(BindShape(attrs, run), OperandsOf(run, result, rescale.get()));
      });
}

template <typename Product>
KernelOr PrepareConv(const Product& op, const PrepareContext& in,
                     Factory<decltype(op.attrs)> tuned, bool transposed) {
  const Shape& weights = in.shape(kProductWeights);
  const bool packable =
      in.constant(kProductWeights) != nullptr && HasWeights(in);
  return PrepareWith(
      op, in, weights[1] * weights[2] * weights[3], packable ? tuned : nullptr,
      [transposed](const ConvShape& shape, const auto& operands) {
        reference::QuantizedConv(shape, transposed, operands);
      });
}

Factory<schema::MatMulT> ChooseMatMul(const PrepareContext& in) {
  const TensorType& b = in.type(kProductWeights);
  const int block_size = b.quantized() ? b.quantization->block_size : 0;
  const Dim matrix_size = b.shape[b.rank() - 2] * b.shape[b.rank() - 1];
  const bool one_matrix = in.constant(kProductWeights) != nullptr &&
                          matrix_size != 0 &&
                          ElementCount(b.shape) == matrix_size;
  if (b.element == ElementType::kInt4) {
    return one_matrix && b.zero_point() == 0 && block_size % 8 == 0
               ? MakeInt4MatMul
               : nullptr;
  }
  if (block_size != 0) return nullptr;
  return one_matrix ? MakeInt8MatMul : MakeInt8BatchMatMul;
}

}  // namespace

KernelOr PrepareQuantized(const Conv& op, const PrepareContext& in) {
  const Shape& weights = in.shape(kProductWeights);
  const bool depthwise =
      op.attrs.groups > 1 && weights[3] == 1 &&
      weights[1].value() * weights[2].value() <= kMostDepthwiseTaps;
  return PrepareConv(op, in, depthwise ? MakeInt8Depthwise : MakeInt8Conv,
                     /*transposed=*/false);
}

KernelOr PrepareQuantized(const TransposeConv& op, const PrepareContext& in) {
  const int64_t phases =
      int64_t{op.attrs.height.stride()} * op.attrs.width.stride();
  return PrepareConv(op, in,
                     phases <= kMostPhases ? MakeInt8TransposeConv : nullptr,
                     /*transposed=*/true);
}

KernelOr PrepareQuantized(const MatMul& op, const PrepareContext& in) {
  const Shape& b = in.shape(kProductWeights);
  return PrepareWith(op, in, b[b.size() - (op.attrs.transpose_b ? 1 : 2)],
                     ChooseMatMul(in), reference::QuantizedMatMul);
}

}  // namespace weebill::ops
