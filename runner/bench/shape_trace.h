#ifndef WEEBILL_RUNNER_BENCH_SHAPE_TRACE_H_
#define WEEBILL_RUNNER_BENCH_SHAPE_TRACE_H_

#include <string>
#include <vector>

#include "runner/inputs.h"

namespace weebill::runner {

// The shapes of the inputs that change, for each run in turn.
using ShapeTrace = std::vector<InputShapes>;

// A line holds NAME=SHAPE for some inputs, or one SHAPE for all the dynamic
// inputs of its rank. The others keep the shape that they had. Gives each of
// those inputs a shape that covers all of its own.
ShapeTrace ReadShapeTrace(const std::string& path, Job& job);

// Binds the front of each input's array, in the shape that it has here.
void SetShapes(const Job& job, const InputShapes& shapes, Executor& executor);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_BENCH_SHAPE_TRACE_H_
