#include "bindings/python/core/executor.h"

#include <cstddef>
#include <string>

#include "bindings/python/core/arrays.h"
#include "bindings/python/core/errors.h"
#include "bindings/python/core/info.h"
#include "bindings/python/core/objects.h"
#include "bindings/python/core/options.h"
#include "bindings/python/core/threads.h"

namespace weebill::python {
namespace {

// A file may give two outputs one name, or none. Later ones get their index.
std::vector<nb::object> DistinctNames(const std::vector<TensorInfo>& outputs) {
  std::vector<nb::object> names;
  nb::set taken;
  for (const TensorInfo& output : outputs) {
    std::string name = output.name;
    while (taken.contains(ToStr(name))) {
      name += "#" + std::to_string(names.size());
    }
    taken.add(names.emplace_back(ToStr(name)));
  }
  return names;
}

// From an array of rows, pixels and channels, with no stride below 1.
Plane PlaneOf(nb::handle array) {
  const ArrayLayout layout(array);
  size_t bytes = layout->len == 0 ? 0 : 1;
  for (int axis = 0; bytes > 0 && axis < layout->ndim; ++axis) {
    bytes += (layout->shape[axis] - 1) * layout->strides[axis];
  }
  return {layout->buf, bytes, static_cast<int>(layout->strides[0]),
          static_cast<int>(layout->strides[1])};
}

// From a `weebill._arrays.Frame`, which keeps the planes alive.
Picture PictureOf(nb::handle frame, nb::handle encoding) {
  Picture picture = {
      .format = ParseEnum<PixelFormat>(
          frame.attr("format"), "format",
          {"rgb", "bgr", "rgba", "bgra", "grey", "nv12", "nv21", "yuv420"}),
      .width = ParseInteger(frame.attr("width"), "a picture's width"),
      .height = ParseInteger(frame.attr("height"), "a picture's height"),
      .encoding = ParseEnum<YuvEncoding>(
          encoding, "encoding",
          {"bt601_full", "bt601_video", "bt709_full", "bt709_video"})};
  size_t count = 0;
  for (const nb::handle plane : frame.attr("planes")) {
    picture.planes.at(count++) = PlaneOf(plane);
  }
  return picture;
}

TensorList ListOf(nb::handle samples, const TensorInfo& input) {
  std::vector<nb::object> arrays;
  std::vector<TensorView> views;
  for (const nb::object& sample : ParseList(samples, "an input's samples")) {
    HeldTensor tensor = ParseTensor(sample, input.type, "input", input.name);
    arrays.push_back(std::move(tensor.array));
    views.push_back(tensor.view);
  }
  TensorList list;
  Check(views.empty() ? list.Resize(input.type, {}) : list.Assign(views));
  return list;
}

}  // namespace

class HeldExecutor::Turn {
 public:
  explicit Turn(HeldExecutor* owner) : owner_(*owner) {
    if (owner_.busy_) {
      Raise({StatusCode::kBusy,
             "the executor is busy with another call; give each thread an "
             "executor of its own"});
    }
    owner_.busy_ = true;
    owner_.cancelled_ = false;
  }
  Turn(const Turn&) = delete;
  Turn& operator=(const Turn&) = delete;
  ~Turn() { owner_.busy_ = false; }

 private:
  HeldExecutor& owner_;
};

HeldExecutor::Entry& HeldExecutor::SelectedEntry() {
  const EntryPoint& info = executor_.entry_point();
  auto found = entries_.find(&info);
  if (found == entries_.end()) {
    Entry entry = {std::vector<nb::object>(info.inputs.size()),
                   DistinctNames(info.outputs)};
    found = entries_.emplace(&info, std::move(entry)).first;
  }
  return found->second;
}

int HeldExecutor::FindInput(nb::handle given) {
  const OwnedKey owned(given);
  const Key key = owned.get();
  const std::vector<TensorInfo>& inputs = executor_.entry_point().inputs;
  for (const auto name : {&TensorInfo::name, &TensorInfo::tensor_name}) {
    for (int i = 0; i < inputs.size(); ++i) {
      if (key.by_name() ? inputs[i].*name == key.name() : i == key.index()) {
        return i;
      }
    }
  }
  // The engine's refusal lists the inputs that there are.
  Raise(executor_.SetInput(key, {}));
}

std::vector<std::pair<int, nb::object>> HeldExecutor::MatchInputs(
    nb::handle inputs) {
  std::vector<std::pair<int, nb::object>> matched;
  if (nb::isinstance<nb::list>(inputs) || nb::isinstance<nb::tuple>(inputs)) {
    const size_t count = executor_.entry_point().inputs.size();
    for (nb::object& value : ParseList(inputs, "a list of inputs", count)) {
      matched.emplace_back(matched.size(), std::move(value));
    }
    return matched;
  }
  for (auto& [key, value] : ParseItems(inputs, "inputs that are not a list")) {
    matched.emplace_back(FindInput(key), std::move(value));
  }
  return matched;
}

void HeldExecutor::Bind(int input, nb::handle value) {
  const TensorInfo& info = executor_.entry_point().inputs[input];
  nb::object& bound = SelectedEntry().bound_arrays[input];
  HeldTensor tensor = ParseTensor(value, info.type, "input", info.name);
  Check(executor_.SetInput(input, tensor.view));
  bound = std::move(tensor.array);
}

template <typename Work>
void HeldExecutor::RunInterruptibly(const Work& run) {
  while (true) {
    bool signalled = false;
    const Status status = WithoutGil([&] {
      const CancelOnSigint watch(executor_);
      // Giving up the GIL may have let another thread cancel first.
      Status result =
          cancelled_ ? Status(StatusCode::kCancelled, "the run was cancelled")
                     : run();
      signalled = watch.signalled();
      return result;
    });
    if (!signalled || status.code() != StatusCode::kCancelled) {
      return Check(status);
    }
    // If the handler raises nothing, the run starts again, as a system call
    // would. A cancelled one has changed no state.
    if (PyErr_CheckSignals() != 0) nb::raise_python_error();
  }
}

void HeldExecutor::SelectEntryPoint(nb::handle key) {
  const Turn turn(this);
  Check(executor_.SelectEntryPoint(OwnedKey(key).get()));
}

nb::object HeldExecutor::GetEntryPoint() const {
  return ToEntryPoint(executor_.entry_point());
}

void HeldExecutor::SetInput(nb::handle key, nb::handle value) {
  const Turn turn(this);
  Bind(FindInput(key), value);
}

nb::object HeldExecutor::SetPicture(nb::handle key, nb::handle pixels,
                                    const nb::kwargs& arguments) {
  const Turn turn(this);
  const int input = FindInput(key);
  const nb::object frame =
      FromPackage("_arrays", "as_frame")(pixels, arguments["format"]);
  const Picture picture = PictureOf(frame, arguments["encoding"]);
  const PictureOptions options = ParsePictureOptions(arguments);
  const PictureTransform transform = ValueOf(WithoutGil(
      [&] { return executor_.SetPicture(input, picture, options); }));
  SelectedEntry().bound_arrays[input].reset();
  return FromPackage("_pictures", "PictureTransform")(
      ToTuple(transform.matrix), transform.width, transform.height);
}

nb::dict HeldExecutor::Run(nb::handle inputs) {
  const Turn turn(this);
  for (const auto& [input, value] : MatchInputs(inputs)) Bind(input, value);
  RunInterruptibly([&] { return executor_.Run(); });
  const std::vector<nb::object>& keys = SelectedEntry().output_keys;
  nb::dict outputs;
  for (size_t i = 0; i < keys.size(); ++i) {
    outputs[keys[i]] = ToArray(ValueOf(executor_.Output(i)));
  }
  return outputs;
}

nb::dict HeldExecutor::RunLists(nb::handle inputs) {
  const Turn turn(this);
  const std::vector<TensorInfo>& infos = executor_.entry_point().inputs;
  std::vector<TensorList> lists(infos.size());
  std::vector<const TensorList*> given(infos.size());
  for (const auto& [input, samples] : MatchInputs(inputs)) {
    lists[input] = ListOf(samples, infos[input]);
    given[input] = &lists[input];
  }
  for (size_t i = 0; i < infos.size(); ++i) {
    if (given[i] != nullptr) continue;
    Raise({StatusCode::kInvalidArgument,
           "input '" + infos[i].name + "' has no list of samples"});
  }
  std::vector<TensorList> results;
  RunInterruptibly([&] { return executor_.Run(given, results); });
  nb::dict outputs;
  for (size_t i = 0; i < results.size(); ++i) {
    nb::list samples;
    for (size_t k = 0; k < results[i].size(); ++k) {
      samples.append(ToArray(results[i][k]));
    }
    outputs[SelectedEntry().output_keys[i]] = samples;
  }
  return outputs;
}

nb::object HeldExecutor::Output(nb::handle key) {
  const Turn turn(this);
  return ToArray(ValueOf(executor_.Output(OwnedKey(key).get())));
}

void HeldExecutor::Cancel() {
  cancelled_ = true;
  executor_.Cancel();
}

void HeldExecutor::ResetState() {
  const Turn turn(this);
  RunInterruptibly([&] { return executor_.ResetState(); });
}

nb::bytes HeldExecutor::SaveState() {
  const Turn turn(this);
  const std::vector<std::byte> state = ValueOf(executor_.SaveState());
  return nb::bytes(state.data(), state.size());
}

void HeldExecutor::LoadState(const nb::bytes& state) {
  const Turn turn(this);
  Check(executor_.LoadState(BytesOf(state)));
}

void HeldExecutor::BindShapes() {
  const Turn turn(this);
  Check(WithoutGil([&] { return executor_.BindShapes(); }));
}

void HeldExecutor::Reserve(nb::handle largest) {
  const Turn turn(this);
  const InputShapes shapes = ParseInputShapes(largest);
  Check(WithoutGil([&] { return executor_.Reserve(shapes); }));
}

void HeldExecutor::SetBufferPolicy(nb::handle policy) {
  const Turn turn(this);
  Check(executor_.SetBufferPolicy(ParseBufferPolicy(policy)));
}

nb::object HeldExecutor::GetMemoryUsage() {
  const Turn turn(this);
  return ToMemoryUsage(ValueOf(executor_.MemoryUsage()));
}

nb::object HeldExecutor::GetMemoryPlan() {
  const Turn turn(this);
  return ToMemoryPlan(ValueOf(executor_.MemoryPlan()));
}

void HeldExecutor::StartProfiling(nb::handle max_events) {
  const Turn turn(this);
  Check(
      executor_.StartProfiling(ParseInteger<size_t>(max_events, "max_events")));
}

nb::object HeldExecutor::StopProfiling() {
  const Turn turn(this);
  return ToProfile(ValueOf(executor_.StopProfiling()));
}

}  // namespace weebill::python
