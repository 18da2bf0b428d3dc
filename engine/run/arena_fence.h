#ifndef WEEBILL_ENGINE_RUN_ARENA_FENCE_H_
#define WEEBILL_ENGINE_RUN_ARENA_FENCE_H_

#include "absl/base/config.h"

#ifdef ABSL_HAVE_ADDRESS_SANITIZER
#include <sanitizer/asan_interface.h>

#include <cstddef>
#include <span>

#include "ops/kernel.h"

namespace weebill::engine {

// To AddressSanitizer the arena is one block, so a kernel could stray from its
// tensors unseen. While this lasts, it may touch only those and its scratch.
class ArenaFence {
 public:
  ArenaFence(std::span<std::byte> arena, const ops::BoundNode& node,
             std::span<std::byte> scratch)
      : arena_(arena) {
    __asan_poison_memory_region(arena.data(), arena.size());
    Open(scratch.data(), scratch.size());
    for (const auto& tensors : {node.inputs, node.outputs}) {
      for (const ops::Tensor* tensor : tensors) {
        if (tensor != nullptr) Open(tensor->as<std::byte>(), tensor->bytes());
      }
    }
  }
  ArenaFence(const ArenaFence&) = delete;
  ~ArenaFence() { Open(arena_.data(), arena_.size()); }

 private:
  void Open(const std::byte* data, size_t bytes) const {
    if (data < arena_.data() || data >= arena_.data() + arena_.size()) return;
    __asan_unpoison_memory_region(data, bytes);
  }

  std::span<std::byte> arena_;
};

}  // namespace weebill::engine
#endif  // ABSL_HAVE_ADDRESS_SANITIZER

#endif  // WEEBILL_ENGINE_RUN_ARENA_FENCE_H_
