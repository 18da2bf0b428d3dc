#ifndef WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_COUNTED_LOOP_H_
#define WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_COUNTED_LOOP_H_

// What Loop and Scan both become: a While that counts its turns, and stacks
// some results of each.

#include <functional>

#include "formats/onnx/graph_reader.h"

namespace weebill::formats::onnx {

// What one turn of a loop is given.
struct Turn {
  ops::GraphBuilder& builder;
  ValueId number;
  ValueId goes_on;
  Bindings carried;
  ValueIds fixed;
};

struct CountedLoop {
  ValueId limit;    // An int64 scalar.
  ValueId goes_on;  // A bool scalar.
  Bindings carried;
  ValueIds fixed;  // What the body only reads.
  // Gives whether to go on, the carried values, and then those to stack.
  std::function<absl::StatusOr<Bindings>(const Turn&)> body;
};

// Returns the carried values, and then the stacks.
absl::StatusOr<Bindings> AddCountedLoop(ops::GraphBuilder& builder,
                                        const CountedLoop& loop,
                                        bool has_stacks);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_LOWERINGS_STRUCTURE_COUNTED_LOOP_H_
