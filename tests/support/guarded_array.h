#ifndef WEEBILL_TESTS_SUPPORT_GUARDED_ARRAY_H_
#define WEEBILL_TESTS_SUPPORT_GUARDED_ARRAY_H_

#include <sys/mman.h>
#include <unistd.h>

#include <cstddef>
#include <cstdlib>
#include <span>

namespace weebill::test {

// Which end of an array touches an unreadable page.
enum class Guard { kEnd, kStart };

// Zeroed elements that touch an unreadable page, so that one step outside them
// crashes the test, under emulation too.
template <typename T>
class GuardedArray {
 public:
  explicit GuardedArray(size_t size, Guard guard = Guard::kEnd) : size_(size) {
    const auto page = static_cast<size_t>(sysconf(_SC_PAGESIZE));
    const size_t usable = (size * sizeof(T) + page - 1) / page * page;
    mapped_bytes_ = usable + 2 * page;
    mapping_ = mmap(nullptr, mapped_bytes_, PROT_NONE,
                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping_ == MAP_FAILED) std::abort();
    std::byte* start = static_cast<std::byte*>(mapping_) + page;
    if (size > 0 && mprotect(start, usable, PROT_READ | PROT_WRITE) != 0)
      std::abort();
    if (guard == Guard::kEnd) start += usable - size * sizeof(T);
    data_ = reinterpret_cast<T*>(start);
  }
  GuardedArray(const GuardedArray&) = delete;
  GuardedArray& operator=(const GuardedArray&) = delete;
  ~GuardedArray() { munmap(mapping_, mapped_bytes_); }

  T* data() const { return data_; }
  size_t size() const { return size_; }
  T* begin() const { return data_; }
  T* end() const { return data_ + size_; }
  T& operator[](size_t index) const { return data_[index]; }
  std::span<T> span() const { return {data_, size_}; }

 private:
  size_t size_;
  size_t mapped_bytes_;
  void* mapping_;
  T* data_;
};

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_SUPPORT_GUARDED_ARRAY_H_
