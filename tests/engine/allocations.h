#ifndef WEEBILL_TESTS_ENGINE_ALLOCATIONS_H_
#define WEEBILL_TESTS_ENGINE_ALLOCATIONS_H_

#include <cstddef>
#include <cstdint>
#include <functional>

#include "absl/base/config.h"

namespace weebill::test {

#if defined(ABSL_HAVE_ADDRESS_SANITIZER) || defined(ABSL_HAVE_THREAD_SANITIZER)
inline constexpr bool kSanitized = true;
#else
inline constexpr bool kSanitized = false;
#endif

// Of this process.
size_t MappedBytes();
size_t ResidentBytes();

// The number of times that `work` calls `operator new`.
int64_t CountAllocations(const std::function<void()>& work);

// The bytes that `operator new` has given, and that have not been deleted.
int64_t HeapBytes();

enum class Failing { kOnce, kFromThenOn };

// Runs `work` with call `n` of `operator new` failing, counted from 0 over all
// threads. Returns whether there were that many.
bool FailAllocation(int64_t n, Failing failing,
                    const std::function<void()>& work);

// Runs `work` in a child process that may make no system call, and so can
// neither map memory nor wait for a lock. Returns whether it got through.
bool RunsWithoutSystemCalls(const std::function<bool()>& work);

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_ENGINE_ALLOCATIONS_H_
