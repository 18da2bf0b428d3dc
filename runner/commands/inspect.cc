#include "runner/commands/inspect.h"

#include <algorithm>
#include <functional>

#include "runner/commands/json.h"
#include "runner/error.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

EntryReport InspectEntry(const Model& model, size_t index, const Flags& flags) {
  EntryReport report = {.entry = model.entry_points()[index],
                        .nodes = ValueOf(model.Nodes(index))};
  for (const NodeInfo& node : report.nodes) ++report.operator_counts[node.op];
  Job job = MakeJob(model, report.entry, flags);
  // Everything else is worth showing even if no shapes can be found.
  try {
    ChooseShapes(job);
  } catch (const Failure& failure) {
    report.plan_error = failure.what();
    return report;
  }
  report.shapes = ShapesOf(job);
  Executor executor = NewExecutor(job);
  Check(executor.Reserve(report.shapes));
  report.plan = ValueOf(executor.MemoryPlan());
  return report;
}

std::string QuantizationText(const Quantization& quantization) {
  const auto& [scales, zero_points, axis, block_size] = quantization;
  if (scales.empty()) return "";
  if (scales.size() == 1) {
    return Cat("scale ", scales[0], ", zero point ",
               zero_points.empty() ? 0 : zero_points[0]);
  }
  return block_size > 0
             ? Cat(scales.size(), " scales for blocks of ", block_size)
             : Cat(scales.size(), " scales along axis ", axis);
}

std::string Details(const TensorInfo& tensor) {
  std::vector<std::string> details = {QuantizationText(tensor.quantization)};
  if (tensor.is_constant) details.emplace_back("constant");
  if (tensor.layout == ImageLayout::kNchw) details.emplace_back("NCHW");
  if (!tensor.mean.empty()) {
    details.push_back(Cat("mean ", Join(tensor.mean, std::identity(), ","),
                          ", deviation ",
                          Join(tensor.deviation, std::identity(), ",")));
  }
  if (tensor.tensor_name != tensor.name && !tensor.tensor_name.empty()) {
    details.push_back("tensor " + Quoted(tensor.tensor_name));
  }
  std::erase(details, "");
  return Join(details, std::identity(), "; ");
}

void AddRows(const char* role, const std::vector<TensorInfo>& tensors,
             Table& table) {
  for (const TensorInfo& tensor : tensors) {
    table.push_back(
        {role, TypeText(tensor), Quoted(tensor.name), Details(tensor)});
  }
}

// Spells out each dimension's state, where the nodes only mark it.
void PrintEnds(const char* role, const std::vector<TensorInfo>& tensors) {
  const auto state = [](const Dimension& dimension) {
    return dimension.is_dynamic() ? "dynamic " + dimension.expression
                                  : Cat("static ", dimension.size);
  };
  for (const TensorInfo& tensor : tensors) {
    PrintTable({{role, Quoted(tensor.name), TypeText(tensor), Details(tensor)}},
               2);
    if (!tensor.shape.empty()) PrintLine("    " + Join(tensor.shape, state));
  }
}

void PrintNodes(const std::vector<NodeInfo>& nodes) {
  for (size_t i = 0; i < nodes.size(); ++i) {
    const NodeInfo& node = nodes[i];
    const int indent = 2 + 4 * node.depth;
    PrintTable({{Cat("node ", i), node.op, "(" + node.kernel + ")",
                 Quoted(node.name)}},
               indent);
    Table table;
    AddRows("in", node.inputs, table);
    AddRows("out", node.outputs, table);
    if (!node.why_not_fused.empty())
      PrintTable({{"not fused: " + node.why_not_fused}}, indent + 2);
    if (!node.why_reference.empty())
      PrintTable({{"reference loop: " + node.why_reference}}, indent + 2);
    PrintTable(table, indent + 2);
  }
}

void PrintPlan(const EntryReport& report) {
  if (!report.plan) return PrintLine("  no memory plan: " + report.plan_error);
  const MemoryPlan& plan = *report.plan;
  PrintLine(report.shapes.empty()
                ? "  memory plan"
                : "  memory plan for " + ShapesText(report.shapes));
  Table table = {{"offset", "bytes", "nodes", "holds"}};
  for (const ArenaBlock& block : plan.blocks) {
    table.push_back(
        {Cat(block.offset), Cat(block.bytes),
         Cat(block.first_node, "-", block.last_node),
         (block.is_scratch ? "scratch of " : "") + Quoted(block.name)});
  }
  if (!plan.blocks.empty()) PrintTable(table, 4);
  PrintLine(Cat("    arena ", BytesText(plan.arena_bytes), ", live ",
                BytesText(plan.live_bytes), ", unshared ",
                BytesText(plan.unshared_bytes)));
}

void Print(const Inspection& inspection) {
  Table table = {{"model", inspection.model},
                 {"isa", IsaName(inspection.isa)},
                 {"weights", BytesText(inspection.weight_bytes)}};
  if (!inspection.requirements.empty()) {
    const auto text = [](const std::string& name) { return name; };
    table.push_back({"needs", Join(inspection.requirements, text)});
  }
  PrintTable(table, 0);
  table.clear();
  AddRows("variable", inspection.variables, table);
  PrintTable(table, 0);
  const auto count = [](const auto& op) {
    return Cat(op.second, " ", op.first);
  };
  for (const EntryReport& report : inspection.entries) {
    PrintLine();
    PrintLine("entry point " + Quoted(report.entry.name));
    PrintEnds("input", report.entry.inputs);
    PrintEnds("output", report.entry.outputs);
    PrintLine("  operators: " + Join(report.operator_counts, count));
    PrintLine();
    PrintNodes(report.nodes);
    PrintLine();
    PrintPlan(report);
  }
}

}  // namespace

void Inspect(const Flags& flags) {
  const Model model = LoadModel(flags);
  Inspection inspection = {flags.model, model.isa(), model.weight_bytes(),
                           model.variables(), model.requirements()};
  const EntryPoint& chosen = FindEntryPoint(model, flags.entry_point);
  // Files, numbers and carries are for one entry point.
  const bool shows_all = flags.entry_point.empty() && flags.inputs.empty() &&
                         flags.values.empty() && flags.ranges.empty() &&
                         flags.carries.empty();
  for (size_t i = 0; i < model.entry_points().size(); ++i) {
    if (shows_all || &model.entry_points()[i] == &chosen) {
      inspection.entries.push_back(InspectEntry(model, i, flags));
    }
  }
  flags.json ? PrintJson(inspection) : Print(inspection);
}

}  // namespace weebill::runner
