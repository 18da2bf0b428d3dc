#include "runner/inputs.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

#include "runner/data/files.h"
#include "runner/data/npy.h"
#include "runner/data/picture_input.h"
#include "runner/error.h"
#include "runner/loading.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// The input that NAME=A,B,... names, and the numbers, which its type must hold.
std::pair<Input&, std::vector<double>> ParseNumbers(const char* flag,
                                                    const std::string& argument,
                                                    Job& job) {
  const std::vector<Assignment> readings = Readings(argument);
  const std::optional<size_t> index =
      readings.empty() ? std::nullopt
                       : FindTensor(job.entry.inputs, readings[0].name);
  if (!index || job.inputs[*index].is_described()) {
    WrongForm(flag, argument,
              "NAME=NUMBERS, once for an input; the inputs are " +
                  NamesOf(job.entry.inputs));
  }
  Input& input = job.inputs[*index];
  const ElementType type = input.info.type;
  std::vector<double> numbers;
  for (const std::string& text : Split(readings[0].value, ',')) {
    const double number = ParseNumber(text).value_or(NAN);
    const bool fits = IsFloat(type) ? !std::isnan(number)
                                    : number == std::floor(number) &&
                                          number >= RangeOf(type).lowest &&
                                          number <= RangeOf(type).highest;
    if (!fits) {
      WrongForm(flag, argument,
                Cat("finite numbers that ", ElementTypeName(type),
                    " holds, with commas between"));
    }
    numbers.push_back(number);
  }
  return {input, numbers};
}

void AssignNumbers(const Flags& flags, Job& job) {
  for (const std::string& argument : flags.values) {
    const auto [input, numbers] = ParseNumbers("--value", argument, job);
    input.values = numbers;
  }
  for (const std::string& argument : flags.ranges) {
    const auto [input, ends] = ParseNumbers("--range", argument, job);
    if (ends.size() != 2 || ends[0] > ends[1] ||
        std::isinf(ends[1] - ends[0])) {
      WrongForm("--range", argument, "NAME=LOW,HIGH");
    }
    input.range = {ends[0], ends[1]};
  }
}

// Returns false if the argument starts with no input's name.
bool AssignByName(const std::string& argument, Job& job) {
  for (const auto& [name, path] : Readings(argument)) {
    const std::optional<size_t> index = FindTensor(job.entry.inputs, name);
    if (!index) continue;
    const Input& input = job.inputs[*index];
    if (path.empty() || !input.path.empty() || input.is_described()) {
      throw UsageError(Cat("--input must give ", Quoted(name),
                           " one file, with no --value or --range"));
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
  const size_t given = arguments.size() +
                       std::ranges::count_if(job.inputs, &Input::is_described);
  if (given > job.inputs.size()) {
    throw UsageError(Cat("too many --input files (", arguments.size(),
                         "); the inputs are ", NamesOf(job.entry.inputs)));
  }
  const bool gives_all = given == job.inputs.size();
  auto next = unnamed.begin();
  for (const bool skip_carried : {!gives_all, false}) {
    for (Input& input : job.inputs) {
      if (!input.path.empty() || input.is_described() ||
          (input.is_carried && skip_carried))
        continue;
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

void ReadRaw(std::string_view bytes, Input& input) {
  if (!input.shape ||
      bytes.size() != ArrayBytes(input.info.type, input.shape->extents())) {
    throw Failure(Cat(input.path, " has ", bytes.size(), " bytes, but input ",
                      Quoted(input.info.name), " is ", TypeText(input.info)));
  }
  input.array.emplace(input.info.type, input.shape->extents());
  std::ranges::copy(bytes, input.array->bytes().begin());
  if (input.info.type != ElementType::kBool) return;
  for (char& flag : input.array->bytes()) flag = flag != 0 ? 1 : 0;
}

void ReadPicture(std::string bytes, const Flags& flags, Input& input) {
  auto [array, how] =
      Preprocess(DecodeForInput(bytes, input.path, input.info), input.path,
                 input.info, {flags.mean, flags.deviation});
  Note(Cat("input ", Quoted(input.info.name), ": ", how));
  input.array = std::move(array);
  input.picture_bytes = std::move(bytes);
}

void ReadInput(const Flags& flags, Input& input) {
  std::string bytes = ReadFile(input.path);
  if (flags.takes_raw_inputs && !IsNpy(bytes)) {
    ReadRaw(bytes, input);
  } else if (!IsNpy(bytes) && !input.path.ends_with(".npy")) {
    ReadPicture(std::move(bytes), flags, input);
  } else {
    input.is_streamed = flags.stream && !input.is_carried;
    ReadArray(bytes, input);
  }
  input.shape =
      Shape(std::span(input.array->extents()).subspan(input.is_streamed));
}

std::optional<Shape> StaticShape(const TensorInfo& info) {
  if (std::ranges::any_of(info.shape, &Dimension::is_dynamic))
    return std::nullopt;
  return Shape(SizesOf(info));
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
  AssignNumbers(flags, job);
  AssignPaths(flags.inputs, job);
  bool has_picture = false;
  for (Input& input : job.inputs) {
    if (!input.path.empty()) ReadInput(flags, input);
    has_picture |= !input.picture_bytes.empty();
  }
  if (!has_picture && !(flags.mean.empty() && flags.deviation.empty())) {
    throw UsageError(
        "--mean and --deviation scale pictures, and no --input is one");
  }
  return job;
}

void RequireInputs(const Job& job) {
  std::vector<std::string> missing;
  for (const Input& input : job.inputs) {
    if (input.array || input.is_described() || input.starts_from_zeros() ||
        (input.starts_empty() && !job.options.realtime)) {
      continue;
    }
    missing.push_back(Quoted(input.info.name) + " " + TypeText(input.info));
  }
  if (missing.empty()) return;
  throw UsageError("--input [NAME=]FILE is missing for " +
                   Join(missing, std::identity()));
}

Job Exposing(const std::vector<std::string>& names, Job job, Flags flags) {
  const auto is_output = [&](const std::string& name) {
    return FindTensor(job.entry.outputs, name).has_value();
  };
  if (std::ranges::all_of(names, is_output)) return job;
  // The others stay, so that the model takes the same inputs.
  flags.outputs.clear();
  for (const TensorInfo& output : job.entry.outputs) {
    flags.outputs.push_back(output.name);
  }
  for (const std::string& name : names) {
    if (!is_output(name) && std::ranges::count(flags.outputs, name) == 0) {
      flags.outputs.push_back(name);
    }
  }
  job.model = ReloadModel(flags);
  job.entry = FindEntryPoint(job.model, job.entry.name);
  const auto missing = std::ranges::find_if_not(names, is_output);
  if (missing == names.end()) return job;
  throw UsageError(Cat("entry point ", Quoted(job.entry.name),
                       " has no tensor ", Quoted(*missing),
                       "; --entry-point chooses another"));
}

InputShapes ShapesOf(const Job& job) {
  InputShapes shapes;
  for (const Input& input : job.inputs) shapes[input.info.name] = *input.shape;
  return shapes;
}

Executor NewExecutor(const Job& job) { return NewExecutor(job, job.model); }

Executor NewExecutor(const Job& job, const Model& model) {
  ExecutorOptions options = job.options;
  if (options.realtime) options.largest_shapes = ShapesOf(job);
  return ValueOf(model.NewExecutor(options));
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

std::vector<Array> RunOnce(const Job& job) {
  Executor executor = NewExecutor(job);
  SetInputs(job, 0, executor);
  Check(executor.Run());
  std::vector<Array> outputs;
  outputs.reserve(job.entry.outputs.size());
  for (size_t i = 0; i < job.entry.outputs.size(); ++i) {
    outputs.emplace_back(ValueOf(executor.Output(i)));
  }
  return outputs;
}

}  // namespace weebill::runner
