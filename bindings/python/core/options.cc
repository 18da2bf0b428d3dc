#include "bindings/python/core/options.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <string>
#include <utility>

#include "bindings/python/core/arrays.h"
#include "bindings/python/core/custom_operator.h"
#include "bindings/python/core/errors.h"
#include "bindings/python/core/objects.h"

namespace weebill::python {
namespace {

void RequireInstance(nb::handle value, const char* what, const char* module,
                     const char* name) {
  if (nb::isinstance(value, FromPackage(module, name))) return;
  nb::raise_type_error("%s must be a weebill.%s, not %s", what, name,
                       Py_TYPE(value.ptr())->tp_name);
}

Isa ParseIsaName(nb::handle name) {
  const std::vector<Isa> isas = AllIsas();
  std::vector<const char*> names(isas.size());
  std::ranges::transform(isas, names.begin(), IsaName);
  return isas[ParseChoice(name, "isa", names)];
}

template <typename Integer>
void ParseLimit(nb::handle limits, const char* name, Integer& limit) {
  const nb::object value = limits.attr(name);
  if (!value.is_none()) limit = ParseInteger<Integer>(value, name);
}

Limits ParseLimits(nb::handle given) {
  Limits limits;
  if (given.is_none()) return limits;
  RequireInstance(given, "limits", "_options", "Limits");
  ParseLimit(given, "max_memory_bytes", limits.max_memory_bytes);
  ParseLimit(given, "max_folded_bytes", limits.max_folded_bytes);
  ParseLimit(given, "max_nodes", limits.max_nodes);
  ParseLimit(given, "max_nesting", limits.max_nesting);
  return limits;
}

std::chrono::nanoseconds ParseTimeout(nb::handle timeout) {
  if (timeout.is_none()) return {};
  const double seconds = ParseNumber(timeout, "timeout");
  if (!(seconds >= 0)) {
    Raise({StatusCode::kInvalidArgument,
           std::string("timeout must be 0 seconds or more, or None, not ") +
               nb::repr(timeout).c_str()});
  }
  constexpr double kCentury = 3.2e9;  // It still fits in nanoseconds.
  return std::chrono::ceil<std::chrono::nanoseconds>(
      std::chrono::duration<double>(std::min(seconds, kCentury)));
}

float ParseFloatField(nb::handle record, const char* name) {
  return static_cast<float>(ParseNumber(record.attr(name), name));
}

Region ParseRegion(nb::handle region) {
  RequireInstance(region, "region", "_pictures", "Region");
  return {ParseFloatField(region, "center_x"),
          ParseFloatField(region, "center_y"), ParseFloatField(region, "width"),
          ParseFloatField(region, "height"), ParseFloatField(region, "angle")};
}

// One number for all three channels, or one for each.
std::vector<nb::object> ParseChannels(nb::handle value, const char* what) {
  if (nb::isinstance<nb::iterable>(value)) return ParseList(value, what, 3);
  return std::vector(3, nb::borrow(value));
}

std::array<float, 3> ParseChannelField(nb::handle record, const char* name) {
  std::array<float, 3> numbers;
  std::ranges::transform(ParseChannels(record.attr(name), name),
                         numbers.begin(), [&](const nb::object& number) {
                           return static_cast<float>(ParseNumber(number, name));
                         });
  return numbers;
}

}  // namespace

HeldLoadOptions ParseLoadOptions(const nb::kwargs& arguments) {
  HeldLoadOptions held;
  LoadOptions& options = held.options;
  if (const nb::object isa = arguments["isa"]; !isa.is_none()) {
    options.isa = ParseIsaName(isa);
  }
  for (const auto& [name, shape] : ParseItems(arguments["shapes"], "shapes")) {
    options.shapes[ParseText(name, "a name in shapes")] =
        ParseExtents(shape, "a shape");
  }
  for (const auto& [key, value] :
       ParseItems(arguments["constants"], "constants")) {
    const std::string name = ParseText(key, "a name in constants");
    HeldTensor tensor = ParseTensor(value, std::nullopt, "constant", name);
    options.constants[name] = tensor.view;
    held.arrays.push_back(std::move(tensor.array));
  }
  for (const nb::object& name : ParseList(arguments["outputs"], "outputs")) {
    options.outputs.push_back(ParseText(name, "a name in outputs"));
  }
  for (const auto& [name, layout] :
       ParseItems(arguments["layouts"], "layouts")) {
    options.layouts[ParseText(name, "a name in layouts")] =
        ParseEnum<ImageLayout>(layout, "a layout", {"nhwc", "nchw"});
  }
  options.float_inputs = ParseFlag(arguments["float_inputs"]);
  options.float_outputs = ParseFlag(arguments["float_outputs"]);
  options.fp16_arithmetic = ParseFlag(arguments["fp16_arithmetic"]);
  options.limits = ParseLimits(arguments["limits"]);
  options.threads = ParseInteger(arguments["threads"], "threads");
  if (const nb::object folder = arguments["cache_dir"]; !folder.is_none()) {
    options.cache_dir = ParsePath(folder);
  }
  for (const nb::object& op :
       ParseList(arguments["custom_operators"], "custom_operators")) {
    RequireInstance(op, "a custom operator", "_custom", "CustomOperator");
    options.custom_operators.push_back(BorrowCustomOperator(op));
  }
  return held;
}

ExecutorOptions ParseExecutorOptions(const nb::kwargs& arguments) {
  ExecutorOptions options;
  options.threads = ParseInteger(arguments["threads"], "threads");
  if (const nb::object name = arguments["entry_point"]; !name.is_none()) {
    options.entry_point = ParseText(name, "entry_point");
  }
  if (const nb::object policy = arguments["buffer_policy"]; !policy.is_none()) {
    options.buffer_policy = ParseBufferPolicy(policy);
  }
  for (const auto& [output, input] : ParseItems(arguments["carry"], "carry")) {
    options.carry.push_back({ParseText(output, "a name in carry"),
                             ParseText(input, "a name in carry")});
  }
  options.timeout = ParseTimeout(arguments["timeout"]);
  options.largest_shapes = ParseInputShapes(arguments["largest_shapes"]);
  return options;
}

PictureOptions ParsePictureOptions(const nb::kwargs& arguments) {
  PictureOptions options;
  if (const nb::object region = arguments["region"]; !region.is_none()) {
    options.region = ParseRegion(region);
  }
  options.rotation = ParseInteger(arguments["rotation"], "rotation");
  options.mirror = ParseFlag(arguments["mirror"]);
  options.width = ParseInteger(arguments["width"], "width");
  options.height = ParseInteger(arguments["height"], "height");
  options.fit =
      ParseEnum<Fit>(arguments["fit"], "fit", {"stretch", "letterbox", "crop"});
  options.antialias = ParseFlag(arguments["antialias"]);
  std::ranges::transform(ParseChannels(arguments["padding"], "padding"),
                         options.padding.begin(), [](const nb::object& level) {
                           return ParseInteger<uint8_t>(level, "padding");
                         });
  options.repeat_edges = ParseFlag(arguments["repeat_edges"]);
  options.channel_order = ParseEnum<ChannelOrder>(
      arguments["channel_order"], "channel_order", {"rgb", "bgr"});
  if (const nb::object given = arguments["normalization"]; !given.is_none()) {
    RequireInstance(given, "normalization", "_pictures", "Normalization");
    options.normalization = {ParseChannelField(given, "mean"),
                             ParseChannelField(given, "deviation")};
  }
  return options;
}

BufferPolicy ParseBufferPolicy(nb::handle given) {
  RequireInstance(given, "a buffer policy", "_options", "BufferPolicy");
  BufferPolicy policy;
  Check(policy.set_growth_factor(
      ParseNumber(given.attr("growth_factor"), "growth_factor")));
  Check(policy.set_shrink_threshold(
      ParseNumber(given.attr("shrink_threshold"), "shrink_threshold")));
  Check(policy.set_shrink_after(
      ParseInteger(given.attr("shrink_after"), "shrink_after")));
  return policy;
}

InputShapes ParseInputShapes(nb::handle shapes) {
  InputShapes parsed;
  for (const auto& [name, shape] : ParseItems(shapes, "the largest shapes")) {
    parsed[ParseText(name, "an input's name")] = ParseExtents(shape, "a shape");
  }
  return parsed;
}

}  // namespace weebill::python
