#include "ops/serial_kernel.h"

#include <utility>

namespace weebill::ops {
namespace {

class SerialKernel final : public Kernel {
 public:
  SerialKernel(std::function<absl::Status(const RunContext&)> run,
               SerialKernelOptions options)
      : run_(std::move(run)), options_(std::move(options)) {}

  std::string_view name() const override { return options_.name; }
  Aliasing aliasing() const override { return options_.aliasing; }

  // One tile is never shared, so its cost only paces the checks for a timeout.
  Steps Plan(const PlanContext& in) const override {
    return Step{
        .cost = in.outputs.empty() ? 0 : in.output().size(),
        .scratch_per_thread = options_.scratch ? options_.scratch(in) : 0};
  }

  absl::Status Run(const RunContext& in, TileRange /*tiles*/) const override {
    return run_(in);
  }

 private:
  std::function<absl::Status(const RunContext&)> run_;
  SerialKernelOptions options_;
};

}  // namespace

std::unique_ptr<Kernel> MakeSerialKernel(
    std::function<absl::Status(const RunContext&)> run,
    SerialKernelOptions options) {
  return std::make_unique<SerialKernel>(std::move(run), std::move(options));
}

}  // namespace weebill::ops
