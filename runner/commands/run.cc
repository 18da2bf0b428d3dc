#include "runner/commands/run.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <limits>
#include <set>

#include "runner/commands/json.h"
#include "runner/data/files.h"
#include "runner/data/npy.h"
#include "runner/error.h"
#include "runner/inputs.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// The JSON has every ranking, and the files every value.
constexpr size_t kMostRankingsShown = 8;
constexpr size_t kMostValuesShown = 10;

int64_t CountRuns(const Job& job) {
  const Input* first = nullptr;
  for (const Input& input : job.inputs) {
    if (!input.is_streamed) continue;
    if (first == nullptr) first = &input;
    const int64_t runs = input.array->extents()[0];
    if (runs == 0) throw Failure(Cat(input.path, " holds no runs"));
    if (runs != first->array->extents()[0]) {
      throw Failure(Cat(input.path, " holds ", runs, " runs, but ", first->path,
                        " holds ", first->array->extents()[0]));
    }
  }
  if (first == nullptr) {
    throw UsageError("--stream needs a .npy input that is not carried");
  }
  return first->array->extents()[0];
}

Array EmptyStack(int64_t runs, const TensorView& first) {
  std::vector<int64_t> extents = {runs};
  extents.insert(extents.end(), first.shape().begin(), first.shape().end());
  return {first.type(), extents};
}

bool IsCarried(const Job& job, size_t output) {
  return std::ranges::any_of(job.options.carry, [&](const Carry& carry) {
    return FindTensor(job.entry.outputs, carry.output) == output;
  });
}

std::vector<Array> RunStream(const Job& job) {
  const int64_t runs = CountRuns(job);
  Executor executor = NewExecutor(job);
  std::vector<Array> stacks;
  // Carried outputs that change shape, such as a cache, are given as they end.
  std::set<size_t> unstacked;
  for (int64_t run = 0; run < runs; ++run) {
    SetInputs(job, run, executor);
    Check(executor.Run(), Cat("run ", run));
    for (size_t i = 0; i < job.entry.outputs.size(); ++i) {
      const TensorView output = ValueOf(executor.Output(i));
      if (run == 0) stacks.push_back(EmptyStack(runs, output));
      const Shape first = stacks[i].Row(0).shape();
      if (output.shape() != first && IsCarried(job, i)) {
        unstacked.insert(i);
        continue;
      }
      if (output.shape() != first) {
        throw Failure(Cat("cannot stack ", Quoted(job.entry.outputs[i].name),
                          ": it is ", first.ToString(), " in run 0 and ",
                          output.shape().ToString(), " in run ", run,
                          "; --output can leave it out"));
      }
      stacks[i].SetRow(run, output);
    }
  }
  for (const size_t i : unstacked)
    stacks[i] = Array(ValueOf(executor.Output(i)));
  return stacks;
}

Summary Summarize(const Array& array, const TensorInfo& info) {
  Summary summary = {.min = NAN, .mean = NAN, .max = NAN};
  const size_t count = array.size();
  double sum = 0;
  for (size_t i = 0; i < count; ++i) {
    const double value = Dequantized(array, i, info);
    if (!std::isfinite(value)) {
      ++summary.not_finite;
      continue;
    }
    sum += value;
    summary.min = std::fmin(summary.min, value);
    summary.max = std::fmax(summary.max, value);
  }
  if (count > summary.not_finite) {
    summary.mean = sum / (count - summary.not_finite);
  }
  return summary;
}

// Without labels from a file, each output has those that the model gives it.
void Classify(const std::vector<std::string>& labels, const std::string& path,
              std::vector<OutputReport>& outputs) {
  bool is_used = false;
  for (OutputReport& output : outputs) {
    output.rankings = TopFive(output.array, output.info,
                              labels.empty() ? output.info.labels : labels);
    is_used |= !output.rankings.empty();
  }
  if (is_used || labels.empty()) return;
  const auto shape = [](const OutputReport& output) {
    return ShapeText(output.array.extents());
  };
  throw Failure(Cat(path, " has ", labels.size(), " labels, but no output has ",
                    "that many classes; the shapes are ",
                    Join(outputs, shape)));
}

// Files are numbered, since a model's names are not safe in a path.
void Save(const char* stem, const std::string& folder,
          std::vector<OutputReport>& outputs) {
  std::vector<NewFile> files;
  files.reserve(outputs.size());
  for (OutputReport& output : outputs) {
    files.push_back(
        {Cat(stem, "_", files.size(), ".npy"), ToNpy(output.array)});
    output.file = folder + "/" + files.back().name;
  }
  WriteFiles(folder, files);
}

std::vector<OutputReport> RunJob(const Job& job, const Flags& flags) {
  std::vector<OutputReport> outputs;
  for (Array& array : flags.stream ? RunStream(job) : RunOnce(job)) {
    const TensorInfo& info = job.entry.outputs[outputs.size()];
    const Summary summary = Summarize(array, info);
    outputs.push_back({info, std::move(array), summary});
  }
  return outputs;
}

// They come from a run of their own, since showing a tensor undoes its fusion.
std::vector<OutputReport> RunForDumps(const Job& job, const Flags& flags) {
  std::vector<OutputReport> dumps;
  if (flags.dumps.empty()) return dumps;
  const Job exposed = Exposing(flags.dumps, job, flags);
  const std::vector<OutputReport> outputs = RunJob(exposed, flags);
  dumps.reserve(flags.dumps.size());
  for (const std::string& name : flags.dumps) {
    dumps.push_back(outputs[*FindTensor(exposed.entry.outputs, name)]);
  }
  return dumps;
}

std::string ValuesText(const OutputReport& output) {
  const size_t count = output.array.size();
  if (count == 0) return "empty";
  const bool is_quantized = !output.info.quantization.scales.empty();
  // Six digits suit a measurement, but not an id or a count.
  const auto digits =
      std::setprecision(is_quantized || IsFloat(output.array.type())
                            ? 6
                            : std::numeric_limits<double>::digits10);
  std::string text = is_quantized ? "dequantized " : "";
  if (count <= kMostValuesShown) {
    text += "values";
    for (size_t i = 0; i < count; ++i) {
      text += Cat(" ", digits, Dequantized(output.array, i, output.info));
    }
    return text;
  }
  const auto& [min, mean, max, not_finite] = output.summary;
  text += Cat(digits, "min ", min, ", mean ", Cat(mean), ", max ", max);
  return not_finite == 0 ? text : Cat(text, ", ", not_finite, " not finite");
}

void PrintRankings(const std::vector<Ranking>& rankings) {
  const size_t shown = std::min(rankings.size(), kMostRankingsShown);
  for (size_t row = 0; row < shown; ++row) {
    if (rankings.size() > 1) PrintLine(Cat("  row ", row));
    std::vector<std::vector<std::string>> table;
    for (const auto& [index, label, score] : rankings[row]) {
      table.push_back({Fixed(score, 4), Cat("class ", index), label});
    }
    PrintTable(table, rankings.size() > 1 ? 4 : 2);
  }
  if (shown < rankings.size()) {
    PrintLine(Cat("  and ", rankings.size() - shown, " more rows; see --json"));
  }
}

void Print(const char* role, const std::vector<OutputReport>& outputs) {
  for (size_t i = 0; i < outputs.size(); ++i) {
    const OutputReport& output = outputs[i];
    PrintLine(Cat(role, " ", i, " ", Quoted(output.info.name), " ",
                  ElementTypeName(output.array.type()), " ",
                  ShapeText(output.array.extents()),
                  output.rankings.empty() ? ": " + ValuesText(output) : ""));
    PrintRankings(output.rankings);
  }
}

}  // namespace

void Run(const Flags& flags) {
  const Model model = LoadModel(flags);
  Job job = MakeJob(model, FindEntryPoint(model, flags.entry_point), flags);
  RequireInputs(job);
  MakeDescribedInputs(job);
  std::vector<std::string> labels;
  if (!flags.labels.empty()) labels = ReadLabels(flags.labels);

  std::vector<OutputReport> dumps = RunForDumps(job, flags);
  std::vector<OutputReport> outputs = RunJob(job, flags);
  Classify(labels, flags.labels, outputs);
  const std::string& folder = flags.output_folder;
  if (!folder.empty()) Save("output", folder, outputs);
  if (!dumps.empty()) Save("dump", folder.empty() ? "." : folder, dumps);
  if (flags.json) return PrintJson(outputs, dumps);
  Print("output", outputs);
  Print("dump", dumps);
  for (const OutputReport& dump : dumps) {
    Note(Cat("saved ", Quoted(dump.info.name), " as ", dump.file));
  }
}

}  // namespace weebill::runner
