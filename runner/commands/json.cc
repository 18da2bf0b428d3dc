#include "runner/commands/json.h"

#include <iostream>
#include <nlohmann/json.hpp>

#include "runner/data/files.h"
#include "runner/timing/machine.h"
#include "weebill/model.h"

namespace weebill::runner {
namespace {

using Json = nlohmann::ordered_json;

// Keys may be added within a version, but none changes its meaning.
constexpr int kSchemaVersion = 1;

// Names may be any bytes. ASCII output is safe in a terminal too.
void Dump(const Json& fields) {
  Json json = {{"schema_version", kSchemaVersion}};
  json.update(fields);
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
               {"is_constant", tensor.is_constant}};
  if (!tensor.mean.empty()) {
    json["mean"] = tensor.mean;
    json["deviation"] = tensor.deviation;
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
          {"source_names", node.source_names},
          {"why_not_fused", node.why_not_fused},
          {"why_reference", node.why_reference},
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
          {"last_node", block.last_node}, {"is_scratch", block.is_scratch}};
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
  if (!output.file.empty()) json["file"] = output.file;
  return json;
}

Json DistributionJson(const Distribution& times) {
  return {{"min", times.min},      {"mean", times.mean}, {"p50", times.p50},
          {"p90", times.p90},      {"p99", times.p99},   {"max", times.max},
          {"std", times.deviation}};
}

Json MemberJson(const MemberProfile& member) {
  return {{"name", member.name},
          {"op", member.op},
          {"shape", std::vector(member.output.begin(), member.output.end())},
          {"multiply_adds", member.multiply_adds}};
}

// Times and counts are for one run.
Json ProfileJson(const Profile& profile, const CorePeak& peak) {
  const auto runs = static_cast<double>(profile.runs);
  const auto row = [&](const NodeProfile& each) -> Json {
    const NodeInfo& node = each.node;
    return {{"name", node.name},
            {"source_names", node.source_names},
            {"op", node.op},
            {"kernel", node.kernel},
            {"depth", node.depth},
            {"input_shapes", List(node.inputs, SizesOf)},
            {"output_shapes", List(node.outputs, SizesOf)},
            {"calls", each.calls / runs},
            {"time_ms", Milliseconds(each.time) / runs},
            {"fastest_call_ms", Milliseconds(each.fastest_call)},
            {"multiply_adds", each.multiply_adds / runs},
            {"share_of_peak", profile.ShareOfPeak(each, peak)},
            {"members", List(each.members, MemberJson)},
            {"why_not_fused", node.why_not_fused},
            {"why_reference", node.why_reference}};
  };
  return {{"runs", profile.runs},
          {"time_ms", Milliseconds(profile.time) / runs},
          {"between_nodes_ms", Milliseconds(profile.between_nodes) / runs},
          {"peak_multiply_adds_per_second",
           {{"float32", peak.float32}, {"int8", peak.int8}}},
          {"nodes", List(profile.nodes, row)}};
}

Json PicturePathJson(const PicturePath& path) {
  return {{"runs", path.runs},
          {"decode", DistributionJson(path.decode)},
          {"preprocess", DistributionJson(path.preprocess)},
          {"run", DistributionJson(path.run)},
          {"read_outputs", DistributionJson(path.read_outputs)},
          {"total", DistributionJson(path.total)}};
}

void AddModes(const Measurement& m, Json& json) {
  if (m.schedule.rate_hz > 0) {
    json["rate_hz"] = m.schedule.rate_hz;
    json["skipped_ticks"] = m.series.skipped_ticks;
  }
  if (m.deadline_ms) {
    json["deadline_ms"] = *m.deadline_ms;
    json["deadline_misses"] = m.deadline_misses;
  }
  if (m.picture_path) json["picture_ms"] = PicturePathJson(*m.picture_path);
  for (const TracedRun& run : m.traced_runs) {
    json["shape_trace"].push_back(
        {{"shapes", ShapesJson(run.shapes)}, {"arena_bytes", run.arena_bytes}});
  }
  if (m.profile) json["profile"] = ProfileJson(*m.profile, m.peak);
}

Json MeasurementJson(const Measurement& m) {
  Json json = {{"entry_point", m.entry_point},
               {"shapes", ShapesJson(m.shapes)},
               {"isa", IsaName(m.isa)},
               {"threads", m.threads},
               {"executors", m.executors},
               {"warmup", m.warmup_ms.size()},
               {"runs", m.series.samples_ms.size()},
               {"load_ms", m.load_ms},
               {"first_run_ms", m.first_run_ms},
               {"latency_ms", DistributionJson(m.latency_ms)},
               {"cpu_ms_per_run", m.cpu_ms_per_run},
               {"runs_per_second", m.runs_per_second},
               {"arena_bytes", m.memory.arena_bytes},
               {"growths", m.memory.growths},
               {"shrinks", m.memory.shrinks},
               {"weight_bytes", m.memory.weight_bytes},
               {"output_bytes", m.memory.output_bytes},
               {"state_bytes", m.memory.state_bytes},
               {"crossing_bytes", m.memory.crossing_bytes},
               {"peak_rss_bytes", m.peak_rss_bytes}};
  AddModes(m, json);
  json["samples_ms"] = m.series.samples_ms;
  return json;
}

Json ComparedModelJson(const ComparedModel& model) {
  return {{"model", model.path},
          {"model_sha256", Sha256OfFile(model.path)},
          {"shapes", ShapesJson(model.shapes)},
          {"median_ms", model.median_ms},
          {"round_ms", model.round_ms}};
}

Json NodeChangeJson(const NodeChange& change) {
  return {{"name", change.name},
          {"op", change.op},
          {"a_ms", change.a_ms},
          {"b_ms", change.b_ms}};
}

Json DifferenceJson(const Difference& difference) {
  return {{"largest", difference.worst},
          {"rms", difference.rms},
          {"largest_magnitude", difference.largest_magnitude()}};
}

Json DriftJson(const Drift& drift) {
  return {{"a_name", drift.a_name},
          {"b_name", drift.b_name},
          {"difference", DifferenceJson(drift.difference)}};
}

}  // namespace

void PrintJson(const std::vector<OutputReport>& outputs,
               const std::vector<OutputReport>& dumps) {
  Json json = {{"outputs", List(outputs, OutputJson)}};
  if (!dumps.empty()) json["dumps"] = List(dumps, OutputJson);
  Dump(json);
}

void PrintJson(const std::vector<Measurement>& measurements,
               const Flags& flags) {
  Json json = {{"version", Version()},
               {"model", flags.model},
               {"model_sha256", Sha256OfFile(flags.model)},
               {"cpu", CpuName()}};
  if (flags.cpus) json["cpus"] = *flags.cpus;
  json.update(MeasurementJson(measurements[0]));
  if (measurements.size() > 1)
    json["sweep"] = List(measurements, MeasurementJson);
  Dump(json);
}

void PrintJson(const Comparison& comparison) {
  const auto& [median, low, high] = comparison.ratio;
  Dump({{"version", Version()},
        {"cpu", CpuName()},
        {"isa", IsaName(comparison.isa)},
        {"threads", comparison.threads},
        {"verdict", VerdictName(comparison.verdict)},
        {"max_regression", comparison.max_regression},
        {"ratio", {{"median", median}, {"low", low}, {"high", high}}},
        {"confidence", kConfidence},
        {"rounds", comparison.a.round_ms.size()},
        {"node_changes", List(comparison.changes, NodeChangeJson)},
        {"drift",
         comparison.share_inputs ? List(comparison.drifts, DriftJson) : Json()},
        {"a", ComparedModelJson(comparison.a)},
        {"b", ComparedModelJson(comparison.b)}});
}

void PrintJson(const std::vector<Expectation>& expectations) {
  Json json = {{"ok", true}};
  for (const Expectation& each : expectations) {
    Json entry = {
        {"tensor", each.tensor}, {"file", each.path}, {"ok", !each.departure}};
    if (each.difference) {
      entry["difference"] = DifferenceJson(*each.difference);
      entry["limit"] = each.limit;
    }
    if (each.departure) {
      entry["how"] = *each.departure;
      json["ok"] = false;
    }
    json["expected"].push_back(entry);
  }
  Dump(json);
}

void PrintJson(const Conversion& conversion) {
  Json drifts = Json::array();
  for (const Drift& drift : conversion.drifts) {
    drifts.push_back(
        {{"output", drift.a_name},
         {"largest_difference", drift.difference.worst},
         {"largest_magnitude", drift.difference.largest_magnitude()}});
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
        {"requirements", inspection.requirements},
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
