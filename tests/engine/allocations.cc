#include "tests/engine/allocations.h"

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <malloc.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <cstdlib>
#include <fstream>
#include <iterator>
#include <new>

namespace {

std::atomic<int64_t> allocations = 0;
std::atomic<int64_t> heap_bytes = 0;
// The allocations with these numbers fail, both included.
std::atomic<int64_t> first_failure = INT64_MAX;
std::atomic<int64_t> last_failure = INT64_MAX;

void* Allocate(size_t bytes, size_t alignment) {
  const int64_t number = allocations++;
  if (number >= first_failure && number <= last_failure) return nullptr;
  void* data = nullptr;
  if (posix_memalign(&data, alignment, bytes) != 0) return nullptr;
  heap_bytes += static_cast<int64_t>(malloc_usable_size(data));
  return data;
}

void Release(void* data) {
  heap_bytes -= static_cast<int64_t>(malloc_usable_size(data));
  std::free(data);
}

size_t MemoryStatistic(int column) {
  std::ifstream file("/proc/self/statm");
  size_t pages = 0;
  for (int i = 0; i <= column; ++i) file >> pages;
  return pages * sysconf(_SC_PAGESIZE);
}

void* AllocateOrThrow(size_t bytes, size_t alignment) {
  if (void* data = Allocate(bytes, alignment)) return data;
  throw std::bad_alloc();
}

}  // namespace

// Every single-object form, so that a sanitizer's own are never mixed in.
void* operator new(size_t bytes) {
  return AllocateOrThrow(bytes, alignof(std::max_align_t));
}
void* operator new(size_t bytes, std::align_val_t alignment) {
  return AllocateOrThrow(bytes, static_cast<size_t>(alignment));
}
void* operator new(size_t bytes, const std::nothrow_t&) noexcept {
  return Allocate(bytes, alignof(std::max_align_t));
}
void* operator new(size_t bytes, std::align_val_t alignment,
                   const std::nothrow_t&) noexcept {
  return Allocate(bytes, static_cast<size_t>(alignment));
}
void operator delete(void* data) noexcept { Release(data); }
void operator delete(void* data, size_t) noexcept { Release(data); }
void operator delete(void* data, std::align_val_t) noexcept { Release(data); }
void operator delete(void* data, size_t, std::align_val_t) noexcept {
  Release(data);
}

namespace weebill::test {

size_t MappedBytes() { return MemoryStatistic(0); }
size_t ResidentBytes() { return MemoryStatistic(1); }

int64_t CountAllocations(const std::function<void()>& work) {
  const int64_t before = allocations;
  work();
  return allocations - before;
}

int64_t HeapBytes() { return heap_bytes; }

bool FailAllocation(int64_t n, Failing failing,
                    const std::function<void()>& work) {
  const int64_t first = allocations + n;
  last_failure = failing == Failing::kOnce ? first : INT64_MAX;
  first_failure = first;
  work();
  first_failure = INT64_MAX;
  return allocations > first;
}

bool RunsWithoutSystemCalls(const std::function<bool()>& work) {
  const pid_t child = fork();
  if (child == 0) {
    sock_filter only_exit[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_exit_group, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS)};
    const sock_fprog program = {std::size(only_exit), only_exit};
    const bool passed =
        prctl(PR_SET_DUMPABLE, 0) == 0 &&
        prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) == 0 && work();
    syscall(SYS_exit_group, passed ? 0 : 1);
  }
  int status = 0;
  return child > 0 && waitpid(child, &status, 0) == child &&
         WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace weebill::test
