// `weebill._core`: the engine and the runner. The package's Python files put
// signatures, defaults and documentation around it.

#include <nanobind/nanobind.h>

#include <cstddef>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "bindings/python/core/errors.h"
#include "bindings/python/core/executor.h"
#include "bindings/python/core/info.h"
#include "bindings/python/core/objects.h"
#include "bindings/python/core/options.h"
#include "bindings/python/core/threads.h"
#include "runner/program.h"
#include "weebill/convert.h"
#include "weebill/log.h"
#include "weebill/model.h"

namespace weebill::python {
namespace {

// The package's `Model` keeps the bytes alive.
Model LoadModel(nb::handle source, const nb::kwargs& arguments) {
  const HeldLoadOptions held = ParseLoadOptions(arguments);
  const auto load = [&](const auto& from) {
    return ValueOf(WithoutGil([&] { return Model::Load(from, held.options); }));
  };
  return nb::isinstance<nb::bytes>(source)
             ? load(BytesOf(nb::borrow<nb::bytes>(source)))
             : load(ParsePath(source));
}

nb::object ConvertModel(nb::handle source, nb::handle destination,
                        const nb::kwargs& arguments) {
  const HeldLoadOptions held = ParseLoadOptions(arguments);
  const ConvertOptions options = {held.options,
                                  ParseFlag(arguments["float16_weights"])};
  const std::string from = ParsePath(source);
  const std::string to = ParsePath(destination);
  return ToConvertReport(
      ValueOf(WithoutGil([&] { return Convert(from, to, options); })));
}

HeldExecutor* NewExecutor(const Model& model, const nb::kwargs& arguments) {
  const ExecutorOptions options = ParseExecutorOptions(arguments);
  return new HeldExecutor(
      ValueOf(WithoutGil([&] { return model.NewExecutor(options); })));
}

nb::tuple NodesOf(const Model& model, nb::handle entry_point) {
  return ToTuple(ValueOf(model.Nodes(OwnedKey(entry_point).get())), ToNodeInfo);
}

void CheckCache(const Model& model) { Check(model.cache_status()); }

nb::tuple DefaultBufferPolicy() {
  const BufferPolicy policy = ValueOf(BufferPolicy::Default());
  return nb::make_tuple(policy.growth_factor(), policy.shrink_threshold(),
                        policy.shrink_after());
}

void DeliverLog(LogLevel level, const std::string& message) {
  const nb::gil_scoped_acquire gil;
  if (!gil) return;
  try {
    FromPackage("_log", "deliver")(
        level == LogLevel::kWarning ? "warning" : "info", Printable(message));
  } catch (nb::python_error& error) {
    error.discard_as_unraisable("weebill's log callback");
  }
}

void EnableLog(bool enabled) {
  // It waits for a message that is on its way, and so for the GIL.
  WithoutGil([&] {
    SetLogCallback(enabled ? DeliverLog : LogCallback());
    return Status();
  });
}

int RunCommand(nb::handle arguments) {
  std::vector<std::string> words = {"weebill"};
  for (const nb::handle word : arguments) words.push_back(ParsePath(word));
  std::vector<const char*> argv;
  argv.reserve(words.size());
  for (const std::string& word : words) argv.push_back(word.c_str());
  return WithoutGil([&] { return runner::Main(argv.size(), argv.data()); });
}

// An argument of any type, so that the `Parse` functions word the errors.
constexpr auto kAny = nb::arg().none();

void DefineModel(nb::module_& module) {
  nb::class_<Model>(module, "Model")
      .def("executor", NewExecutor)
      .def("entry_points",
           [](const Model& model) {
             return ToTuple(model.entry_points(), ToEntryPoint);
           })
      .def("variables",
           [](const Model& model) {
             return ToTuple(model.variables(), ToTensorInfo);
           })
      .def("requirements",
           [](const Model& model) {
             return ToTuple(model.requirements(), ToStr);
           })
      .def("nodes", NodesOf, kAny)
      .def("isa", [](const Model& model) { return IsaName(model.isa()); })
      .def("fp16_arithmetic", &Model::fp16_arithmetic)
      .def("weight_bytes", &Model::weight_bytes)
      .def("check_cache", CheckCache);
  module.def("load", LoadModel, kAny, nb::arg("options"));
  module.def("convert", ConvertModel, kAny, kAny, nb::arg("options"));
}

void DefineExecutor(nb::module_& module) {
  nb::class_<HeldExecutor>(module, "Executor")
      .def("select_entry_point", &HeldExecutor::SelectEntryPoint, kAny)
      .def("entry_point", &HeldExecutor::GetEntryPoint)
      .def("set_input", &HeldExecutor::SetInput, kAny, kAny)
      .def("set_picture", &HeldExecutor::SetPicture, kAny, kAny,
           nb::arg("options"))
      .def("run", &HeldExecutor::Run, kAny)
      .def("run_lists", &HeldExecutor::RunLists, kAny)
      .def("output", &HeldExecutor::Output, kAny)
      .def("cancel", &HeldExecutor::Cancel)
      .def("reset_state", &HeldExecutor::ResetState)
      .def("save_state", &HeldExecutor::SaveState)
      .def("load_state", &HeldExecutor::LoadState)
      .def("bind_shapes", &HeldExecutor::BindShapes)
      .def("reserve", &HeldExecutor::Reserve, kAny)
      .def("trim", &HeldExecutor::Trim)
      .def("set_buffer_policy", &HeldExecutor::SetBufferPolicy, kAny)
      .def("memory_usage", &HeldExecutor::GetMemoryUsage)
      .def("memory_plan", &HeldExecutor::GetMemoryPlan)
      .def("start_profiling", &HeldExecutor::StartProfiling, kAny)
      .def("stop_profiling", &HeldExecutor::StopProfiling);
}

void DefineModule(nb::module_& module) {
  // A daemon thread may well hold a model when Python exits.
  nb::set_leak_warnings(false);
  CancelOnSigint::SetMainThread(nb::cast<unsigned long>(
      nb::module_::import_("threading").attr("main_thread")().attr("ident")));

  DefineModel(module);
  DefineExecutor(module);
  module.def("version", Version);
  module.def("available_isas",
             [] { return ToTuple(AvailableIsas(), IsaName); });
  module.def("check_buffer_policy",
             [](nb::handle policy) { ParseBufferPolicy(policy); });
  module.def("default_buffer_policy", DefaultBufferPolicy);
  module.def(
      "set_default_buffer_policy",
      [](nb::handle policy) {
        BufferPolicy::SetDefault(ParseBufferPolicy(policy));
      },
      kAny);
  module.def("enable_log", EnableLog);
  module.def("run_command", RunCommand);
}

}  // namespace
}  // namespace weebill::python

NB_MODULE(_core, module) { weebill::python::DefineModule(module); }
