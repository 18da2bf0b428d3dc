#ifndef WEEBILL_TESTS_ENGINE_ALLOCATIONS_H_
#define WEEBILL_TESTS_ENGINE_ALLOCATIONS_H_

#include <cstdint>
#include <functional>

namespace weebill::test {

// The number of times that `work` calls `operator new`.
int64_t CountAllocations(const std::function<void()>& work);

// Runs `work` in a child process that may make no system call, and so can
// neither map memory nor wait for a lock. Returns whether it got through.
bool RunsWithoutSystemCalls(const std::function<bool()>& work);

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_ENGINE_ALLOCATIONS_H_
