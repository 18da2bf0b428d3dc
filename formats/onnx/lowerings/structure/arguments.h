#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_ARGUMENTS_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_ARGUMENTS_H_

// Inputs that are short lists of integers: shapes, axes and bounds.

#include <optional>
#include <string_view>
#include <vector>

#include "formats/onnx/lowering.h"

namespace weebill::formats::onnx {

// Input `i` as int64 of rank 1 and a static length. `what` names it.
Term ListInput(const LowerContext& op, int i, std::string_view what);

// The elements of such an input, none of which may be negative.
absl::StatusOr<Dims> ExtentsInput(const LowerContext& op, int i,
                                  std::string_view what);

// The numbers of a list, unless some come from shapes or data.
std::optional<std::vector<int64_t>> StaticList(const LowerContext& op,
                                               ValueId list);

Term AddList(const LowerContext& op, Dims elements);
// Element `i` of a list, as a list of one.
Term ListElement(const LowerContext& op, TermRef list, int64_t i);

// A list of axes from data, counted from the start. The run checks that they
// are distinct and in range.
Term AddResolvedAxes(const LowerContext& op, ValueId axes, int rank);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_ARGUMENTS_H_
