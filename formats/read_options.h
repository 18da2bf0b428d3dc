#ifndef WEEBILL_FORMATS_READ_OPTIONS_H_
#define WEEBILL_FORMATS_READ_OPTIONS_H_

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "graph/constant.h"
#include "graph/tensor_type.h"
#include "ops/graph_builder.h"

namespace weebill::ops {
class CustomRegistry;
}

namespace weebill::formats {

struct FixedInput {
  graph::TensorType type;  // Plain and static. The input's scale is kept.
  graph::Constant data;
};

// What a caller may change about a model while it is read. A name is an input's
// signature name or tensor name, and applies in each entry point that has it.
// One that none has is an error that lists the choices.
struct ReadOptions {
  // Replaces an input's shape, at the same rank. -1 makes a dimension dynamic.
  std::map<std::string, std::vector<int64_t>> shapes;
  // Turns inputs into constants.
  std::map<std::string, FixedInput> constants;
  // If not empty, these tensors are the outputs, in this order. Nodes that they
  // do not need are not read, and so need not be supported.
  std::vector<std::string> outputs;
  ops::BuildLimits limits;
  // Where the file is, for data that is kept beside it. Empty if not known.
  std::string path;
  // If not null, gets the path of each such file that is read.
  std::set<std::string>* external_files = nullptr;
  // If not null, the operators that the app supplies.
  const ops::CustomRegistry* custom_operators = nullptr;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_READ_OPTIONS_H_
