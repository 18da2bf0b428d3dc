#include <functional>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include "engine/load/source.h"
#include "tests/fuzz/targets/harness.h"
#include "tests/fuzz/targets/targets.h"

namespace weebill::fuzz {
namespace {

#ifdef __aarch64__
constexpr Isa kMiddleIsa = Isa::kNeon;
#else
constexpr Isa kMiddleIsa = Isa::kAvx2;
#endif

// Returns whether it is worth another run.
bool RunOnce(Executor& executor, int64_t dynamic_extent, bool tame,
             Dice& dice) {
  std::vector<MadeUpTensor> inputs;
  InputShapes shapes;
  bool bound = true;
  for (const TensorInfo& info : executor.entry_point().inputs) {
    const Shape& shape = shapes[info.name] = ShapeOf(info, dynamic_extent);
    inputs.emplace_back(info.type, shape, tame, dice);
    bound &=
        Succeeded(executor.SetInput(inputs.size() - 1, inputs.back().view()));
  }
  // Inputs that are too large to make up still have their kernels planned.
  const Status status = bound ? executor.Run() : executor.Reserve(shapes);
  if (Succeeded(status) && bound) CheckOutputs(executor);
  return status.code() != StatusCode::kTimedOut;
}

void RunEntryPoint(const Model& model, const EntryPoint& entry, Dice& dice) {
  Result<Executor> executor =
      model.NewExecutor({.entry_point = entry.name, .timeout = kRunTimeout});
  if (!Succeeded(executor.status())) return;
  if (!RunOnce(*executor, 6, /*tame=*/true, dice)) return;
  const int64_t extent = dice.Of({0, 0, 1, 1, 2, 17, 1 << 14, INT32_MAX});
  RunOnce(*executor, extent, /*tame=*/dice.OneIn(3), dice);
}

bool LoadAndRun(std::span<const std::byte> file, std::optional<Isa> isa,
                Dice& dice) {
  const Result<Model> model =
      Model::Load(file, {.isa = isa, .limits = kTightLimits});
  if (!Succeeded(model.status())) return false;
  constexpr size_t kMostEntryPoints = 3;
  const std::vector<EntryPoint>& entries = model->entry_points();
  for (size_t i = 0; i < entries.size() && i < kMostEntryPoints; ++i) {
    if (dice.OneIn(8)) Succeeded(model->Nodes(i).status());
    RunEntryPoint(*model, entries[i], dice);
  }
  return true;
}

// As `Convert` does, but in memory. Empty if it is refused.
std::vector<std::byte> Converted(std::span<const std::byte> file,
                                 bool float16_weights) {
  const LoadOptions options = {.limits = kTightLimits};
  const engine::Source source = {
      {{std::shared_ptr<const void>(), file.data()}, file.size()}};
  absl::StatusOr<graph::Module> module = engine::ReadSource(source, options);
  if (!module.ok()) return {};
  const auto written =
      engine::Serialize(*std::move(module), options, float16_weights);
  if (!written.ok()) return {};
  std::vector<std::byte> bytes;
  bytes.reserve(written->bytes);
  for (const graph::Constant& piece : written->pieces) {
    const std::span<const std::byte> part = piece.as<std::byte>();
    bytes.insert(bytes.end(), part.begin(), part.end());
  }
  return bytes;
}

}  // namespace

// A load is most of the cost, so each file takes one path, which it draws.
bool FuzzModel(std::string_view input) {
  const std::span file = std::as_bytes(std::span(input));
  Dice dice(std::hash<std::string_view>()(input));
  const auto isa = dice.Of<std::optional<Isa>>(
      {Isa::kReference, Isa::kReference, Isa::kPortable, kMiddleIsa, {}, {}});
  // The mutants of a file that is refused are nearly all refused too.
  if (!LoadAndRun(file, isa, dice)) return false;
  if (dice.OneIn(10)) {
    LoadAndRun(Converted(file, dice.OneIn(3)), std::nullopt, dice);
  }
  return true;
}

}  // namespace weebill::fuzz
