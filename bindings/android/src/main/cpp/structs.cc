#include "structs.h"

#include <cstring>

namespace weebill::jni {
namespace {

// Java holds a negative number for a limit that the app has left alone.
template <typename T>
void SetLimit(T& limit, int64_t given) {
  if (given >= 0) limit = static_cast<T>(given);
}

// A copy that lasts as long as the call.
template <typename T>
const T* Keep(Call& call, const T& value) {
  T* kept = call.Allocate<T>();
  if (kept != nullptr) *kept = value;
  return kept;
}

void ReadNamedOptions(Call& call, const Fields& from,
                      weebill_load_options& to) {
  ReadShapes(call, from.Map("shapes"), to.shapes, to.shape_count);
  call.Entries(from.Map("constants"), to.constants, to.constant_count,
               [&](const char* name, jobject tensor) {
                 return weebill_named_tensor{name, ReadTensor(call, tensor)};
               });
  call.Entries(from.Map("layouts"), to.layouts, to.layout_count,
               [&](const char* name, jobject layout) {
                 return weebill_named_layout{name, call.Ordinal(layout)};
               });
  jobject outputs = from.Object("outputs", "[Ljava/lang/String;");
  to.output_count = call.Length(outputs);
  auto* names = call.Allocate<const char*>(to.output_count);
  call.ForEach(outputs,
               [&](int i, jobject name) { names[i] = call.Text(name); });
  to.outputs = names;
}

jobject NewTensorInfo(Call& call, const weebill_tensor_info& info) {
  jobject result = call.NewObject(JavaClass::kTensorInfo);
  const Fields to(call, result);
  to.SetText("name", info.name);
  to.SetText("tensorName", info.tensor_name);
  to.SetInt("type", info.type);
  to.SetInt("layout", info.layout);
  to.SetObject("shape", "[J", call.NewExtents(info.shape));
  to.SetTexts("expressions", info.expressions, info.shape.rank);
  to.SetFloats("scales", info.scales, info.scale_count);
  to.SetObject("zeroPoints", "[I",
               call.NewInts(info.zero_points, info.zero_point_count));
  to.SetInt("quantizationAxis", info.quantization_axis);
  to.SetInt("quantizationBlockSize", info.quantization_block_size);
  to.SetFloats("mean", info.mean, info.mean_count);
  to.SetFloats("deviation", info.deviation, info.deviation_count);
  to.SetTexts("labels", info.labels, info.label_count);
  return result;
}

jobject NewEntryPoint(Call& call, const weebill_entry_point& entry_point) {
  jobject result = call.NewObject(JavaClass::kEntryPoint);
  const Fields to(call, result);
  const auto set_tensors = [&](const char* name,
                               const weebill_tensor_info* const* tensors,
                               size_t count) {
    to.SetObject(name, "[Lorg/weebill/TensorInfo;",
                 call.NewArray(JavaClass::kTensorInfo, count, [&](int i) {
                   return NewTensorInfo(call, *tensors[i]);
                 }));
  };
  to.SetText("name", entry_point.name);
  set_tensors("inputs", entry_point.inputs, entry_point.input_count);
  set_tensors("outputs", entry_point.outputs, entry_point.output_count);
  return result;
}

}  // namespace

weebill_tensor ReadTensor(Call& call, jobject tensor) {
  const Fields from(call, tensor);
  const Memory memory = from.Buffer("buffer");
  return {.type = from.Ordinal("type", "Lorg/weebill/ElementType;"),
          .shape = call.Shape(from.Object("shape", "[J")),
          .data = memory.data,
          .bytes = memory.bytes};
}

void ReadShapes(Call& call, jobject map, const weebill_named_shape*& shapes,
                size_t& count) {
  call.Entries(map, shapes, count, [&](const char* name, jobject extents) {
    return weebill_named_shape{name, call.Shape(extents)};
  });
}

weebill_buffer_policy ReadBufferPolicy(Call& call, jobject policy) {
  const Fields from(call, policy);
  weebill_buffer_policy to;
  weebill_buffer_policy_init(&to, sizeof to);
  to.growth_factor = from.Double("growthFactor");
  to.shrink_threshold = from.Double("shrinkThreshold");
  to.shrink_after = from.Int("shrinkAfter");
  return to;
}

weebill_load_options ReadLoadOptions(Call& call, jobject options) {
  const Fields from(call, options);
  weebill_load_options to;
  weebill_load_options_init(&to, sizeof to);
  ReadNamedOptions(call, from, to);
  to.isa = from.Text("isa");
  to.float_inputs = from.Bool("floatInputs");
  to.float_outputs = from.Bool("floatOutputs");
  to.fp16_arithmetic = from.Bool("fp16Arithmetic");
  to.threads = from.Int("threads");
  to.cache_dir = from.Text("cacheDir");
  SetLimit(to.max_memory_bytes, from.Long("maxMemoryBytes"));
  SetLimit(to.max_folded_bytes, from.Long("maxFoldedBytes"));
  SetLimit(to.max_nodes, from.Int("maxNodes"));
  SetLimit(to.max_nesting, from.Int("maxNesting"));
  return to;
}

weebill_executor_options ReadExecutorOptions(Call& call, jobject options) {
  const Fields from(call, options);
  weebill_executor_options to;
  weebill_executor_options_init(&to, sizeof to);
  to.threads = from.Int("threads");
  to.entry_point = from.Text("entryPoint");
  if (jobject policy =
          from.Object("bufferPolicy", "Lorg/weebill/BufferPolicy;")) {
    to.buffer_policy = Keep(call, ReadBufferPolicy(call, policy));
  }
  call.Entries(from.Map("carriedOutputByInput"), to.carry, to.carry_count,
               [&](const char* input, jobject output) {
                 return weebill_carry{call.Text(output), input};
               });
  ReadShapes(call, from.Map("largestShapes"), to.largest_shapes,
             to.largest_shape_count);
  to.timeout_nanoseconds = from.Long("timeoutNanoseconds");
  return to;
}

weebill_picture ReadPicture(Call& call, jobject picture) {
  const Fields from(call, picture);
  weebill_picture to = {
      .format = from.Ordinal("format", "Lorg/weebill/Picture$PixelFormat;"),
      .encoding = from.Ordinal("encoding", "Lorg/weebill/Picture$YuvEncoding;"),
      .width = from.Int("width"),
      .height = from.Int("height")};
  // Java admits no more than three.
  call.ForEach(from.Object("planes", "[Lorg/weebill/Picture$Plane;"),
               [&](int i, jobject object) {
                 const Fields plane(call, object);
                 const Memory memory = plane.Buffer("buffer");
                 to.planes[i] = {.data = memory.data,
                                 .bytes = memory.bytes,
                                 .row_stride = plane.Int("rowStride"),
                                 .pixel_stride = plane.Int("pixelStride")};
               });
  return to;
}

weebill_picture_options ReadPictureOptions(Call& call, jobject options) {
  const Fields from(call, options);
  weebill_picture_options to;
  weebill_picture_options_init(&to, sizeof to);
  if (float r[5]; call.Floats(from.Object("region", "[F"), r, 5)) {
    to.region = Keep(call, weebill_region{r[0], r[1], r[2], r[3], r[4]});
  }
  to.rotation = from.Int("rotation");
  to.mirror = from.Bool("mirror");
  to.width = from.Int("width");
  to.height = from.Int("height");
  to.fit = from.Ordinal("fit", "Lorg/weebill/PictureOptions$Fit;");
  to.antialias = from.Bool("antialias");
  const int32_t color = from.Int("padding");
  for (int i = 0; i < 3; ++i) to.padding[i] = color >> (16 - 8 * i);
  to.repeat_edges = from.Bool("repeatEdges");
  to.channel_order =
      from.Ordinal("channelOrder", "Lorg/weebill/PictureOptions$ChannelOrder;");
  if (float n[6]; call.Floats(from.Object("normalization", "[F"), n, 6)) {
    to.normalization = Keep(
        call, weebill_normalization{{n[0], n[1], n[2]}, {n[3], n[4], n[5]}});
  }
  return to;
}

jobject NewTensor(Call& call, const weebill_tensor& tensor) {
  jobject extents = call.NewExtents(tensor.shape);
  jmethodID allocate =
      call.Helper("allocateTensor", "(I[J)Lorg/weebill/Tensor;");
  if (allocate == nullptr) return nullptr;
  jobject result = call.env()->CallStaticObjectMethod(
      ClassOf(JavaClass::kNative), allocate, tensor.type, extents);
  const Memory memory = Fields(call, result).Buffer("buffer");
  if (memory.bytes > 0) std::memcpy(memory.data, tensor.data, memory.bytes);
  return result;
}

void WriteModel(Call& call, const weebill_model* model, jobject result) {
  const Fields to(call, result);
  to.SetObject(
      "entryPointArray", "[Lorg/weebill/EntryPoint;",
      call.NewArray(JavaClass::kEntryPoint,
                    weebill_model_entry_point_count(model), [&](int i) {
                      return NewEntryPoint(
                          call, *weebill_model_entry_point(model, i));
                    }));
  to.SetText("isa", weebill_model_isa(model));
  to.SetBool("fp16Arithmetic", weebill_model_fp16_arithmetic(model));
  to.SetLong("weightBytes", weebill_model_weight_bytes(model));
  if (const weebill_status status = weebill_model_cache_status(model)) {
    to.SetText("cacheMessage", weebill_last_error());
    to.SetInt("cacheCode", status);
  }
}

}  // namespace weebill::jni
