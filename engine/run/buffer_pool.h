#ifndef WEEBILL_ENGINE_RUN_BUFFER_POOL_H_
#define WEEBILL_ENGINE_RUN_BUFFER_POOL_H_

#include <cstddef>
#include <span>
#include <vector>

#include "absl/status/statusor.h"
#include "memory/buffer.h"

namespace weebill::engine {

// Whether two ranges of memory have a byte in common.
bool Overlap(const void* a, size_t a_bytes, const void* b, size_t b_bytes);

// The buffers of one value that lives outside the arena. Usually there is one.
// When a result is fed back as an input, two alternate.
class BufferPool {
 public:
  // Sorted addresses that a run will read. Buffers that hold one are left
  // alone.
  using Inputs = std::span<const void* const>;

  explicit BufferPool(memory::BufferGroup& group) : group_(&group) {}

  // The memory for the next value. Unless that is the only one of its run, as
  // outside loops, `Settle` ends the run, when all values are dead.
  absl::StatusOr<std::byte*> Acquire(size_t bytes, Inputs inputs,
                                     bool only_one);
  // Whether the last value is at `data`, and can grow to `bytes` there. It is
  // then the next value too.
  bool TryExtend(const void* data, size_t bytes);
  void Settle();
  // Makes `count` buffers hold `bytes` for good. The last value stays valid.
  absl::Status Reserve(size_t bytes, int count, Inputs inputs);
  void Trim(bool keep_last_value, Inputs inputs);
  size_t capacity() const;

 private:
  bool InUse(size_t index, bool keep_last_value, Inputs inputs) const;

  memory::BufferGroup* group_;
  std::vector<memory::Buffer> buffers_;  // The last value is in the first.
  bool has_value_ = false;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_BUFFER_POOL_H_
