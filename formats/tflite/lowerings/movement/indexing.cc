// Operators that read by index, or make indices.

#include "formats/tflite/encoding.h"
#include "formats/tflite/lowering.h"
#include "formats/tflite/lowerings/movement/arguments.h"
#include "formats/tflite/subgraph_reader.h"
#include "ops/indexing/lookup.h"
#include "ops/indexing/range.h"
#include "ops/indexing/ranking.h"
#include "ops/movement/checks.h"
#include "ops/movement/gather.h"

namespace weebill::formats::tflite {
namespace {

// Picks stored numbers, without scales that depend on their places.
absl::StatusOr<ValueId> AddStoredGather(ops::GraphBuilder& builder,
                                        ValueId table, ValueId indices,
                                        const ops::Gather& gather) {
  const TensorType type = builder.type(table);
  if (type.element == ElementType::kInt4) {
    WEEBILL_ASSIGN_OR_RETURN(
        table, Arithmetic(builder).Cast(table, ElementType::kInt8));
  } else if (ops::HasManyScales(type)) {
    WEEBILL_ASSIGN_OR_RETURN(table,
                             Reinterpret(builder, table, {type.element}));
  }
  return builder.Add(gather, {table, indices});
}

// Picks from a table: real numbers for a float output, else stored ones.
absl::StatusOr<ValueId> AddLookup(const LowerContext& op, ValueId table,
                                  ValueId indices, const ops::Gather& gather) {
  using enum ElementType;
  ops::GraphBuilder& builder = op.builder();
  const TensorType type = builder.type(table);
  const Encoding& output = op.output_encoding();
  const bool real = graph::IsFloat(output.element);
  const bool by_rows =
      gather.attrs.batch_dims == 0 &&
      (gather.attrs.axis == 0 || gather.attrs.axis == -type.rank());
  const bool widens = type.element == kInt4 || (type.element == kInt8 && real);
  if (!real && !(widens && by_rows)) {
    return AddStoredGather(builder, table, indices, gather);
  }
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId picked,
      widens&& by_rows
          ? builder.Add(ops::Embedding{}, {table, indices},
                        {.result = Encoding{real ? kFloat32 : kInt8}})
          : builder.Add(gather, {table, indices}));
  return real ? Arithmetic(builder).Convert(picked, output) : picked;
}

absl::Status LowerGather(LowerContext& op) {
  const auto& options = op.options<fb::GatherOptions>();
  ops::Gather gather;
  gather.attrs.axis = options.axis();
  gather.attrs.batch_dims = options.batch_dims();
  WEEBILL_ASSIGN_OR_RETURN(const ValueId indices, IndexInput(op, 1));
  return op.SetOutput(AddLookup(op, op.input(0), indices, gather));
}

absl::Status LowerEmbeddingLookup(LowerContext& op) {
  return op.SetOutput(AddLookup(op, op.input(1), op.input(0), {}));
}

absl::Status LowerGatherNd(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(const ValueId positions, IndexInput(op, 1));
  WEEBILL_ASSIGN_OR_RETURN(
      const ops::FlatAccess flat,
      ops::AddFlatAccess(op.builder(), op.input(0), positions));
  return op.SetOutput(
      op.builder().Add(ops::Gather{}, {flat.tensor, flat.indices}));
}

absl::Status LowerReverseSequence(LowerContext& op) {
  const auto& options = op.options<fb::ReverseSequenceOptions>();
  ops::ReverseSequence reverse;
  reverse.attrs.sequence_axis = options.seq_dim();
  reverse.attrs.batch_axis = options.batch_dim();
  return op.SetOutput(op.builder().Add(reverse, op.inputs()));
}

absl::Status LowerRange(LowerContext& op) {
  return op.SetOutput(
      ops::AddRange(op.builder(), op.input(0), op.input(1), op.input(2)));
}

absl::Status LowerWhere(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  WEEBILL_ASSIGN_OR_RETURN(const ValueId input, op.StoredInput(0));
  WEEBILL_ASSIGN_OR_RETURN(const ValueId count,
                           builder.Add(ops::CountNonZero{}, {input}));
  WEEBILL_ASSIGN_OR_RETURN(Dims rows,
                           builder.DimsOf(count, /*may_be_negative=*/false));
  return op.SetOutput(
      builder.Add(ops::NonZero{}, {input}, {.dims = std::move(rows)}));
}

absl::Status LowerTopK(LowerContext& op) {
  WEEBILL_ASSIGN_OR_RETURN(Dims k, SizeArgument(op, 1, "k"));
  return op.SetOutputs(op.builder().AddMany(
      ops::TopK{}, {op.input(0)},
      {.dims = std::move(k), .result = op.output_encoding(1)}));
}

absl::Status LowerUnique(LowerContext& op) {
  ops::GraphBuilder& builder = op.builder();
  const bool wide =
      op.options<fb::UniqueOptions>().idx_out_type() == fb::TensorType::INT64;
  const Encoding index = {wide ? ElementType::kInt64 : ElementType::kInt32};
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueIds found,
      builder.AddMany(ops::Unique{}, {op.input(0)}, {.result = index}));
  WEEBILL_RETURN_IF_ERROR(op.SetOutput(found[1], 1));
  WEEBILL_ASSIGN_OR_RETURN(const Dims count,
                           builder.DimsOf(found[2], /*may_be_negative=*/false));
  return op.SetOutput(SliceAxis(builder, found[0], 0, 0, count[0]));
}

absl::Status LowerBucketize(LowerContext& op) {
  ValueId input = op.input(0);
  const ElementType element = op.element(0);
  if (element == ElementType::kInt32 || element == ElementType::kInt64) {
    WEEBILL_ASSIGN_OR_RETURN(input,
                             op.math().Cast(input, ElementType::kFloat32));
  }
  ops::Bucketize bucketize;
  bucketize.attrs.boundaries =
      ToVector(op.options<fb::BucketizeOptions>().boundaries());
  WEEBILL_RETURN_IF_ERROR(op.reader().model().file.Charge(
      bucketize.attrs.boundaries.size() * sizeof(float)));
  return op.SetOutput(op.builder().Add(std::move(bucketize), {input}));
}

constexpr DocText kRealTypes = "all but complex64 and uint64";
constexpr DocText kNarrowTables =
    "Rows of int8 and int4 tables are widened only as they are read.";

constexpr Lowering kIndexingRows[] = {
    {Builtin::GATHER, LowerGather, {2}, "all", kNarrowTables},
    {Builtin::EMBEDDING_LOOKUP,
     LowerEmbeddingLookup,
     {2},
     "all",
     kNarrowTables},
    {Builtin::GATHER_ND, LowerGatherNd, {2}, "all"},
    {Builtin::REVERSE_SEQUENCE, LowerReverseSequence, {2}, "all"},
    {Builtin::RANGE,
     LowerRange,
     {3},
     "float32, int32, int64",
     "Empty if the step leads away from the limit."},
    {Builtin::WHERE, LowerWhere, {1}, kRealTypes},
    {Builtin::TOPK_V2, LowerTopK, {2, 0, 2}, kRealTypes, "NaN ranks lowest."},
    {Builtin::UNIQUE, LowerUnique, {1, 0, 2}, kRealTypes},
    {Builtin::BUCKETIZE, LowerBucketize, {1}, "float32, float64, int32, int64"},
};

}  // namespace

std::span<const Lowering> IndexingLowerings() { return kIndexingRows; }

}  // namespace weebill::formats::tflite
