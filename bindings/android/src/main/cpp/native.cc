// The methods of org.weebill.Native. Java has checked the handles, and that
// objects are not null.

#include <jni.h>

#include "call.h"
#include "structs.h"
#include "weebill/weebill.h"

namespace weebill::jni {
namespace {

template <typename T>
T* Pointer(jlong address) {
  return reinterpret_cast<T*>(address);  // NOLINT(performance-no-int-to-ptr)
}
weebill_model* AsModel(jlong address) {
  return Pointer<weebill_model>(address);
}
weebill_executor* AsExecutor(jlong address) {
  return Pointer<weebill_executor>(address);
}

// A thread that Java does not know is loading for someone else.
void Log(void* machine, weebill_log_level level, const char* message) {
  JNIEnv* env = nullptr;
  if (static_cast<JavaVM*>(machine)->GetEnv(reinterpret_cast<void**>(&env),
                                            JNI_VERSION_1_6) != JNI_OK) {
    return;
  }
  Call call(env);
  if (!call.ok()) return;
  if (env->PushLocalFrame(4) == JNI_OK) {
    jobject text = call.NewString(message);
    if (jmethodID log = call.Helper("log", "(ILjava/lang/String;)V")) {
      env->CallStaticVoidMethod(ClassOf(JavaClass::kNative), log, level, text);
    }
    env->PopLocalFrame(nullptr);
  }
  env->ExceptionClear();
}

template <typename Load>
jlong LoadWith(Call& call, jobject options, const Load& load) {
  const weebill_load_options converted = ReadLoadOptions(call, options);
  weebill_model* model = nullptr;
  if (call.ok()) call.Check(load(&converted, &model));
  return reinterpret_cast<jlong>(model);
}

}  // namespace

#define WEEBILL_NATIVE(result, name, ...)                     \
  extern "C" JNIEXPORT result Java_org_weebill_Native_##name( \
      [[maybe_unused]] JNIEnv* env, jclass __VA_OPT__(, ) __VA_ARGS__)

extern "C" JNIEXPORT jint JNI_OnLoad(JavaVM* machine, void* /*reserved*/) {
  JNIEnv* env = nullptr;
  machine->GetEnv(reinterpret_cast<void**>(&env), JNI_VERSION_1_6);
  return env != nullptr && FindJavaClasses(env) ? JNI_VERSION_1_6 : JNI_ERR;
}

WEEBILL_NATIVE(jstring, version) {
  return static_cast<jstring>(Call(env).NewString(weebill_version()));
}

WEEBILL_NATIVE(void, forwardLog) {
  JavaVM* machine = nullptr;
  env->GetJavaVM(&machine);
  weebill_set_log_callback(Log, machine);
}

WEEBILL_NATIVE(void, defaultBufferPolicy, jobject result) {
  Call call(env);
  weebill_buffer_policy policy;
  weebill_buffer_policy_init(&policy, sizeof policy);
  call.Check(weebill_buffer_policy_default(&policy));
  const Fields to(call, result);
  to.SetDouble("growthFactor", policy.growth_factor);
  to.SetDouble("shrinkThreshold", policy.shrink_threshold);
  to.SetInt("shrinkAfter", policy.shrink_after);
}

WEEBILL_NATIVE(void, setDefaultBufferPolicy, jobject policy) {
  Call call(env);
  const weebill_buffer_policy converted = ReadBufferPolicy(call, policy);
  if (call.ok()) call.Check(weebill_buffer_policy_set_default(&converted));
}

WEEBILL_NATIVE(jlong, loadPath, jstring path, jobject options) {
  Call call(env);
  const char* text = call.Text(path);
  return LoadWith(call, options, [&](auto* converted, auto* model) {
    return weebill_model_load(text, converted, model);
  });
}

WEEBILL_NATIVE(jlong, loadBytes, jobject bytes, jobject options) {
  Call call(env);
  const Memory memory = call.Buffer(bytes);
  return LoadWith(call, options, [&](auto* converted, auto* model) {
    return weebill_model_load_bytes(memory.data, memory.bytes, converted,
                                    model);
  });
}

WEEBILL_NATIVE(jlong, loadDescriptor, jint descriptor, jlong offset,
               jlong length, jobject options) {
  Call call(env);
  return LoadWith(call, options, [&](auto* converted, auto* model) {
    return weebill_model_load_descriptor(descriptor, offset, length, converted,
                                         model);
  });
}

WEEBILL_NATIVE(void, describeModel, jlong model, jobject result) {
  Call call(env);
  WriteModel(call, AsModel(model), result);
}

WEEBILL_NATIVE(void, freeModel, jlong model) {
  weebill_model_free(AsModel(model));
}

WEEBILL_NATIVE(jlong, newExecutor, jlong model, jobject options) {
  Call call(env);
  const weebill_executor_options converted = ReadExecutorOptions(call, options);
  weebill_executor* executor = nullptr;
  if (call.ok()) {
    call.Check(
        weebill_model_new_executor(AsModel(model), &converted, &executor));
  }
  return reinterpret_cast<jlong>(executor);
}

WEEBILL_NATIVE(void, freeExecutor, jlong executor) {
  weebill_executor_free(AsExecutor(executor));
}

WEEBILL_NATIVE(jint, selectedEntryPoint, jlong executor) {
  return weebill_executor_entry_point(AsExecutor(executor))->index;
}

WEEBILL_NATIVE(void, selectEntryPoint, jlong executor, jint index) {
  Call(env).Check(
      weebill_executor_select_entry_point(AsExecutor(executor), index));
}

WEEBILL_NATIVE(void, setInput, jlong executor, jint index, jobject tensor) {
  Call call(env);
  const weebill_tensor converted = ReadTensor(call, tensor);
  if (!call.ok()) return;
  call.Check(
      weebill_executor_set_input(AsExecutor(executor), index, &converted));
}

WEEBILL_NATIVE(void, setPicture, jlong executor, jint index, jobject picture,
               jobject options, jobject result) {
  Call call(env);
  const weebill_picture frame = ReadPicture(call, picture);
  const weebill_picture_options steps = ReadPictureOptions(call, options);
  if (!call.ok()) return;
  weebill_picture_transform transform = {};
  call.Check(weebill_executor_set_picture(AsExecutor(executor), index, &frame,
                                          &steps, &transform));
  const Fields to(call, result);
  to.SetFloats("matrix", transform.matrix, 6);
  to.SetInt("width", transform.width);
  to.SetInt("height", transform.height);
}

WEEBILL_NATIVE(void, setOutput, jlong executor, jint index, jobject buffer) {
  Call call(env);
  const Memory memory = call.Buffer(buffer);
  call.Check(weebill_executor_set_output(AsExecutor(executor), index,
                                         memory.data, memory.bytes));
}

WEEBILL_NATIVE(void, run, jlong executor) {
  Call(env).Check(weebill_executor_run(AsExecutor(executor)));
}

WEEBILL_NATIVE(jobject, output, jlong executor, jint index) {
  Call call(env);
  weebill_tensor tensor = {};
  call.Check(weebill_executor_output(AsExecutor(executor), index, &tensor));
  return NewTensor(call, tensor);
}

WEEBILL_NATIVE(void, cancel, jlong executor) {
  weebill_executor_cancel(AsExecutor(executor));
}

WEEBILL_NATIVE(void, trim, jlong executor) {
  weebill_executor_trim(AsExecutor(executor));
}

WEEBILL_NATIVE(void, resetState, jlong executor) {
  Call(env).Check(weebill_executor_reset_state(AsExecutor(executor)));
}

WEEBILL_NATIVE(jbyteArray, saveState, jlong executor) {
  Call call(env);
  Memory state;
  call.Check(weebill_executor_save_state(AsExecutor(executor), &state.data,
                                         &state.bytes));
  jobject result = call.NewBytes(state.data, state.bytes);
  weebill_free(state.data);
  return static_cast<jbyteArray>(result);
}

WEEBILL_NATIVE(void, loadState, jlong executor, jobject buffer) {
  Call call(env);
  const Memory state = call.Buffer(buffer);
  call.Check(weebill_executor_load_state(AsExecutor(executor), state.data,
                                         state.bytes));
}

WEEBILL_NATIVE(void, bindShapes, jlong executor) {
  Call(env).Check(weebill_executor_bind_shapes(AsExecutor(executor)));
}

WEEBILL_NATIVE(void, reserve, jlong executor, jobject largest) {
  Call call(env);
  const weebill_named_shape* shapes = nullptr;
  size_t count = 0;
  ReadShapes(call, largest, shapes, count);
  if (!call.ok()) return;
  call.Check(weebill_executor_reserve(AsExecutor(executor), shapes, count));
}

WEEBILL_NATIVE(void, setBufferPolicy, jlong executor, jobject policy) {
  Call call(env);
  const weebill_buffer_policy converted = ReadBufferPolicy(call, policy);
  if (!call.ok()) return;
  call.Check(
      weebill_executor_set_buffer_policy(AsExecutor(executor), &converted));
}

WEEBILL_NATIVE(void, memoryUsage, jlong executor, jobject result) {
  Call call(env);
  weebill_memory_usage usage;
  weebill_memory_usage_init(&usage, sizeof usage);
  call.Check(weebill_executor_memory_usage(AsExecutor(executor), &usage));
  const Fields to(call, result);
  to.SetLong("weightBytes", usage.weight_bytes);
  to.SetLong("arenaBytes", usage.arena_bytes);
  to.SetLong("outputBytes", usage.output_bytes);
  to.SetLong("stateBytes", usage.state_bytes);
  to.SetLong("crossingBytes", usage.crossing_bytes);
  to.SetLong("growths", usage.growths);
  to.SetLong("shrinks", usage.shrinks);
}

}  // namespace weebill::jni
