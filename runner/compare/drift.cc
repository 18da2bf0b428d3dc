#include "runner/compare/drift.h"

#include <algorithm>

#include "runner/compare/counterparts.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

std::vector<TensorInfo> BoundOutputs(const Job& job,
                                     const std::vector<Array>& arrays) {
  std::vector<TensorInfo> outputs;
  outputs.reserve(arrays.size());
  for (size_t i = 0; i < arrays.size(); ++i) {
    outputs.push_back(WithSizes(job.entry.outputs[i], arrays[i].extents()));
  }
  return outputs;
}

}  // namespace

std::vector<Drift> MeasureDrifts(const Job& a_job, const Job& b_job) {
  const std::vector<Array> a_arrays = RunOnce(a_job);
  const std::vector<Array> b_arrays = RunOnce(b_job);
  const std::vector<TensorInfo> a = BoundOutputs(a_job, a_arrays);
  const std::vector<TensorInfo> b = BoundOutputs(b_job, b_arrays);
  const std::vector<std::optional<size_t>> pairs = Counterparts(a, b);
  std::vector<Drift> drifts;
  for (size_t i = 0; i < a.size(); ++i) {
    if (!pairs[i]) continue;
    const size_t k = *pairs[i];
    const std::optional<Array> values = Rearranged(b_arrays[k], b[k], a[i]);
    if (!values) continue;
    drifts.push_back({a[i].name, b[k].name,
                      DifferenceOf(*values, RealValues(a_arrays[i], a[i]))});
  }
  if (drifts.size() < std::max(a.size(), b.size())) {
    Note(Cat("A has ", a.size(), " outputs and B has ", b.size(), ", of which ",
             drifts.size(), " have the same sizes"));
  }
  return drifts;
}

}  // namespace weebill::runner
