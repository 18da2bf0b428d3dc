#include "ops/weight_store.h"

#include <algorithm>
#include <utility>

#include "graph/status.h"

namespace weebill::ops {

absl::StatusOr<graph::Constant> WeightStore::New(
    size_t bytes, absl::FunctionRef<void(void*)> fill) {
  if (bytes > max_bytes_ - bytes_) {
    return graph::TooLarge("the packed weights exceed the memory limit of ",
                           max_bytes_, " bytes");
  }
  const size_t taken = memory::AlignUp(bytes);
  if (block_ == nullptr || taken > block_->size() - block_used_) {
    // Blocks double, and pages that are never written cost nothing.
    constexpr size_t kLargestSharedBlock = size_t{32} << 20;
    const size_t size = std::max(
        taken, std::min(2 * memory::AlignUp(bytes_), kLargestSharedBlock));
    WEEBILL_ASSIGN_OR_RETURN(memory::Block block,
                             memory::Block::Allocate(size));
    block_ = std::make_shared<memory::Block>(std::move(block));
    block_used_ = 0;
  }
  std::byte* data = block_->data() + block_used_;
  block_used_ += taken;
  bytes_ += bytes;
  fill(data);
  return graph::Constant{{block_, data}, bytes};
}

absl::StatusOr<graph::Constant> WeightStore::Pack(
    const graph::Constant& source, std::string form, size_t bytes,
    absl::FunctionRef<void(void*)> fill) {
  auto key = std::make_tuple(source.data.get(), bytes, std::move(form));
  if (const auto found = packed_.find(key); found != packed_.end()) {
    return found->second.result;
  }
  WEEBILL_ASSIGN_OR_RETURN(graph::Constant result, New(bytes, fill));
  packed_.emplace(std::move(key), Packed{source, result});
  return result;
}

}  // namespace weebill::ops
