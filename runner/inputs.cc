#include "runner/inputs.h"

#include <algorithm>

#include "runner/data/files.h"
#include "runner/data/npy.h"
#include "runner/data/picture_input.h"
#include "runner/error.h"
#include "runner/loading.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// Returns false if the argument starts with no input's name.
bool AssignByName(const std::string& argument, Job& job) {
  for (const auto& [name, path] : Readings(argument)) {
    const std::optional<size_t> index = FindTensor(job.entry.inputs, name);
    if (!index) continue;
    if (path.empty() || !job.inputs[*index].path.empty()) {
      throw UsageError(Cat("--input must give ", Quoted(name), " one file"));
    }
    job.inputs[*index].path = path;
    return true;
  }
  const std::vector<Assignment> readings = Readings(argument);
  if (readings.empty() || FileExists(argument)) return false;
  throw UsageError(Cat("--input: no input is named ", Quoted(readings[0].name),
                       "; the inputs are ", NamesOf(job.entry.inputs)));
}

// Files without a name go to the remaining inputs in order, and to the carried
// ones only if there are enough for all.
void AssignPaths(const std::vector<std::string>& arguments, Job& job) {
  std::vector<std::string> unnamed;
  for (const std::string& argument : arguments) {
    if (!AssignByName(argument, job)) unnamed.push_back(argument);
  }
  if (arguments.size() > job.inputs.size()) {
    throw UsageError(Cat("too many --input files (", arguments.size(),
                         "); the inputs are ", NamesOf(job.entry.inputs)));
  }
  const bool gives_all = arguments.size() == job.inputs.size();
  auto next = unnamed.begin();
  for (const bool skip_carried : {!gives_all, false}) {
    for (Input& input : job.inputs) {
      if (!input.path.empty() || (input.is_carried && skip_carried)) continue;
      if (next != unnamed.end()) input.path = *next++;
    }
  }
}

void ReadArray(std::string_view bytes, Input& input) {
  const TensorInfo& info = input.info;
  input.array = Narrowed(ParseNpy(bytes, input.path), info.type, input.path);
  const Array& array = *input.array;
  const size_t rank = info.shape.size() + (input.is_streamed ? 1 : 0);
  if (array.type() == info.type && array.extents().size() == rank) return;

  std::string message =
      Cat(input.path, " holds ", ElementTypeName(array.type()), " ",
          ShapeText(array.extents()), ", but input ", Quoted(info.name),
          " has type and shape ", TypeText(info));
  if (input.is_streamed) message += ", after a leading axis of runs";
  if (IsFloat(array.type()) && !info.quantization.scales.empty()) {
    message += "; --float-inputs would quantize it";
  }
  throw Failure(message);
}

// Returns whether the file was a picture.
bool ReadInput(const Flags& flags, Input& input) {
  const std::string bytes = ReadFile(input.path);
  const bool is_picture = !IsNpy(bytes) && !input.path.ends_with(".npy");
  if (is_picture) {
    input.array = PictureInput(bytes, input.path, input.info,
                               {flags.mean, flags.deviation});
  } else {
    input.is_streamed = flags.stream && !input.is_carried;
    ReadArray(bytes, input);
  }
  input.shape =
      Shape(std::span(input.array->extents()).subspan(input.is_streamed));
  return is_picture;
}

std::optional<Shape> StaticShape(const TensorInfo& info) {
  std::vector<int64_t> extents;
  for (const Dimension& dimension : info.shape) {
    if (dimension.is_dynamic()) return std::nullopt;
    extents.push_back(dimension.size);
  }
  return Shape(extents);
}

}  // namespace

Job MakeJob(const Model& model, const EntryPoint& entry, const Flags& flags) {
  Job job = {model, entry, ExecutorOptionsOf(flags, entry)};
  for (const TensorInfo& info : entry.inputs) {
    job.inputs.push_back({.info = info, .shape = StaticShape(info)});
  }
  for (const Carry& carry : job.options.carry) {
    job.inputs[*FindTensor(entry.inputs, carry.input)].is_carried = true;
  }
  AssignPaths(flags.inputs, job);
  bool has_picture = false;
  for (Input& input : job.inputs) {
    if (!input.path.empty()) has_picture |= ReadInput(flags, input);
  }
  if (!has_picture && !(flags.mean.empty() && flags.deviation.empty())) {
    throw UsageError("--mean and --std scale pictures, and no --input is one");
  }
  return job;
}

InputShapes ShapesOf(const Job& job) {
  InputShapes shapes;
  for (const Input& input : job.inputs) shapes[input.info.name] = *input.shape;
  return shapes;
}

Executor NewExecutor(const Job& job) {
  ExecutorOptions options = job.options;
  if (options.realtime) options.largest_shapes = ShapesOf(job);
  return ValueOf(job.model.NewExecutor(options));
}

void SetInputs(const Job& job, int64_t run, Executor& executor) {
  for (size_t i = 0; i < job.inputs.size(); ++i) {
    const Input& input = job.inputs[i];
    if (input.is_streamed) {
      Check(executor.SetInput(i, input.array->Row(run)), input.path);
    } else if (run == 0 && input.array) {
      Check(executor.SetInput(i, input.array->View()), input.path);
    }
  }
}

}  // namespace weebill::runner
