#include <string>

#include "engine/c/arguments.h"
#include "weebill/convert.h"

namespace weebill::engine::c {
namespace {

constexpr weebill_load_options kLoadDefaults = {
    .threads = 1,
    .max_memory_bytes = Limits().max_memory_bytes,
    .max_folded_bytes = Limits().max_folded_bytes,
    .max_nodes = Limits().max_nodes,
    .max_nesting = Limits().max_nesting};

Isa IsaNamed(const char* name) {
  if (const std::optional<Isa> isa = ParseIsa(name)) return *isa;
  std::string names;
  for (const Isa isa : AllIsas()) absl::StrAppend(&names, " ", IsaName(isa));
  Refuse({"the instruction set is '", name, "', but must be one of:", names});
}

ImageLayout LayoutNumbered(weebill_image_layout layout) {
  if (layout == WEEBILL_NHWC) return ImageLayout::kNhwc;
  if (layout == WEEBILL_NCHW) return ImageLayout::kNchw;
  Refuse(
      {"a layout is ", layout, ", but must be WEEBILL_NHWC or WEEBILL_NCHW"});
}

void AddNamedOptions(const weebill_load_options& in, LoadOptions& out) {
  for (const auto& [name, shape] :
       ListOf(in.shapes, in.shape_count, "shapes")) {
    const Shape extents = FromC(shape);
    NewEntry(out.shapes, name).assign(extents.begin(), extents.end());
  }
  for (const auto& [name, tensor] :
       ListOf(in.constants, in.constant_count, "constants")) {
    NewEntry(out.constants, name) = FromC(tensor);
  }
  for (const char* name : ListOf(in.outputs, in.output_count, "outputs")) {
    out.outputs.emplace_back(Required(name, "name"));
  }
  for (const auto& [name, layout] :
       ListOf(in.layouts, in.layout_count, "layouts")) {
    NewEntry(out.layouts, name) = LayoutNumbered(layout);
  }
}

void AddCustomOperators(const weebill_load_options& in, LoadOptions& out) {
  const weebill_custom_operator* op = in.custom_operators;
  for (size_t i = 0; i < in.custom_operator_count; ++i) {
    out.custom_operators.push_back(FromC(Required(op, "custom_operators")));
    // The app's array has the app's size of struct.
    op = reinterpret_cast<const weebill_custom_operator*>(
        reinterpret_cast<const char*>(op) + op->struct_size);
  }
}

}  // namespace

LoadOptions FromC(const weebill_load_options* theirs) {
  weebill_load_options in = kLoadDefaults;
  ReadSized(theirs, &in, sizeof in, "weebill_load_options");
  LoadOptions out;
  if (in.isa != nullptr) out.isa = IsaNamed(in.isa);
  out.float_inputs = in.float_inputs;
  out.float_outputs = in.float_outputs;
  out.fp16_arithmetic = in.fp16_arithmetic;
  out.threads = in.threads;
  if (in.cache_dir != nullptr) out.cache_dir = in.cache_dir;
  out.limits.max_memory_bytes = in.max_memory_bytes;
  out.limits.max_folded_bytes = in.max_folded_bytes;
  out.limits.max_nodes = in.max_nodes;
  out.limits.max_nesting = in.max_nesting;
  AddNamedOptions(in, out);
  AddCustomOperators(in, out);
  return out;
}

extern "C" {

WEEBILL_API void weebill_load_options_init(weebill_load_options* options,
                                           size_t struct_size) {
  WriteSized(&kLoadDefaults, sizeof kLoadDefaults, options, struct_size);
}

WEEBILL_API void weebill_convert_options_init(weebill_convert_options* options,
                                              size_t struct_size) {
  ZeroSized(options, struct_size);
}

WEEBILL_API weebill_status
weebill_convert(const char* source, const char* destination,
                const weebill_convert_options* options) {
  return Call([&] {
    weebill_convert_options in = {};
    ReadSized(options, &in, offsetof(weebill_convert_options, reserved),
              "weebill_convert_options");
    Take(Convert(Required(source, "source"),
                 Required(destination, "destination"),
                 {FromC(in.load), in.float16_weights}));
  });
}

}  // extern "C"
}  // namespace weebill::engine::c
