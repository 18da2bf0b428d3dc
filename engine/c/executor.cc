#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <new>
#include <vector>

#include "engine/c/arguments.h"
#include "engine/c/handles.h"

namespace weebill::engine::c {
namespace {

constexpr weebill_executor_options kExecutorDefaults = {.threads = 1};
constexpr char kPolicyName[] = "weebill_buffer_policy";

void WritePolicy(const BufferPolicy& policy, weebill_buffer_policy* theirs,
                 size_t size) {
  const weebill_buffer_policy ours = {0, policy.growth_factor(),
                                      policy.shrink_threshold(),
                                      policy.shrink_after()};
  WriteSized(&ours, sizeof ours, theirs, size);
}

BufferPolicy ReadPolicy(const weebill_buffer_policy* theirs) {
  BufferPolicy policy;
  weebill_buffer_policy in;
  WritePolicy(policy, &in, sizeof in);
  ReadSized(Required(theirs, "policy"), &in,
            offsetof(weebill_buffer_policy, reserved), kPolicyName);
  Check(policy.set_growth_factor(in.growth_factor));
  Check(policy.set_shrink_threshold(in.shrink_threshold));
  Check(policy.set_shrink_after(in.shrink_after));
  return policy;
}

InputShapes ReadShapes(const weebill_named_shape* first, size_t count) {
  InputShapes shapes;
  for (const auto& [name, shape] : ListOf(first, count, "largest")) {
    NewEntry(shapes, name) = FromC(shape);
  }
  return shapes;
}

ExecutorOptions ReadExecutorOptions(const weebill_executor_options* theirs) {
  weebill_executor_options in = kExecutorDefaults;
  ReadSized(theirs, &in, sizeof in, "weebill_executor_options");
  ExecutorOptions out;
  out.threads = in.threads;
  if (in.entry_point != nullptr) out.entry_point = in.entry_point;
  if (in.buffer_policy != nullptr) {
    out.buffer_policy = ReadPolicy(in.buffer_policy);
  }
  for (const auto& [output, input] :
       ListOf(in.carry, in.carry_count, "carry")) {
    out.carry.push_back({Required(output, "output"), Required(input, "input")});
  }
  out.timeout = std::chrono::nanoseconds(in.timeout_nanoseconds);
  out.largest_shapes = ReadShapes(in.largest_shapes, in.largest_shape_count);
  out.realtime = in.realtime;
  return out;
}

}  // namespace

extern "C" {

WEEBILL_API void weebill_buffer_policy_init(weebill_buffer_policy* policy,
                                            size_t struct_size) {
  WritePolicy(BufferPolicy(), policy, struct_size);
}

WEEBILL_API weebill_status
weebill_buffer_policy_default(weebill_buffer_policy* policy) {
  return Call([&] {
    const size_t size = SizeOfStruct(policy, kPolicyName);
    WritePolicy(Take(BufferPolicy::Default()), policy, size);
  });
}

WEEBILL_API weebill_status
weebill_buffer_policy_set_default(const weebill_buffer_policy* policy) {
  return Call([&] { BufferPolicy::SetDefault(ReadPolicy(policy)); });
}

WEEBILL_API void weebill_executor_options_init(
    weebill_executor_options* options, size_t struct_size) {
  WriteSized(&kExecutorDefaults, sizeof kExecutorDefaults, options,
             struct_size);
}

WEEBILL_API weebill_status weebill_model_new_executor(
    const weebill_model* model, const weebill_executor_options* options,
    weebill_executor** executor) {
  return Call([&] {
    *Required(executor, "executor") = nullptr;
    Executor made =
        Take(ModelOf(model).NewExecutor(ReadExecutorOptions(options)));
    *executor = new weebill_executor{model->described, std::move(made)};
  });
}

WEEBILL_API void weebill_executor_free(weebill_executor* executor) {
  delete executor;
}

WEEBILL_API weebill_status
weebill_executor_select_entry_point(weebill_executor* executor, size_t index) {
  return Call([&] { Check(ExecutorOf(executor).SelectEntryPoint(index)); });
}

WEEBILL_API const weebill_entry_point* weebill_executor_entry_point(
    const weebill_executor* executor) {
  if (executor == nullptr) return nullptr;
  const void* selected = &executor->executor.entry_point();
  return &*std::ranges::find(executor->described->entry_points(), selected,
                             &weebill_entry_point::internal);
}

WEEBILL_API weebill_status weebill_executor_set_input(
    weebill_executor* executor, size_t input, const weebill_tensor* tensor) {
  return Call([&] {
    Check(ExecutorOf(executor).SetInput(input,
                                        FromC(*Required(tensor, "tensor"))));
  });
}

WEEBILL_API weebill_status weebill_executor_set_output(
    weebill_executor* executor, size_t output, void* data, size_t bytes) {
  return Call(
      [&] { Check(ExecutorOf(executor).SetOutput(output, data, bytes)); });
}

WEEBILL_API weebill_status weebill_executor_run(weebill_executor* executor) {
  return Call([&] { Check(ExecutorOf(executor).Run()); });
}

WEEBILL_API weebill_status weebill_executor_output(
    const weebill_executor* executor, size_t output, weebill_tensor* tensor) {
  return Call([&] {
    *Required(tensor, "tensor") = {};
    *tensor = ToC(Take(ExecutorOf(executor).Output(output)));
  });
}

WEEBILL_API void weebill_executor_cancel(weebill_executor* executor) {
  if (executor != nullptr) executor->executor.Cancel();
}

WEEBILL_API weebill_status
weebill_executor_reset_state(weebill_executor* executor) {
  return Call([&] { Check(ExecutorOf(executor).ResetState()); });
}

WEEBILL_API weebill_status weebill_executor_save_state(
    const weebill_executor* executor, void** data, size_t* bytes) {
  return Call([&] {
    *Required(data, "data") = nullptr;
    *Required(bytes, "bytes") = 0;
    const std::vector<std::byte> state = Take(ExecutorOf(executor).SaveState());
    *data = std::malloc(std::max<size_t>(state.size(), 1));
    if (*data == nullptr) throw std::bad_alloc();
    std::ranges::copy(state, static_cast<std::byte*>(*data));
    *bytes = state.size();
  });
}

WEEBILL_API weebill_status weebill_executor_load_state(
    weebill_executor* executor, const void* data, size_t bytes) {
  return Call([&] {
    Check(ExecutorOf(executor).LoadState(
        ListOf(static_cast<const std::byte*>(data), bytes, "data")));
  });
}

WEEBILL_API weebill_status
weebill_executor_bind_shapes(weebill_executor* executor) {
  return Call([&] { Check(ExecutorOf(executor).BindShapes()); });
}

WEEBILL_API weebill_status
weebill_executor_reserve(weebill_executor* executor,
                         const weebill_named_shape* largest, size_t count) {
  return Call(
      [&] { Check(ExecutorOf(executor).Reserve(ReadShapes(largest, count))); });
}

WEEBILL_API void weebill_executor_trim(weebill_executor* executor) {
  if (executor != nullptr) Call([&] { executor->executor.Trim(); });
}

WEEBILL_API weebill_status weebill_executor_set_buffer_policy(
    weebill_executor* executor, const weebill_buffer_policy* policy) {
  return Call(
      [&] { Check(ExecutorOf(executor).SetBufferPolicy(ReadPolicy(policy))); });
}

WEEBILL_API void weebill_memory_usage_init(weebill_memory_usage* usage,
                                           size_t struct_size) {
  ZeroSized(usage, struct_size);
}

WEEBILL_API weebill_status weebill_executor_memory_usage(
    const weebill_executor* executor, weebill_memory_usage* usage) {
  return Call([&] {
    const size_t size = SizeOfStruct(usage, "weebill_memory_usage");
    const MemoryUsage held = Take(ExecutorOf(executor).MemoryUsage());
    const weebill_memory_usage ours = {.weight_bytes = held.weight_bytes,
                                       .arena_bytes = held.arena_bytes,
                                       .output_bytes = held.output_bytes,
                                       .state_bytes = held.state_bytes,
                                       .crossing_bytes = held.crossing_bytes,
                                       .growths = held.growths,
                                       .shrinks = held.shrinks};
    WriteSized(&ours, sizeof ours, usage, size);
  });
}

}  // extern "C"
}  // namespace weebill::engine::c
