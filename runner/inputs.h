#ifndef WEEBILL_RUNNER_INPUTS_H_
#define WEEBILL_RUNNER_INPUTS_H_

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "runner/data/array.h"
#include "runner/flags.h"
#include "weebill/model.h"

namespace weebill::runner {

// What one of the model's inputs is given.
struct Input {
  TensorInfo info;
  // Empty unless --input gave one.
  std::string path;
  std::optional<Array> array;
  std::string picture_bytes;  // Empty unless the file is a picture.
  // From --value or --range, for making it up.
  std::vector<double> values;
  std::optional<ValueRange> range;
  // The shape in one run, once it is known.
  std::optional<Shape> shape;
  // The array has a leading axis of runs.
  bool is_streamed = false;
  // After the first run it comes from an output.
  bool is_carried = false;

  bool is_described() const { return !values.empty() || range; }
  // A carried input of static shape needs no array.
  bool starts_from_zeros() const { return is_carried && shape && !array; }
  // One of dynamic shape may go without too, as a cache does.
  bool starts_empty() const { return is_carried && !shape && !array; }
};

// An entry point, with all that its executor needs.
struct Job {
  Model model;
  EntryPoint entry;
  ExecutorOptions options;
  std::vector<Input> inputs;  // In model order.
};

// Reads the --input files. Other inputs are left without an array.
Job MakeJob(const Model& model, const EntryPoint& entry, const Flags& flags);

// Fails unless the command line says what each input is given.
void RequireInputs(const Job& job);

// The job on a load of its model whose outputs include these tensors.
Job Exposing(const std::vector<std::string>& names, Job job, Flags flags);

// These need a shape for every input.
InputShapes ShapesOf(const Job& job);
Executor NewExecutor(const Job& job);
// On another load of the job's model.
Executor NewExecutor(const Job& job, const Model& model);

// Sets the inputs that differ from those of the run before.
void SetInputs(const Job& job, int64_t run, Executor& executor);

// The outputs of one run on a new executor.
std::vector<Array> RunOnce(const Job& job);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_INPUTS_H_
