#include "ops/weight_store.h"

#include <algorithm>
#include <utility>

#include "graph/status.h"
#include "memory/mapped_file.h"

namespace weebill::ops {

size_t WeightStore::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

bool WeightStore::HasPacked(const graph::Constant& source) const {
  const std::scoped_lock lock(mutex_);
  const auto next = packed_.lower_bound({source.data.get(), 0, ""});
  return next != packed_.end() && std::get<0>(next->first) == source.data.get();
}

absl::StatusOr<graph::Constant> WeightStore::Take(size_t bytes) {
  const std::scoped_lock lock(mutex_);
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
  return graph::Constant{{block_, data}, bytes};
}

absl::StatusOr<graph::Constant> WeightStore::New(
    size_t bytes, absl::FunctionRef<void(void*)> fill) {
  WEEBILL_ASSIGN_OR_RETURN(graph::Constant block, Take(bytes));
  void* data = const_cast<void*>(block.data.get());
  memory::ExpectWrites(data, bytes);
  fill(data);
  return block;
}

absl::StatusOr<graph::Constant> WeightStore::Pack(
    const graph::Constant& source, std::string form, size_t bytes,
    absl::FunctionRef<void(void*)> fill) {
  std::unique_lock lock(mutex_);
  Packed& packed = packed_[{source.data.get(), bytes, std::move(form)}];
  packed.source = source;
  lock.unlock();
  const std::scoped_lock filling(packed.filling);
  if (packed.result.data == nullptr) {
    WEEBILL_ASSIGN_OR_RETURN(packed.result, New(bytes, fill));
  }
  return packed.result;
}

}  // namespace weebill::ops
