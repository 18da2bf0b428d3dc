// The one list of operators.

#include "formats/native/operator_list.h"

#include <algorithm>
#include <utility>

#include "ops/custom/custom.h"
#include "ops/detection/detect.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/cast.h"
#include "ops/elementwise/select.h"
#include "ops/elementwise/unary.h"
#include "ops/fixed_point/look_up.h"
#include "ops/fixed_point/rescale.h"
#include "ops/image/pool.h"
#include "ops/image/resize.h"
#include "ops/indexing/argmax_pool.h"
#include "ops/indexing/lookup.h"
#include "ops/indexing/range.h"
#include "ops/indexing/ranking.h"
#include "ops/indexing/scatter.h"
#include "ops/kernels/selection.h"
#include "ops/movement/bitcast.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/concat.h"
#include "ops/movement/gather.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/slice.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/matmul.h"
#include "ops/product/quantized/dynamic_quantize.h"
#include "ops/product/transpose_conv.h"
#include "ops/random/random.h"
#include "ops/recurrent/gru.h"
#include "ops/recurrent/lstm.h"
#include "ops/recurrent/rnn.h"
#include "ops/recurrent/svdf.h"
#include "ops/reduce/arg_extreme.h"
#include "ops/reduce/cumulative_sum.h"
#include "ops/reduce/reduce.h"
#include "ops/reduce/softmax.h"
#include "ops/signal/spectrum.h"
#include "ops/transformer/attention.h"
#include "ops/transformer/layer_norm.h"

namespace weebill::formats::native {
namespace {

// Of the members that passes set at every load.
template <typename T>
constexpr size_t PassBytes() {
  return (requires { T::epilogue; } ? sizeof(ops::Epilogue) : 0) +
         (requires { T::half_gemm; } ? sizeof(void*) : 0);
}

template <typename T>
flatbuffers::Offset<void> WriteAttributes(const graph::Node& node,
                                          flatbuffers::FlatBufferBuilder& out) {
  using Table = typename decltype(T::attrs)::TableType;
  return Table::Pack(out, &ops::As<T>(node)->attrs).Union();
}

// All the rest of an operator's state must be in `attrs`.
template <typename T>
constexpr StoredOperator Stored() {
  using Result = std::shared_ptr<const graph::Operator>;
  if constexpr (!ops::Keeps(T::kName)) {
    return {T::kName};
  } else if constexpr (requires { T::attrs; }) {
    using Table = typename decltype(T::attrs)::TableType;
    static_assert(sizeof(T) < sizeof(T::attrs) + PassBytes<T>() + alignof(T));
    return {T::kName,
            [](const uint8_t* attributes) -> Result {
              T op;
              flatbuffers::GetRoot<Table>(attributes)->UnPackTo(&op.attrs);
              return ops::MakeOp(std::move(op));
            },
            ops::kKeepsAll ? &WriteAttributes<T> : nullptr,
            [](flatbuffers::Verifier& verifier) {
              return verifier.VerifyBuffer<Table>(nullptr);
            },
            Table::MiniReflectTypeTable};
  } else {
    static_assert(sizeof(T) == std::max<size_t>(PassBytes<T>(), 1));
    return {T::kName,
            [](const uint8_t*) -> Result { return ops::MakeOp(T()); }};
  }
}

// Files name an operator by its `kName`, so the order here does not matter.
// clang-format off
constexpr StoredOperator kStoredOperators[] = {
    Stored<ops::ArgExtreme>(),
    Stored<ops::ArgMaxPool>(),
    Stored<ops::Attention>(),
    Stored<ops::Binary>(),
    Stored<ops::Bitcast>(),
    Stored<ops::Broadcast>(),
    Stored<ops::Bucketize>(),
    Stored<ops::Cast>(),
    Stored<ops::ComplexPart>(),
    Stored<ops::Concat>(),
    Stored<ops::Conv>(),
    Stored<ops::CountNonZero>(),
    Stored<ops::CumulativeSum>(),
    Stored<ops::Custom>(),
    Stored<ops::Detect>(),
    Stored<ops::DynamicQuantize>(),
    Stored<ops::Embedding>(),
    Stored<ops::FlattenIndices>(),
    Stored<ops::Fourier>(),
    Stored<ops::Gather>(),
    Stored<ops::Gru>(),
    Stored<ops::IntegerLstm>(),
    Stored<ops::LayerNorm>(),
    Stored<ops::LookUp>(),
    Stored<ops::Lstm>(),
    Stored<ops::MatMul>(),
    Stored<ops::MaxUnpool>(),
    Stored<ops::Multinomial>(),
    Stored<ops::NonZero>(),
    Stored<ops::OneHot>(),
    Stored<ops::Pad>(),
    Stored<ops::Pool>(),
    Stored<ops::Random>(),
    Stored<ops::Range>(),
    Stored<ops::RangeLength>(),
    Stored<ops::RealFft>(),
    Stored<ops::Reduce>(),
    Stored<ops::Rescale>(),
    Stored<ops::Reshape>(),
    Stored<ops::Resize>(),
    Stored<ops::ReverseSequence>(),
    Stored<ops::Rnn>(),
    Stored<ops::Scatter>(),
    Stored<ops::Select>(),
    Stored<ops::Slice>(),
    Stored<ops::Softmax>(),
    Stored<ops::SuppressBoxes>(),
    Stored<ops::SuppressByClass>(),
    Stored<ops::Svdf>(),
    Stored<ops::TopK>(),
    Stored<ops::Transpose>(),
    Stored<ops::TransposeConv>(),
    Stored<ops::Unary>(),
    Stored<ops::Unique>(),
    Stored<ops::UpdateSlice>(),
};
// clang-format on

}  // namespace

const StoredOperator* FindStoredOperator(std::string_view name) {
  const auto* found =
      std::ranges::find(kStoredOperators, name, &StoredOperator::name);
  return found == std::end(kStoredOperators) ? nullptr : found;
}

}  // namespace weebill::formats::native
