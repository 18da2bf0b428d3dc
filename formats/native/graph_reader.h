#ifndef WEEBILL_FORMATS_NATIVE_GRAPH_READER_H_
#define WEEBILL_FORMATS_NATIVE_GRAPH_READER_H_

#include <cstdint>

#include "formats/native/model_reader.h"

namespace weebill::formats::native {

// Reads a graph and its subgraphs. The types of results, and the checks that
// kernels rely on, come from each operator's `Infer` and not from the file.
// `pins` are the symbols that have become numbers.
absl::StatusOr<graph::Graph> ReadGraph(ModelReader& model, int64_t index,
                                       const Pins& pins = {});

// The value, or for a packed constant, a new one that is row-major.
absl::StatusOr<graph::ValueId> Unpacked(ModelReader& model, graph::Graph& graph,
                                        graph::ValueId id);

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_GRAPH_READER_H_
