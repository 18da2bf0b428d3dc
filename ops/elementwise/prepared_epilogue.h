#ifndef WEEBILL_OPS_ELEMENTWISE_PREPARED_EPILOGUE_H_
#define WEEBILL_OPS_ELEMENTWISE_PREPARED_EPILOGUE_H_

#include <cstdint>
#include <limits>
#include <memory>
#include <vector>

#include "ops/epilogue.h"
#include "ops/kernel.h"
#include "ops/prepare_context.h"

namespace weebill::ops {

class UnaryMap;

// The leading stages that a producer's microkernel can apply by itself.
enum class MicrokernelStages {
  kNone,
  kClamp,
  kResidualThenClamp,
  kFloatGemm,  // A residual, which may be short of channels, a clamp and
               // slopes.
};

// A rectangle of the node's output, seen as rows of `row_length` channels.
struct OutputTile {
  int64_t first_row;
  int64_t rows;
  int64_t first_channel;
  int64_t channels;
  int64_t row_length;
};

// An epilogue, split into what the microkernel applies and the functions that
// then run on each tile while it is in cache.
class PreparedEpilogue {
 public:
  // The producer's own result has the encoding `in.result()`. Only a float
  // residual is ever left to the microkernel.
  static absl::StatusOr<PreparedEpilogue> Make(const Epilogue& epilogue,
                                               const PrepareContext& in,
                                               MicrokernelStages able);
  // The same after a unary function. If that is a table, it takes in the
  // leading stages that are tables too.
  static PreparedEpilogue After(UnaryMap& producer, const Epilogue& epilogue,
                                const PrepareContext& in);

  // The input that the microkernel adds before it clamps, or -1.
  int residual_input() const { return residual_input_; }
  // As in `FloatGemm`.
  int64_t residual_short_by() const { return residual_short_by_; }
  const float* slopes(int64_t channel) const {
    return slopes_.empty() ? nullptr : slopes_.data() + channel;
  }
  // The microkernel's clamp. For a quantized result these are stored values:
  // whole numbers within the range of its type.
  float min() const { return min_; }
  float max() const { return max_; }

  bool has_tile_functions() const { return functions_ != nullptr; }
  // Runs the remaining stages, if any, in place on part of output 0.
  void Apply(const RunContext& in, const OutputTile& tile) const {
    if (has_tile_functions()) ApplyFunctions(in, tile);
  }
  // The same, on the output's elements from `begin` up to `end`.
  void ApplyToRange(const RunContext& in, int64_t begin, int64_t end) const;

  // Whether it has an operand of the output's shape. That may be one of the
  // producer's own inputs, which must then not be written over.
  bool reads_whole_tensors() const;

 private:
  struct Functions;

  void ApplyFunctions(const RunContext& in, const OutputTile& tile) const;

  int residual_input_ = -1;
  int64_t residual_short_by_ = 0;
  std::vector<float> slopes_;
  float min_ = -std::numeric_limits<float>::infinity();
  float max_ = std::numeric_limits<float>::infinity();
  std::shared_ptr<const Functions> functions_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_PREPARED_EPILOGUE_H_
