#ifndef WEEBILL_FORMATS_TFLITE_OPERATOR_SCAN_H_
#define WEEBILL_FORMATS_TFLITE_OPERATOR_SCAN_H_

// Looks over a model's operators before any is read.

#include <span>
#include <vector>

#include "formats/tflite/file.h"
#include "ops/custom/custom.h"

namespace weebill::formats::tflite {

using Operators = std::vector<const fb::Operator*>;

absl::StatusOr<Operators> AllOperators(File& file,
                                       const fb::SubGraph& subgraph);

// Those that the tensors `outputs` depend on, in this run or through variables.
absl::StatusOr<Operators> NeededOperators(File& file,
                                          const fb::SubGraph& subgraph,
                                          std::span<const int> outputs);

// One error that lists all that is unsupported among these operators, and in
// the subgraphs that they call.
absl::Status CheckSupported(File& file, Operators operators,
                            const ops::CustomRegistry* registry);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_OPERATOR_SCAN_H_
