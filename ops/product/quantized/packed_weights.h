#ifndef WEEBILL_OPS_PRODUCT_QUANTIZED_PACKED_WEIGHTS_H_
#define WEEBILL_OPS_PRODUCT_QUANTIZED_PACKED_WEIGHTS_H_

// int8 weights in the form that a GEMM microkernel multiplies.

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "ops/kernels/int8/gemm.h"
#include "ops/kernels/int8/panels.h"
#include "ops/product/quantized/output_stage.h"
#include "ops/product/tiling.h"

namespace weebill::ops {

// Rows of the input, `GemmDepth` elements long. Whatever lies past the true
// depth counts for nothing.
struct InputRows {
  const int8_t* data;
  int64_t stride;
};

int64_t GemmDepth(int64_t depth);

// One matrix of weights, with its tables, in memory that another owns.
struct PackedMatrix {
  Int8Panels panels() const { return {channels, depth, gemm->depth_group}; }
  // Makes output channels `first` on of the sums in `tile`.
  void Multiply(const RunContext& in, const OutputStage& stage, InputRows input,
                int64_t first, const SumTile& tile, void* scratch) const;

  const Int8GemmKernel* gemm;
  int64_t channels;
  int64_t depth;
  const void* weights = nullptr;
  const void* tables = nullptr;
};

// A constant's weights, as one matrix for each group of channels.
class PackedWeights {
 public:
  // `form` tells apart the matrices that one constant may give.
  static absl::StatusOr<PackedWeights> Make(const PrepareContext& in,
                                            const OutputStage& stage,
                                            const WeightMatrix& weights,
                                            int64_t groups,
                                            std::string_view form);

  // For all of the node's weights, as [channels, depth] if `channels_first`, or
  // else as [depth, channels]. Panels from a file are used where they lie.
  static absl::StatusOr<PackedWeights> MakeWhole(const PrepareContext& in,
                                                 const OutputStage& stage,
                                                 int64_t channels,
                                                 bool channels_first,
                                                 int64_t groups = 1);

  const Int8GemmKernel& gemm() const { return *first_.gemm; }
  int64_t depth() const { return first_.depth; }
  PackedMatrix group(int64_t index) const;

 private:
  // `sum` writes the sums of the weights of one group's channels.
  absl::Status FillTables(
      const PrepareContext& in, const OutputStage& stage, int64_t groups,
      absl::FunctionRef<void(int64_t group, int32_t* sums)> sum);

  PackedMatrix first_ = {};
  size_t table_bytes_ = 0;  // For each group.
  Constant weights_;
  Constant tables_;
};

// The node's constant weights, in row-major order, with int4 widened to int8.
Constant Int8Weights(const NodeView& in);

// How many rows one call of a microkernel should take.
int64_t RowsPerCall(int64_t depth);

// The output of a GEMM, for `ProductTiles`. Tiles keep to whole groups.
ProductWork GemmWork(int tile_rows, int64_t rows, int64_t channels,
                     int64_t depth, int64_t groups = 1);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_PRODUCT_QUANTIZED_PACKED_WEIGHTS_H_
