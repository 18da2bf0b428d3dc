#include "bindings/python/core/info.h"

#include <chrono>

#include "bindings/python/core/objects.h"

namespace weebill::python {
namespace {

using nb::literals::operator""_a;

nb::object InfoClass(const char* name) { return FromPackage("_info", name); }

nb::object ToDimension(const Dimension& dimension) {
  return dimension.is_dynamic() ? ToStr(dimension.expression)
                                : nb::cast(dimension.size);
}

nb::object ToQuantization(const Quantization& quantization) {
  if (quantization.scales.empty()) return nb::none();
  return InfoClass("Quantization")(
      "scales"_a = ToTuple(quantization.scales),
      "zero_points"_a = ToTuple(quantization.zero_points),
      "axis"_a = quantization.axis, "block_size"_a = quantization.block_size);
}

nb::object ToArenaBlock(const ArenaBlock& block) {
  return InfoClass("ArenaBlock")(
      "name"_a = ToStr(block.name), "offset"_a = block.offset,
      "bytes"_a = block.bytes, "first_node"_a = block.first_node,
      "last_node"_a = block.last_node, "is_scratch"_a = block.is_scratch);
}

double Seconds(std::chrono::duration<double> time) { return time.count(); }

nb::object ToNodeProfile(const NodeProfile& row) {
  return InfoClass("NodeProfile")("node"_a = ToNodeInfo(row.node),
                                  "calls"_a = row.calls,
                                  "time"_a = Seconds(row.time),
                                  "fastest_call"_a = Seconds(row.fastest_call),
                                  "multiply_adds"_a = row.multiply_adds);
}

}  // namespace

nb::object ToTensorInfo(const TensorInfo& info) {
  return InfoClass("TensorInfo")(
      "name"_a = ToStr(info.name), "tensor_name"_a = ToStr(info.tensor_name),
      "type"_a = ElementTypeName(info.type),
      "shape"_a = ToTuple(info.shape, ToDimension),
      "quantization"_a = ToQuantization(info.quantization),
      "is_constant"_a = info.is_constant,
      "layout"_a = info.layout == ImageLayout::kNchw ? "nchw" : "nhwc",
      "mean"_a = ToTuple(info.mean), "deviation"_a = ToTuple(info.deviation),
      "labels"_a = ToTuple(info.labels, ToStr));
}

nb::object ToEntryPoint(const EntryPoint& entry) {
  return InfoClass("EntryPoint")(
      "name"_a = ToStr(entry.name),
      "inputs"_a = ToTuple(entry.inputs, ToTensorInfo),
      "outputs"_a = ToTuple(entry.outputs, ToTensorInfo));
}

nb::object ToNodeInfo(const NodeInfo& node) {
  return InfoClass("NodeInfo")(
      "name"_a = ToStr(node.name), "op"_a = ToStr(node.op),
      "kernel"_a = ToStr(node.kernel),
      "inputs"_a = ToTuple(node.inputs, ToTensorInfo),
      "outputs"_a = ToTuple(node.outputs, ToTensorInfo), "depth"_a = node.depth,
      "source_names"_a = ToTuple(node.source_names, ToStr),
      "why_not_fused"_a = ToStr(node.why_not_fused),
      "why_reference"_a = ToStr(node.why_reference));
}

nb::object ToMemoryUsage(const MemoryUsage& usage) {
  return InfoClass("MemoryUsage")("weight_bytes"_a = usage.weight_bytes,
                                  "arena_bytes"_a = usage.arena_bytes,
                                  "output_bytes"_a = usage.output_bytes,
                                  "state_bytes"_a = usage.state_bytes,
                                  "crossing_bytes"_a = usage.crossing_bytes,
                                  "growths"_a = usage.growths,
                                  "shrinks"_a = usage.shrinks);
}

nb::object ToMemoryPlan(const MemoryPlan& plan) {
  return InfoClass("MemoryPlan")(
      "blocks"_a = ToTuple(plan.blocks, ToArenaBlock),
      "arena_bytes"_a = plan.arena_bytes, "live_bytes"_a = plan.live_bytes,
      "unshared_bytes"_a = plan.unshared_bytes);
}

nb::object ToProfile(const Profile& profile) {
  return InfoClass("Profile")(
      "runs"_a = profile.runs, "threads"_a = profile.threads,
      "time"_a = Seconds(profile.time),
      "between_nodes"_a = Seconds(profile.between_nodes),
      "nodes"_a = ToTuple(profile.nodes, ToNodeProfile),
      "trace_json"_a = ToStr(profile.TraceJson()),
      "dropped_events"_a = profile.dropped_events);
}

nb::object ToConvertReport(const ConvertReport& report) {
  return InfoClass("ConvertReport")(
      "file_bytes"_a = report.file_bytes,
      "float16_weights"_a = report.float16_weights,
      "largest_weight_error"_a = report.largest_weight_error);
}

}  // namespace weebill::python
