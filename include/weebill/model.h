#ifndef WEEBILL_MODEL_H_
#define WEEBILL_MODEL_H_

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "weebill/custom_operator.h"
#include "weebill/executor.h"
#include "weebill/info.h"
#include "weebill/isa.h"
#include "weebill/key.h"
#include "weebill/status.h"
#include "weebill/tensor.h"

namespace weebill {

// The library's release, such as "0.1.0".
const char* Version();

// A model or an input past a limit is refused.
struct Limits {
  // For the packed weights, and again for each executor's buffers together.
  size_t max_memory_bytes = size_t{1} << 32;
  // For constants that are computed or expanded at load.
  size_t max_folded_bytes = size_t{1} << 31;
  int max_nodes = 1'000'000;
  // Of If and While, and other calls of subgraphs.
  int max_nesting = 32;
};

// A name is a signature name or a tensor name. It applies in each entry point
// that has it, and one that none has is an error.
struct LoadOptions {
  // The richest instruction set to use. A poorer CPU uses what it has.
  std::optional<Isa> isa;
  // Replaces an input's shape, in the file's own order of axes. A number pins a
  // dimension, which folds what depends on it, and `kDynamic` frees one.
  std::map<std::string, std::vector<int64_t>> shapes;
  // Fixes inputs to constants, which are copied. They are then no inputs.
  std::map<std::string, TensorView> constants;
  // If not empty, the outputs. Any tensor may be one.
  std::vector<std::string> outputs;
  // The layout in which the app passes or receives an image of rank 4.
  std::map<std::string, ImageLayout> layouts;
  // Take or return float32 in place of each quantized input or output.
  bool float_inputs = false;
  bool float_outputs = false;
  // Lets float convolutions and matrix products multiply in fp16, on Arm CPUs
  // that can. It costs accuracy and range: see docs/numerics.md.
  bool fp16_arithmetic = false;
  Limits limits;
  // How many threads may pack weights.
  int threads = 1;
  // If not empty, a folder of the app's own, which is made if it is missing. A
  // model of another format is kept there as a .wbm, and from its second load
  // starts as quickly as one. The reference path does not use it.
  std::string cache_dir;
  // For operators that Weebill lacks. A .wbm keeps only their names, so it
  // needs them again.
  std::vector<CustomOperator> custom_operators;
};

namespace engine {
struct CompiledModel;
}

// A loaded model. Immutable and safe to share between threads. A copy is
// another handle to the same weights.
class Model {
 public:
  // Maps the file, which must not change while the model is in use.
  static Result<Model> Load(const std::string& path,
                            const LoadOptions& options = {});
  // Borrows the bytes, which must outlive the model and its executors.
  static Result<Model> Load(std::span<const std::byte> bytes,
                            const LoadOptions& options = {});
  // Maps part of an open file, as in an APK. The descriptor may then be closed.
  static Result<Model> Load(int descriptor, int64_t offset, int64_t length,
                            const LoadOptions& options = {});

  Result<Executor> NewExecutor(const ExecutorOptions& options = {}) const;

  // There is at least one.
  const std::vector<EntryPoint>& entry_points() const;
  // Those of the first entry point.
  const std::vector<TensorInfo>& inputs() const;
  const std::vector<TensorInfo>& outputs() const;

  // The nodes in the order in which they run, with every tensor's dimensions.
  Result<std::vector<NodeInfo>> Nodes(Key entry_point = 0) const;
  // The variables that an executor keeps between runs.
  const std::vector<TensorInfo>& variables() const;
  // The profiles and extensions that a TOSA graph needs, such as "PRO-INT" and
  // "EXT-INT16". A .wbm keeps them, and the other formats have none.
  const std::vector<std::string>& requirements() const;

  // The instruction set in use.
  Isa isa() const;
  // Whether it was asked for, and this CPU has it.
  bool fp16_arithmetic() const;
  // Packed weights, and constants that are used where they lie.
  size_t weight_bytes() const;
  // Why the model could not be kept in `cache_dir`, as on a full disk. It has
  // loaded all the same.
  const Status& cache_status() const;

 private:
  friend struct engine::CompiledModel;
  explicit Model(std::shared_ptr<const engine::CompiledModel> compiled);

  std::shared_ptr<const engine::CompiledModel> compiled_;
};

}  // namespace weebill

#endif  // WEEBILL_MODEL_H_
