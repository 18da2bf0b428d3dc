#ifndef WEEBILL_FORMATS_NATIVE_WRITER_WEIGHT_PACKER_H_
#define WEEBILL_FORMATS_NATIVE_WRITER_WEIGHT_PACKER_H_

#include <cstddef>
#include <cstdint>
#include <optional>

#include "absl/status/statusor.h"
#include "graph/graph.h"
#include "ops/weight_store.h"

namespace weebill::formats::native {

// Brings constants into the form in which a file holds them.
class WeightPacker {
 public:
  WeightPacker(size_t max_bytes, bool narrow)
      : store_(max_bytes), narrow_(narrow) {}

  // Gives each use of a constant the layout that suits it. A table that is to
  // be narrowed becomes float16, so that only the rows gathered are widened.
  // Subgraphs are left for calls of their own.
  absl::Status Rewrite(graph::Graph& graph);

  // The constant's numbers as float16, if they are to be stored so.
  absl::StatusOr<std::optional<graph::Constant>> Narrow(
      const graph::Value& value);

  // The largest change that narrowing has made to a number.
  double largest_error() const { return largest_error_; }
  int64_t narrowed_count() const { return narrowed_count_; }

 private:
  absl::StatusOr<graph::Value> Repack(const graph::Value& value,
                                      bool transposed, graph::Layout layout);
  absl::Status NarrowTables(graph::Graph& graph);

  ops::WeightStore store_;
  bool narrow_;
  double largest_error_ = 0;
  int64_t narrowed_count_ = 0;
};

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_WRITER_WEIGHT_PACKER_H_
