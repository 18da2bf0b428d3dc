#include "scheduler/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace weebill::scheduler {
namespace {

#if defined(__x86_64__)

// Flush to zero, all exceptions masked, and denormals are zero.
constexpr uint64_t kRunMode = 0x8000 | 0x1f80 | 0x0040;
uint64_t GetMode() { return _mm_getcsr(); }
void SetMode(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }

#elif defined(__aarch64__)

constexpr uint64_t kRunMode = 1 << 24;  // FPCR.FZ, and all else off.
uint64_t GetMode() {
  uint64_t mode = 0;
  asm volatile("mrs %0, fpcr" : "=r"(mode));
  return mode;
}
void SetMode(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }

#else

constexpr uint64_t kRunMode = 0;
uint64_t GetMode() { return 0; }
void SetMode(uint64_t /*mode*/) {}

#endif

}  // namespace

ScopedFloatMode::ScopedFloatMode() : saved_(GetMode()) { SetMode(kRunMode); }
ScopedFloatMode::~ScopedFloatMode() { SetMode(saved_); }

}  // namespace weebill::scheduler
