#include "runner/loading.h"

#include <chrono>
#include <map>
#include <utility>

#include "runner/data/files.h"
#include "runner/data/npy.h"
#include "runner/error.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

constexpr double kLongestTimeoutSeconds = 1e9;

void AddShape(const std::string& argument, LoadOptions& options) {
  const std::vector<Assignment> readings = Readings(argument);
  const std::optional<std::vector<int64_t>> shape =
      readings.empty() ? std::nullopt : ParseSizes(readings[0].value);
  if (!shape) {
    WrongForm("--shape", argument,
              "NAME=SHAPE, such as image=1x224x224x3, with ? for a dynamic "
              "dimension");
  }
  options.shapes[readings[0].name] = *shape;
}

void AddLayout(const std::string& argument, LoadOptions& options) {
  const bool is_nchw = argument.ends_with("=nchw");
  if (!is_nchw && !argument.ends_with("=nhwc")) {
    WrongForm("--layout", argument, "NAME=nchw or NAME=nhwc");
  }
  options.layouts[Readings(argument)[0].name] =
      is_nchw ? ImageLayout::kNchw : ImageLayout::kNhwc;
}

// The inputs of all entry points, before any is fixed. There are none if the
// model loads only once its constants are known.
std::vector<TensorInfo> FreeInputs(const std::string& path,
                                   LoadOptions options) {
  options.isa = Isa::kReference;  // It packs nothing.
  options.float_inputs = false;
  const Result<Model> model = Model::Load(path, options);
  if (!model) return {};
  std::vector<TensorInfo> inputs;
  for (const EntryPoint& entry : model->entry_points()) {
    inputs.insert(inputs.end(), entry.inputs.begin(), entry.inputs.end());
  }
  return inputs;
}

std::map<std::string, Array> ReadConstants(const Flags& flags,
                                           const LoadOptions& options) {
  std::map<std::string, Array> constants;
  if (flags.constants.empty()) return constants;
  const std::vector<TensorInfo> inputs = FreeInputs(flags.model, options);
  for (const std::string& argument : flags.constants) {
    const auto [name, path] = NameAndFile("--constant", argument);
    Array array = ParseNpy(ReadFile(path), path);
    if (const std::optional<size_t> index = FindTensor(inputs, name)) {
      array = Narrowed(std::move(array), inputs[*index].type, path);
    }
    constants.insert_or_assign(name, std::move(array));
  }
  return constants;
}

Carry ParseCarry(const std::string& argument, const EntryPoint& entry) {
  for (const auto& [output, input] : Readings(argument)) {
    if (FindTensor(entry.outputs, output) && FindTensor(entry.inputs, input)) {
      return {.output = output, .input = input};
    }
  }
  WrongForm("--carry", argument,
            Cat("OUT=IN; the outputs are ", NamesOf(entry.outputs),
                ", and the inputs are ", NamesOf(entry.inputs)));
}

void CheckFlag(const Status& status, const char* flag) {
  if (!status.ok()) throw UsageError(Cat(flag, ": ", status.message()));
}

BufferPolicy PolicyOf(const Flags& flags) {
  Result<BufferPolicy> policy = BufferPolicy::Default();
  CheckFlag(policy.status(), "environment");
  if (flags.growth_factor) {
    CheckFlag(policy->set_growth_factor(*flags.growth_factor),
              "--growth-factor");
  }
  if (flags.shrink_threshold) {
    CheckFlag(policy->set_shrink_threshold(*flags.shrink_threshold),
              "--shrink-threshold");
  }
  if (flags.shrink_after) {
    CheckFlag(policy->set_shrink_after(*flags.shrink_after), "--shrink-after");
  }
  return *policy;
}

std::chrono::nanoseconds TimeoutOf(double seconds) {
  if (!(seconds >= 0 && seconds <= kLongestTimeoutSeconds)) {
    WrongForm("--timeout", Cat(seconds),
              Cat("seconds, from 0 (none) to ", kLongestTimeoutSeconds));
  }
  return std::chrono::ceil<std::chrono::nanoseconds>(
      std::chrono::duration<double>(seconds));
}

}  // namespace

Loading LoadingOf(const Flags& flags) {
  LoadOptions options = {.isa = flags.isa,
                         .outputs = flags.outputs,
                         .float_inputs = flags.float_inputs,
                         .float_outputs = flags.float_outputs,
                         .fp16_arithmetic = flags.fp16_arithmetic,
                         .threads = flags.threads,
                         .cache_dir = flags.cache_dir};
  for (const std::string& shape : flags.shapes) AddShape(shape, options);
  for (const std::string& layout : flags.layouts) AddLayout(layout, options);
  std::map<std::string, Array> constants = ReadConstants(flags, options);
  for (const auto& [name, array] : constants) {
    options.constants[name] = array.View();
  }
  return {std::move(options), std::move(constants)};
}

void CheckLoaded(const Status& status, const Flags& flags) {
  // With the file in place, what was not found is a name in a flag.
  if (status.code() == StatusCode::kNotFound && FileExists(flags.model)) {
    throw UsageError(status.message());
  }
  Check(status);
}

Model ReloadModel(const Flags& flags) {
  Result<Model> model = Model::Load(flags.model, LoadingOf(flags).options);
  CheckLoaded(model.status(), flags);
  return *std::move(model);
}

Model LoadModel(const Flags& flags) {
  Model model = ReloadModel(flags);
  if (!model.cache_status().ok()) {
    Note("the model is not cached: " + model.cache_status().message());
  }
  if (flags.isa && *flags.isa != model.isa()) {
    Note(Cat("this CPU lacks ", IsaName(*flags.isa), "; using ",
             IsaName(model.isa())));
  }
  if (flags.fp16_arithmetic && !model.fp16_arithmetic()) {
    Note(Cat("this CPU has no fp16 arithmetic with ", IsaName(model.isa()),
             "; using float32"));
  }
  return model;
}

const EntryPoint& FindEntryPoint(const Model& model, const std::string& name) {
  for (const EntryPoint& entry : model.entry_points()) {
    if (name.empty() || entry.name == name) return entry;
  }
  const auto quoted = [](const EntryPoint& each) { return Quoted(each.name); };
  WrongForm("--entry-point", name,
            "one of " + Join(model.entry_points(), quoted));
}

ExecutorOptions ExecutorOptionsOf(const Flags& flags, const EntryPoint& entry) {
  if (flags.realtime && flags.threads != 1) {
    WrongForm("--threads", Cat(flags.threads), "1 with --realtime");
  }
  ExecutorOptions options = {.threads = flags.threads,
                             .entry_point = entry.name,
                             .buffer_policy = PolicyOf(flags),
                             .timeout = TimeoutOf(flags.timeout_seconds),
                             .realtime = flags.realtime};
  for (const std::string& carry : flags.carries) {
    options.carry.push_back(ParseCarry(carry, entry));
  }
  return options;
}

}  // namespace weebill::runner
