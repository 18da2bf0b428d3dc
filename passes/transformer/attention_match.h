#ifndef WEEBILL_PASSES_TRANSFORMER_ATTENTION_MATCH_H_
#define WEEBILL_PASSES_TRANSFORMER_ATTENTION_MATCH_H_

#include <optional>
#include <vector>

#include "passes/rewrite.h"
#include "schema/ops/transformer_generated.h"

namespace weebill::passes {

// What lies between the two products of an attention.
struct AttentionMatch {
  struct Bias {
    ValueId value;
    double scale;
  };

  const Node* scores = nullptr;  // The first product.
  // Whether that has the keys on its left, and a transpose after it.
  bool keys_first = false;
  double scale = 1;
  // With all but the scale and the result's axes.
  schema::AttentionT attrs;
  ValueId mask = graph::kNoValue;
  bool mask_hides = false;  // It is true where a score is replaced.
  std::vector<Bias> biases;
  // That of the scores where masks meet them. It differs from the products' in
  // more than broadcasting only if `reshaped`.
  graph::Shape shape;
  bool reshaped = false;
  // All the tensors of scores and weights, which nothing else may need.
  ValueIds inner;
};

// Walks back from the weights, which are the second product's left operand.
std::optional<AttentionMatch> MatchAttention(const GraphView& graph,
                                             ValueId weights);

// A float32 product with no bias or epilogue.
bool IsPlainProduct(const GraphView& graph, const Node& node);

}  // namespace weebill::passes

#endif  // WEEBILL_PASSES_TRANSFORMER_ATTENTION_MATCH_H_
