#include "runner/commands/json.h"

#include <iostream>
#include <nlohmann/json.hpp>

namespace weebill::runner {
namespace {

using Json = nlohmann::ordered_json;

// Names may be any bytes. ASCII output is safe in a terminal too.
void Dump(const Json& json) {
  std::cout << json.dump(2, ' ', /*ensure_ascii=*/true,
                         Json::error_handler_t::replace)
            << '\n';
}

template <typename Items, typename Convert>
Json List(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(convert(item));
  return list;
}

Json DimensionJson(const Dimension& dimension) {
  return {{"state", dimension.is_dynamic() ? "dynamic" : "static"},
          {"size", dimension.is_dynamic() ? Json() : Json(dimension.size)},
          {"expression", dimension.expression}};
}

Json QuantizationJson(const Quantization& quantization) {
  if (quantization.scales.empty()) return nullptr;
  return {{"scales", quantization.scales},
          {"zero_points", quantization.zero_points},
          {"axis", quantization.axis},
          {"block_size", quantization.block_size}};
}

Json TensorJson(const TensorInfo& tensor) {
  Json json = {{"name", tensor.name},
               {"tensor_name", tensor.tensor_name},
               {"type", ElementTypeName(tensor.type)},
               {"shape", List(tensor.shape,
                              [](const Dimension& each) { return each.size; })},
               {"dimensions", List(tensor.shape, DimensionJson)},
               {"quantization", QuantizationJson(tensor.quantization)},
               {"constant", tensor.is_constant}};
  if (!tensor.mean.empty()) {
    json["mean"] = tensor.mean;
    json["std"] = tensor.deviation;
  }
  return json;
}

// An input or an output.
Json EndJson(const TensorInfo& tensor) {
  Json json = TensorJson(tensor);
  if (tensor.shape.size() == 4) {
    json["layout"] = tensor.layout == ImageLayout::kNchw ? "nchw" : "nhwc";
  }
  return json;
}

Json NodeJson(const NodeInfo& node) {
  return {{"name", node.name},
          {"op", node.op},
          {"kernel", node.kernel},
          {"depth", node.depth},
          {"inputs", List(node.inputs, TensorJson)},
          {"outputs", List(node.outputs, TensorJson)}};
}

Json ShapesJson(const InputShapes& shapes) {
  Json json = Json::object();
  for (const auto& [name, shape] : shapes) {
    json[name] = std::vector(shape.begin(), shape.end());
  }
  return json;
}

Json BlockJson(const ArenaBlock& block) {
  return {{"name", block.name},           {"offset", block.offset},
          {"bytes", block.bytes},         {"first_node", block.first_node},
          {"last_node", block.last_node}, {"scratch", block.is_scratch}};
}

Json PlanJson(const EntryReport& report) {
  if (!report.plan) return {{"error", report.plan_error}};
  return {{"shapes", ShapesJson(report.shapes)},
          {"arena_bytes", report.plan->arena_bytes},
          {"live_bytes", report.plan->live_bytes},
          {"unshared_bytes", report.plan->unshared_bytes},
          {"blocks", List(report.plan->blocks, BlockJson)}};
}

Json EntryJson(const EntryReport& report) {
  return {{"name", report.entry.name},
          {"inputs", List(report.entry.inputs, EndJson)},
          {"outputs", List(report.entry.outputs, EndJson)},
          {"operators", report.operator_counts},
          {"nodes", List(report.nodes, NodeJson)},
          {"memory_plan", PlanJson(report)}};
}

Json RankingJson(const Ranking& ranking) {
  return List(ranking, [](const RankedClass& each) -> Json {
    return {
        {"index", each.index}, {"label", each.label}, {"score", each.score}};
  });
}

Json OutputJson(const OutputReport& output) {
  Json json = {{"name", output.info.name},
               {"tensor_name", output.info.tensor_name},
               {"type", ElementTypeName(output.array.type())},
               {"shape", output.array.extents()},
               {"quantization", QuantizationJson(output.info.quantization)},
               {"min", output.summary.min},
               {"mean", output.summary.mean},
               {"max", output.summary.max},
               {"not_finite", output.summary.not_finite}};
  if (!output.rankings.empty())
    json["top"] = List(output.rankings, RankingJson);
  return json;
}

}  // namespace

void PrintJson(const std::vector<OutputReport>& outputs) {
  Dump({{"outputs", List(outputs, OutputJson)}});
}

void PrintJson(const BenchReport& report) {
  Json latency;
  for (const auto& [name, value] : report.latency_ms) latency[name] = value;
  Dump({{"model", report.model},
        {"entry_point", report.entry_point},
        {"shapes", ShapesJson(report.shapes)},
        {"isa", IsaName(report.isa)},
        {"threads", report.threads},
        {"warmup", report.warmup},
        {"runs", report.runs},
        {"load_ms", report.load_ms},
        {"first_run_ms", report.first_run_ms},
        {"latency_ms", latency},
        {"arena_bytes", report.memory.arena_bytes},
        {"arena_growths", report.memory.growths},
        {"arena_shrinks", report.memory.shrinks},
        {"weight_bytes", report.memory.weight_bytes},
        {"output_bytes", report.memory.output_bytes},
        {"state_bytes", report.memory.state_bytes},
        {"crossing_bytes", report.memory.crossing_bytes},
        {"peak_rss_bytes", report.peak_rss_bytes}});
}

void PrintJson(const Conversion& conversion) {
  Json drifts = Json::array();
  for (const Drift& drift : conversion.drifts) {
    drifts.push_back({{"output", drift.output},
                      {"largest_difference", drift.largest_difference},
                      {"largest_magnitude", drift.largest_magnitude}});
  }
  Dump({{"path", conversion.path},
        {"file_bytes", conversion.report.file_bytes},
        {"float16_weights", conversion.report.float16_weights},
        {"largest_weight_error", conversion.report.largest_weight_error},
        {"drift", drifts}});
}

void PrintJson(const Inspection& inspection) {
  // Most models have one entry point, so its ends are at the top as well.
  const EntryPoint& first = inspection.entries[0].entry;
  Dump({{"model", inspection.model},
        {"isa", IsaName(inspection.isa)},
        {"weight_bytes", inspection.weight_bytes},
        {"inputs", List(first.inputs, EndJson)},
        {"outputs", List(first.outputs, EndJson)},
        {"variables", List(inspection.variables, TensorJson)},
        {"entry_points", List(inspection.entries, EntryJson)}});
}

void PrintJson(const Verification& verification) {
  Json json = {{"ok", !verification.departure},
               {"isa", IsaName(verification.isa)},
               {"compared", verification.compared},
               {"identical", verification.identical}};
  if (verification.drifts_from) json["drifts_from"] = *verification.drifts_from;
  if (const std::optional<Departure>& departure = verification.departure) {
    json["departure"] = {{"tensor", departure->tensor},
                         {"node", departure->node},
                         {"run", departure->run},
                         {"how", departure->how}};
  }
  Dump(json);
}

}  // namespace weebill::runner
