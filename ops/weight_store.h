#ifndef WEEBILL_OPS_WEIGHT_STORE_H_
#define WEEBILL_OPS_WEIGHT_STORE_H_

#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <string>
#include <tuple>

#include "absl/functional/function_ref.h"
#include "absl/status/statusor.h"
#include "graph/constant.h"
#include "memory/block.h"

namespace weebill::ops {

// Hands out the memory of a model's packed weights while it is prepared. The
// kernels own what they get. Several threads may ask at once.
class WeightStore {
 public:
  explicit WeightStore(size_t max_bytes) : max_bytes_(max_bytes) {}

  // The bytes handed out so far.
  size_t bytes() const;
  // Whether anything has been packed from this constant.
  bool HasPacked(const graph::Constant& source) const;

  absl::StatusOr<graph::Constant> New(size_t bytes,
                                      absl::FunctionRef<void(void*)> fill);
  // The same, but only once for each source and form.
  absl::StatusOr<graph::Constant> Pack(const graph::Constant& source,
                                       std::string form, size_t bytes,
                                       absl::FunctionRef<void(void*)> fill);

 private:
  struct Packed {
    graph::Constant source;  // Held, so that its address is not used again.
    std::mutex filling;
    graph::Constant result;  // Without data until it has been filled.
  };

  absl::StatusOr<graph::Constant> Take(size_t bytes);

  mutable std::mutex mutex_;
  size_t max_bytes_;
  size_t bytes_ = 0;
  // Weights are cut from large blocks, so that they lie in the order of use.
  std::shared_ptr<memory::Block> block_;
  size_t block_used_ = 0;
  std::map<std::tuple<const void*, size_t, std::string>, Packed> packed_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_WEIGHT_STORE_H_
