#ifndef WEEBILL_TESTS_SUPPORT_ISA_TEST_H_
#define WEEBILL_TESTS_SUPPORT_ISA_TEST_H_

#include "gtest/gtest.h"
#include "ops/kernels/isa.h"

// Ends a test of one table row, saying so, if this CPU cannot run the row.
#define WEEBILL_SKIP_UNLESS_CPU_RUNS(isa) \
  if (!::weebill::ops::CpuRuns(isa))      \
  GTEST_SKIP() << "this CPU cannot run " << ::weebill::ops::IsaName(isa)

#endif  // WEEBILL_TESTS_SUPPORT_ISA_TEST_H_
