#ifndef WEEBILL_OPS_SERIAL_KERNEL_H_
#define WEEBILL_OPS_SERIAL_KERNEL_H_

#include <cstddef>
#include <functional>
#include <memory>

#include "ops/kernel.h"

namespace weebill::ops {

struct SerialKernelOptions {
  const char* name = "reference";
  // If set, the bytes that `RunContext::scratch` must hold.
  std::function<size_t(const PlanContext&)> scratch;
  Aliasing aliasing;
};

// A kernel of one tile: the form that reference loops take.
std::unique_ptr<Kernel> MakeSerialKernel(
    std::function<absl::Status(const RunContext&)> run,
    SerialKernelOptions options = {});

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_SERIAL_KERNEL_H_
