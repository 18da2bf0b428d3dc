#include "runner/bench/shape_trace.h"

#include <algorithm>
#include <sstream>

#include "runner/data/files.h"
#include "runner/error.h"
#include "runner/names.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

bool CanFollowTrace(const Input& input) {
  return !input.shape && !input.is_carried;
}

// Returns whether the word gave some input a shape.
bool AddTracedShape(const std::string& word, const Job& job,
                    InputShapes& shapes) {
  const std::vector<Assignment> readings = Readings(word);
  const auto extents = ParseSizes(readings.empty() ? word : readings[0].value);
  if (!extents || !Shape(*extents).valid()) return false;
  bool is_used = false;
  for (size_t i = 0; i < job.inputs.size(); ++i) {
    const Input& input = job.inputs[i];
    if (CanFollowTrace(input) && input.info.shape.size() == extents->size() &&
        (readings.empty() ||
         FindTensor(job.entry.inputs, readings[0].name) == i)) {
      shapes[input.info.name] = *extents;
      is_used = true;
    }
  }
  return is_used;
}

std::string TraceableInputs(const Job& job) {
  std::vector<TensorInfo> inputs;
  for (const Input& input : job.inputs) {
    if (CanFollowTrace(input)) inputs.push_back(input.info);
  }
  if (inputs.empty()) return "none; --shape frees a dimension with ?";
  return Join(inputs, [](const TensorInfo& info) {
    return Quoted(info.name) + " " + TypeText(info);
  });
}

Shape CoveringShape(const ShapeTrace& trace, const std::string& name) {
  std::vector<int64_t> extents(trace[0].at(name).rank());
  for (const InputShapes& shapes : trace) {
    for (int axis = 0; axis < extents.size(); ++axis) {
      extents[axis] = std::max(extents[axis], shapes.at(name)[axis]);
    }
  }
  return extents;
}

}  // namespace

ShapeTrace ReadShapeTrace(const std::string& path, Job& job) {
  ShapeTrace trace;
  InputShapes shapes;
  const std::vector<std::string> lines = ReadLines(path);
  for (size_t i = 0; i < lines.size(); ++i) {
    if (lines[i].empty() || lines[i].starts_with('#')) continue;
    std::istringstream words(lines[i]);
    for (std::string word; words >> word;) {
      if (AddTracedShape(word, job, shapes)) continue;
      throw Failure(Cat(path, " line ", i + 1, ": ", Quoted(word),
                        " is not a [NAME=]SHAPE, such as 1x128, for a dynamic "
                        "input without a file. Those are ",
                        TraceableInputs(job)));
    }
    if (!trace.empty() && shapes.size() != trace[0].size()) {
      throw Failure(Cat(path, " line ", i + 1,
                        " gives a shape to an input that the first left out"));
    }
    trace.push_back(shapes);
  }
  if (trace.empty()) throw Failure(Cat(path, " has no shapes"));
  for (Input& input : job.inputs) {
    if (shapes.contains(input.info.name)) {
      input.shape = CoveringShape(trace, input.info.name);
    }
  }
  return trace;
}

void SetShapes(const Job& job, const InputShapes& shapes, Executor& executor) {
  for (size_t i = 0; i < job.inputs.size(); ++i) {
    const auto found = shapes.find(job.inputs[i].info.name);
    if (found == shapes.end()) continue;
    const TensorView whole = job.inputs[i].array->View();
    Check(executor.SetInput(
        i, {whole.type(), found->second, whole.data(), whole.bytes()}));
  }
}

}  // namespace weebill::runner
