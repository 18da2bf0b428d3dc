#ifndef WEEBILL_MEMORY_BUFFER_H_
#define WEEBILL_MEMORY_BUFFER_H_

#include <atomic>
#include <cstddef>
#include <cstdint>

#include "absl/status/status.h"
#include "memory/block.h"

namespace weebill::memory {

// When a `Buffer` grows and shrinks.
class BufferPolicy {
 public:
  double growth_factor() const { return growth_factor_; }
  double shrink_threshold() const { return shrink_threshold_; }
  int shrink_after() const { return shrink_after_; }

  absl::Status set_growth_factor(double factor);
  absl::Status set_shrink_threshold(double threshold);
  absl::Status set_shrink_after(int runs);

 private:
  double growth_factor_ = 1.25;
  double shrink_threshold_ = 0.25;
  int shrink_after_ = 64;
};

// What a group of buffers share: a policy, and a cap on their bytes together.
struct BufferGroup {
  BufferPolicy policy;
  size_t max_bytes = SIZE_MAX;
  // While set, a buffer that would have to grow fails, and none shrinks.
  bool frozen = false;
  std::atomic<size_t> bytes = 0;
};

// Memory that follows the size asked of it, under a policy. Reallocation loses
// the contents, and frees the old block before it takes the new one.
class Buffer {
 public:
  explicit Buffer(BufferGroup& group) : group_(&group) {}
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(Buffer&& other) noexcept;
  ~Buffer() { Free(); }

  // Never null, and aligned to `Block::kAlignment`.
  std::byte* data() const { return block_.data(); }
  size_t capacity() const { return block_.size(); }
  int64_t growths() const { return history_.growths; }
  int64_t shrinks() const { return history_.shrinks; }

  // Makes room for `bytes`. The largest such call is the run's request.
  absl::Status Ensure(size_t bytes) {
    if (bytes > history_.request) history_.request = bytes;
    return bytes <= capacity() ? absl::OkStatus() : Grow(bytes);
  }
  // Ends a run, which may shrink the buffer. The contents must be dead.
  void Settle() noexcept;
  // Both, for a buffer that is sized once in each run, before it is written.
  absl::Status Request(size_t bytes);

  // Allocates `bytes` now, touching every page, and never shrinks below them.
  absl::Status Reserve(size_t bytes);
  // Frees the block. A floor from `Reserve` applies to the next one.
  void Free();

 private:
  struct History {
    size_t floor = 0;
    size_t request = 0;
    // The present streak of small requests, and the largest in it.
    int small_runs = 0;
    size_t largest_small = 0;
    int64_t growths = 0;
    int64_t shrinks = 0;
  };

  absl::Status Grow(size_t bytes);
  absl::Status Reallocate(size_t bytes);

  BufferGroup* group_;
  Block block_;
  History history_;
};

}  // namespace weebill::memory

#endif  // WEEBILL_MEMORY_BUFFER_H_
