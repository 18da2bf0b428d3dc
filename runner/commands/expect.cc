#include "runner/commands/expect.h"

#include <algorithm>

#include "runner/commands/agreement.h"
#include "runner/commands/json.h"
#include "runner/data/files.h"
#include "runner/data/npy.h"
#include "runner/error.h"
#include "runner/loading.h"
#include "runner/made_up_inputs.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

// Engines round integers and fp16 differently, and one step grows downstream.
constexpr double kRoundedModelTolerance = 0.1;

double DefaultTolerance(const Job& job) {
  for (const NodeInfo& node : ValueOf(job.model.Nodes(job.entry.name))) {
    for (const TensorInfo& input : node.inputs) {
      if (!input.quantization.scales.empty() ||
          input.type == ElementType::kInt8) {
        return kRoundedModelTolerance;
      }
    }
  }
  return job.model.fp16_arithmetic() ? kRoundedModelTolerance : kFloatTolerance;
}

// Files without a name go to the outputs in order.
std::vector<Expectation> ListExpectations(const Flags& flags, const Job& job) {
  const std::vector<TensorInfo>& outputs = job.entry.outputs;
  std::vector<Expectation> expectations;
  size_t unnamed = 0;
  for (const std::string& argument : flags.expectations) {
    if (!Readings(argument).empty() && !FileExists(argument)) {
      const auto [name, path] = NameAndFile("--expect", argument);
      expectations.push_back({name, path});
    } else if (unnamed < outputs.size()) {
      expectations.push_back({outputs[unnamed++].name, argument});
    } else {
      throw UsageError(
          "too many --expect files without a name; the outputs "
          "are " +
          NamesOf(outputs));
    }
  }
  return expectations;
}

void JudgeExpectation(const Array& array, const TensorInfo& info,
                      double tolerance, Expectation& result) {
  const Array file = ParseNpy(ReadFile(result.path), result.path);
  if (file.extents() != array.extents() || file.size() != array.size()) {
    result.departure =
        Cat("it is ", ElementTypeName(array.type()), " ",
            ShapeText(array.extents()), ", but the file holds ",
            ElementTypeName(file.type()), " ", ShapeText(file.extents()));
    return;
  }
  // A file of floats holds real numbers, and one of integers stored ones.
  const Array actual = RealValues(array, info);
  const Array expected = IsFloat(file.type()) ? file : RealValues(file, info);
  const Difference& difference =
      result.difference.emplace(DifferenceOf(actual, expected));
  result.limit = tolerance * difference.largest_magnitude();
  if (!info.quantization.scales.empty()) {
    constexpr double kStepWithRounding = 1.001;
    result.limit +=
        kStepWithRounding * std::ranges::max(info.quantization.scales);
  } else if (!IsFloat(info.type)) {
    result.limit = 0;
  }
  if (difference.worst <= result.limit) return;
  result.departure = DepartureText(difference, actual, expected) +
                     Cat("; the limit is ", result.limit);
}

void PrintExpectations(const std::vector<Expectation>& results) {
  for (const Expectation& result : results) {
    PrintLine(result.departure
                  ? Cat("tensor ", Quoted(result.tensor), " departs from ",
                        result.path, ": ", *result.departure)
                  : Cat("ok: ", Quoted(result.tensor), " is within ",
                        result.difference->worst, " of ", result.path,
                        "; the limit is ", result.limit));
  }
}

}  // namespace

void VerifyExpected(const Flags& flags) {
  const Model model = LoadModel(flags);
  Job job = MakeJob(model, FindEntryPoint(model, flags.entry_point), flags);
  std::vector<Expectation> results = ListExpectations(flags, job);
  RequireInputs(job);
  MakeDescribedInputs(job);
  const double tolerance = flags.tolerance.value_or(DefaultTolerance(job));
  std::vector<std::string> names;
  names.reserve(results.size());
  for (const Expectation& result : results) names.push_back(result.tensor);
  const Job exposed = Exposing(names, job, flags);
  const std::vector<Array> arrays = RunOnce(exposed);
  for (Expectation& result : results) {
    const size_t index = *FindTensor(exposed.entry.outputs, result.tensor);
    JudgeExpectation(arrays[index], exposed.entry.outputs[index], tolerance,
                     result);
  }
  flags.json ? PrintJson(results) : PrintExpectations(results);
  for (const Expectation& result : results) {
    if (!result.departure) continue;
    throw Failure(Cat(Quoted(result.tensor), " departs from ", result.path));
  }
}

}  // namespace weebill::runner
