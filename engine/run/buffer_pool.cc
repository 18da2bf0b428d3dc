#include "engine/run/buffer_pool.h"

#include <algorithm>
#include <cstdint>
#include <utility>

#include "graph/status.h"

namespace weebill::engine {

bool Overlap(const void* a, size_t a_bytes, const void* b, size_t b_bytes) {
  const auto x = reinterpret_cast<uintptr_t>(a);
  const auto y = reinterpret_cast<uintptr_t>(b);
  return a_bytes > 0 && b_bytes > 0 &&
         (x < y ? y - x < a_bytes : x - y < b_bytes);
}

bool BufferPool::InUse(size_t index, bool keep_last_value,
                       Inputs inputs) const {
  if (index == 0 && has_value_ && keep_last_value) return true;
  const memory::Buffer& buffer = buffers_[index];
  const auto next =
      std::ranges::lower_bound(inputs, static_cast<const void*>(buffer.data()));
  return next != inputs.end() &&
         Overlap(buffer.data(), buffer.capacity(), *next, 1);
}

bool BufferPool::TryExtend(const void* data, size_t bytes) {
  return has_value_ && buffers_[0].data() == data &&
         bytes <= buffers_[0].capacity() && buffers_[0].Ensure(bytes).ok();
}

absl::StatusOr<std::byte*> BufferPool::Acquire(size_t bytes, Inputs inputs,
                                               bool only_one) {
  // The first free buffer that is large enough, else the first free one.
  size_t chosen = buffers_.size();
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (InUse(i, false, inputs)) continue;
    const bool fits = buffers_[i].capacity() >= bytes;
    if (fits || chosen == buffers_.size()) chosen = i;
    if (fits) break;
  }
  if (chosen == buffers_.size()) buffers_.emplace_back(*group_);
  if (chosen != 0) std::swap(buffers_[0], buffers_[chosen]);
  has_value_ = true;
  WEEBILL_RETURN_IF_ERROR(only_one ? buffers_[0].Request(bytes)
                                   : buffers_[0].Ensure(bytes));
  return buffers_[0].data();
}

void BufferPool::Settle() {
  for (memory::Buffer& buffer : buffers_) buffer.Settle();
}

absl::Status BufferPool::Reserve(size_t bytes, int count, Inputs inputs) {
  for (size_t i = 0; count > 0; ++i) {
    if (i == buffers_.size()) buffers_.emplace_back(*group_);
    if (buffers_[i].capacity() < bytes && InUse(i, true, inputs)) continue;
    WEEBILL_RETURN_IF_ERROR(buffers_[i].Reserve(bytes));
    --count;
  }
  return absl::OkStatus();
}

void BufferPool::Trim(bool keep_last_value, Inputs inputs) {
  for (size_t i = 0; i < buffers_.size(); ++i) {
    if (!InUse(i, keep_last_value, inputs)) buffers_[i].Free();
  }
}

size_t BufferPool::capacity() const {
  size_t bytes = 0;
  for (const memory::Buffer& buffer : buffers_) bytes += buffer.capacity();
  return bytes;
}

}  // namespace weebill::engine
