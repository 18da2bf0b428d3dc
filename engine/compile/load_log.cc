#include "engine/compile/load_log.h"

#include <string_view>

#include "engine/api/log.h"
#include "engine/compile/fallback.h"

namespace weebill::engine {
namespace {

constexpr int kMostNodesLogged = 16;

// Adds the nodes that run reference loops to `count`, and logs the first ones.
void LogReferenceNodes(const Program& program, int& count) {
  for (size_t i = 0; i < program.nodes.size(); ++i) {
    const ProgramNode& prepared = program.nodes[i];
    const graph::Node& node = program.graph.nodes[i];
    if (prepared.kind == ProgramNode::Kind::kKernel &&
        prepared.kernel->name().find("reference") != std::string_view::npos &&
        ++count <= kMostNodesLogged) {
      Log(LogLevel::kWarning, {Describe(node), " runs a slow reference loop: ",
                               WhyReference(program.graph, node)});
    }
    for (const Program& subprogram : prepared.subprograms) {
      LogReferenceNodes(subprogram, count);
    }
  }
}

}  // namespace

void LogLoaded(const CompiledModel& model, const LoadOptions& options) {
  if (!IsLogging()) return;
  Log(LogLevel::kInfo,
      {"loaded a model for the instruction set ", IsaName(model.isa), ", with ",
       model.weight_bytes, " bytes of weights"});
  if (options.fp16_arithmetic && !model.fp16_arithmetic) {
    Log(LogLevel::kWarning,
        {"fp16 arithmetic was asked for, but this CPU multiplies in float32"});
  }
  if (!model.cache_status.ok()) {
    Log(LogLevel::kWarning,
        {"the model could not be cached: ", model.cache_status.message()});
  }
  if (model.isa == Isa::kReference) return;
  int count = 0;
  for (const Program& program : model.programs) {
    LogReferenceNodes(program, count);
  }
  if (count > kMostNodesLogged) {
    Log(LogLevel::kWarning,
        {count - kMostNodesLogged, " more nodes run reference loops"});
  }
}

}  // namespace weebill::engine
