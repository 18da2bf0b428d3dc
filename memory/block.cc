#include "memory/block.h"

#include <sys/mman.h>

#include <cstring>
#include <new>
#include <utility>

#include "absl/base/config.h"
#include "absl/strings/str_cat.h"

namespace weebill::memory {
namespace {

// AddressSanitizer watches the ends of heap blocks only.
#ifdef ABSL_HAVE_ADDRESS_SANITIZER
constexpr size_t kSmallestMapped = size_t{1} << 30;
#else
constexpr size_t kSmallestMapped = size_t{64} << 10;
#endif

constexpr std::align_val_t kHeapAlignment{Block::kAlignment};

void* Take(size_t bytes) {
  if (bytes < kSmallestMapped) {
    void* data = operator new(bytes, kHeapAlignment, std::nothrow);
    return data != nullptr ? std::memset(data, 0, bytes) : nullptr;
  }
  void* data = mmap(nullptr, bytes, PROT_READ | PROT_WRITE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  return data != MAP_FAILED ? data : nullptr;
}

}  // namespace

absl::StatusOr<Block> Block::Allocate(size_t bytes) {
  Block block;
  if (bytes == 0) return block;
  block.data_ = static_cast<std::byte*>(Take(bytes));
  if (block.data_ == nullptr) {
    return absl::ResourceExhaustedError(
        absl::StrCat("out of memory for ", bytes, " bytes"));
  }
  block.size_ = bytes;
  return block;
}

Block::Block(Block&& other) noexcept
    : data_(std::exchange(other.data_, nullptr)),
      size_(std::exchange(other.size_, 0)) {}

Block& Block::operator=(Block&& other) noexcept {
  std::swap(data_, other.data_);
  std::swap(size_, other.size_);
  const Block old(std::move(other));
  return *this;
}

Block::~Block() {
  if (size_ >= kSmallestMapped) {
    munmap(data_, size_);
  } else if (size_ > 0) {
    operator delete(data_, kHeapAlignment);
  }
}

void Block::TouchPages() {
  constexpr size_t kSmallestPage = 4096;
  volatile std::byte* bytes = data_;
  for (size_t at = 0; at < size_; at += kSmallestPage) bytes[at] = bytes[at];
}

}  // namespace weebill::memory
