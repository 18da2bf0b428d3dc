#ifndef WEEBILL_PASSES_TRANSFORMER_STRIDED_VIEW_H_
#define WEEBILL_PASSES_TRANSFORMER_STRIDED_VIEW_H_

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "graph/shape.h"
#include "ops/transformer/attention.h"

namespace weebill::passes {

// Where the elements of a tensor lie in the one that it was moved from. The
// changes that give a bool may fail, which leaves the view useless.
class StridedView {
 public:
  // Evenly spaced elements. No extent is the number 1.
  struct Stretch {
    graph::Dim extent;
    graph::Dim stride;
    bool operator==(const Stretch&) const = default;
  };
  // Nested stretches, outermost first. An axis has several when a reshape has
  // joined axes that do not follow each other in memory.
  using Axis = std::vector<Stretch>;

  // Of a row-major tensor.
  explicit StridedView(const graph::Shape& shape);

  const std::vector<Axis>& axes() const { return axes_; }
  // All the axes as one, in as few stretches as can be.
  Axis Flattened() const;

  void Transpose(std::span<const int32_t> permutation);
  bool Reshape(const graph::Shape& shape);
  bool Broadcast(const graph::Shape& shape);
  bool Slice(int axis, const graph::Dim& start, const graph::Dim& size,
             int64_t step);

  // For a view [batch, heads, rows, depth], if attention can read it.
  std::optional<ops::HeadStrides> AsHeads() const;

 private:
  graph::Dim offset_;
  std::vector<Axis> axes_;
};

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_TRANSFORMER_STRIDED_VIEW_H_
