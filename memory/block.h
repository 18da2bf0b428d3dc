#ifndef WEEBILL_MEMORY_BLOCK_H_
#define WEEBILL_MEMORY_BLOCK_H_

#include <cstddef>

#include "absl/status/statusor.h"

namespace weebill::memory {

// One allocation, zeroed. A large one is mapped rather than taken from the
// heap, so that freeing it gives the pages back to the system.
class Block {
 public:
  static constexpr size_t kAlignment = 64;

  static absl::StatusOr<Block> Allocate(size_t bytes);

  Block() = default;
  Block(Block&& other) noexcept;
  Block& operator=(Block&& other) noexcept;
  ~Block();

  // Not null even when the block is empty, so that `memcpy` accepts it.
  std::byte* data() const { return size_ > 0 ? data_ : empty_; }
  size_t size() const { return size_; }

  // Makes every page resident, and keeps the contents.
  void TouchPages();

 private:
  alignas(kAlignment) static inline std::byte empty_[kAlignment];

  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

constexpr size_t AlignUp(size_t bytes) {
  return (bytes + Block::kAlignment - 1) / Block::kAlignment *
         Block::kAlignment;
}

}  // namespace weebill::memory

#endif  // WEEBILL_MEMORY_BLOCK_H_
