#include "memory/buffer.h"

#include <algorithm>
#include <new>
#include <utility>

#include "absl/strings/str_cat.h"
#include "memory/mapped_file.h"

namespace weebill::memory {
namespace {

absl::Status OutOfRange(const char* name, double value, const char* range) {
  return absl::InvalidArgumentError(
      absl::StrCat("the ", name, " is ", value, ", but must be ", range));
}

}  // namespace

absl::Status BufferPolicy::set_growth_factor(double factor) {
  if (!(factor >= 1 && factor <= 4)) {
    return OutOfRange("growth factor", factor, "from 1 to 4");
  }
  growth_factor_ = factor;
  return absl::OkStatus();
}

absl::Status BufferPolicy::set_shrink_threshold(double threshold) {
  if (!(threshold >= 0 && threshold <= 1)) {
    return OutOfRange("shrink threshold", threshold, "from 0 to 1");
  }
  shrink_threshold_ = threshold;
  return absl::OkStatus();
}

absl::Status BufferPolicy::set_shrink_after(int runs) {
  if (runs < 1) {
    return OutOfRange("number of runs to shrink after", runs, "1 or more");
  }
  shrink_after_ = runs;
  return absl::OkStatus();
}

Buffer& Buffer::operator=(Buffer&& other) noexcept {
  Free();
  group_ = other.group_;
  block_ = std::move(other.block_);
  history_ = other.history_;
  return *this;
}

void Buffer::Settle() noexcept {
  const size_t request = std::exchange(history_.request, 0);
  const BufferPolicy& policy = group_->policy;
  const bool small =
      static_cast<double>(request) <
      static_cast<double>(capacity()) * policy.shrink_threshold();
  if (!small || group_->frozen) {
    history_.small_runs = 0;
    return;
  }
  if (history_.small_runs == 0 || request > history_.largest_small) {
    history_.largest_small = request;
  }
  if (++history_.small_runs < policy.shrink_after()) return;
  history_.small_runs = 0;
  const size_t target = std::max(history_.largest_small, history_.floor);
  if (target >= capacity()) return;
  ++history_.shrinks;
  // After a failure the buffer is empty, and the next `Ensure` tries again.
  try {
    Reallocate(target).IgnoreError();
  } catch (const std::bad_alloc&) {
    Free();  // Not even the error's message had room.
  }
}

absl::Status Buffer::Request(size_t bytes) {
  history_.request = bytes;
  Settle();
  return bytes <= capacity() ? absl::OkStatus() : Grow(bytes);
}

absl::Status Buffer::Reserve(size_t bytes) {
  if (bytes > capacity()) {
    if (absl::Status status = Reallocate(bytes); !status.ok()) return status;
    ++history_.growths;
  }
  history_.floor = bytes;
  block_.TouchPages();
  return absl::OkStatus();
}

void Buffer::Free() {
  if (capacity() > 0) group_->bytes -= capacity();
  block_ = Block();
  history_.small_runs = 0;
}

absl::Status Buffer::Grow(size_t bytes) {
  const auto generous = static_cast<size_t>(static_cast<double>(capacity()) *
                                            group_->policy.growth_factor());
  // Headroom is worth having only while it fits under the cap.
  const size_t others = std::min(group_->bytes - capacity(), group_->max_bytes);
  const size_t room = group_->max_bytes - others;
  absl::Status status = Reallocate(
      std::max(bytes, std::min(std::max(generous, history_.floor), room)));
  if (!status.ok()) return status;
  ++history_.growths;
  ExpectWrites(data(), bytes);
  return status;
}

absl::Status Buffer::Reallocate(size_t bytes) {
  if (group_->frozen) {
    return absl::ResourceExhaustedError(absl::StrCat(
        "a buffer needs ", bytes, " bytes, but the realtime executor reserved ",
        capacity(), "; state larger shapes when it is made"));
  }
  const size_t others = group_->bytes - capacity();
  if (bytes > group_->max_bytes || others > group_->max_bytes - bytes) {
    return absl::ResourceExhaustedError(
        absl::StrCat("a buffer needs ", bytes, " bytes beside the ", others,
                     " in use, but the memory limit is ", group_->max_bytes));
  }
  Free();
  absl::StatusOr<Block> block = Block::Allocate(bytes);
  if (!block.ok()) return block.status();
  block_ = *std::move(block);
  group_->bytes += bytes;
  return absl::OkStatus();
}

}  // namespace weebill::memory
