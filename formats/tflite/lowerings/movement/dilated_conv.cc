#include "formats/tflite/lowerings/movement/dilated_conv.h"

#include <algorithm>
#include <optional>
#include <utility>
#include <vector>

#include "ops/elementwise/unary.h"
#include "ops/movement/pad.h"
#include "ops/movement/reshape.h"
#include "ops/movement/transpose.h"
#include "ops/product/conv.h"
#include "ops/product/operands.h"
#include "ops/window.h"

namespace weebill::formats::tflite {
namespace {

// Walks from a value towards the graph's inputs.
class Upstream {
 public:
  Upstream(const graph::Graph& graph, ValueId value)
      : graph_(graph), value_(value) {}

  ValueId value() const { return value_; }
  const Shape& shape() const { return graph_.values[value_].type.shape; }

  // Steps over the value's producer and returns it, if it is a `T`.
  template <typename T>
  const graph::Node* Take() {
    const graph::Node* node = Producer();
    if (node == nullptr || ops::As<T>(*node) == nullptr) return nullptr;
    value_ = node->inputs[0];
    return node;
  }
  // Steps over a reshape that keeps its encoding.
  bool TakeReshape() {
    const graph::Node* node = Take<ops::Reshape>();
    return node != nullptr && !node->result;
  }

 private:
  const graph::Node* Producer() const {
    constexpr ptrdiff_t kSearchedNodes = 512;  // Keeps the load linear.
    const auto last = graph_.nodes.rbegin();
    const auto first =
        last + std::min(std::ssize(graph_.nodes), kSearchedNodes);
    const auto found = std::find_if(last, first, [&](const graph::Node& node) {
      return node.outputs.size() == 1 && node.outputs[0] == value_;
    });
    return found == first ? nullptr : &*found;
  }

  const graph::Graph& graph_;
  ValueId value_;
};

// A sequence [batch, steps, channels] is convolved as an image of one row.
Shape AsOneRow(Shape shape) {
  if (shape.size() == 3) shape.insert(shape.begin() + 1, 1);
  return shape;
}

bool TakeSpaceToBatch(Upstream& walk, const Dims& blocks) {
  const Shape merged = walk.shape();
  const int axes = static_cast<int>(blocks.size());
  if (merged.size() != axes + 2 || !walk.TakeReshape()) return false;
  const graph::Node* transpose = walk.Take<ops::Transpose>();
  const std::vector<int32_t> order =
      axes == 1 ? std::vector{2, 0, 1, 3} : std::vector{2, 4, 0, 1, 3, 5};
  if (transpose == nullptr ||
      ops::As<ops::Transpose>(*transpose)->attrs.permutation != order) {
    return false;
  }
  const Shape split = walk.shape();
  Shape padded = merged;
  padded[0] = split[0];
  for (int i = 0; i < axes; ++i) {
    if (split[1 + 2 * i] != merged[1 + i] || split[2 + 2 * i] != blocks[i])
      return false;
    padded[1 + i] *= blocks[i];
  }
  return split.back() == merged.back() && walk.TakeReshape() &&
         walk.shape() == padded;
}

// The zeros before each axis, and then those after each.
Dims TakeSpatialPad(Upstream& walk) {
  const size_t rank = walk.shape().size();
  Upstream unpadded = walk;
  const graph::Node* pad = unpadded.Take<ops::Pad>();
  Dims none(2 * rank, 0);
  if (pad == nullptr || pad->inputs.size() > 1 ||
      ops::As<ops::Pad>(*pad)->attrs.mode != schema::PadMode::kConstant) {
    return none;
  }
  for (const size_t i : {size_t{0}, rank - 1, rank, 2 * rank - 1}) {
    if (pad->dims[i] != 0) return none;
  }
  return walk.Take<ops::Pad>()->dims;
}

bool IsPlainWindow(const schema::Window& window) {
  return window.stride() == 1 && window.dilation() == 1 &&
         window.padding() == schema::Padding::kExplicit &&
         window.pad_before() == 0 && window.pad_after() == 0;
}

std::optional<schema::Window> DilatedWindow(const Dim& block, const Dim& before,
                                            const Dim& after) {
  for (const Dim& number : {block, before, after}) {
    if (!number.is_static() || number.value() < 0 ||
        number.value() > ops::kMaxWindowParameter) {
      return std::nullopt;
    }
  }
  return schema::Window(1, block.value(), schema::Padding::kExplicit,
                        before.value(), after.value());
}

// Copies of the nodes to add, the convolution with its input before the pad.
struct DilatedConv {
  graph::Node conv;
  std::optional<graph::Node> activation;
};

std::optional<DilatedConv> MatchDilatedConv(const graph::Graph& graph,
                                            ValueId batched, const Dims& blocks,
                                            const Dims& crops) {
  const int axes = static_cast<int>(blocks.size());
  Upstream walk(graph, batched);
  Shape shape = walk.shape();
  if (axes < 1 || axes > 2 || shape.size() != axes + 2) return std::nullopt;
  if (axes == 1 && !(walk.TakeReshape() && walk.shape() == AsOneRow(shape)))
    return std::nullopt;
  const graph::Node* activation = walk.Take<ops::Unary>();
  const graph::Node* node = walk.Take<ops::Conv>();
  // Dynamic range has more inputs: scales for each of the interleaved images.
  if (node == nullptr || node->inputs.size() > ops::kProductBias + 1)
    return std::nullopt;
  ops::Conv conv = *ops::As<ops::Conv>(*node);
  if (!IsPlainWindow(conv.attrs.height) || !IsPlainWindow(conv.attrs.width))
    return std::nullopt;
  shape = walk.shape();
  if (axes == 1 && !(walk.TakeReshape() && shape == AsOneRow(walk.shape())))
    return std::nullopt;
  if (!TakeSpaceToBatch(walk, blocks)) return std::nullopt;
  const Dims pads = TakeSpatialPad(walk);
  for (int i = 0; i < axes; ++i) {
    const std::optional<schema::Window> window =
        DilatedWindow(blocks[i], pads[1 + i] - crops[i],
                      pads[axes + 3 + i] - crops[axes + i]);
    if (!window) return std::nullopt;
    (i == axes - 1 ? conv.attrs.width : conv.attrs.height) = *window;
  }
  DilatedConv match = {ops::MakeNode(ops::MakeOp(std::move(conv)), node->inputs,
                                     {.result = node->result})};
  match.conv.inputs[0] = walk.value();
  if (activation != nullptr) {
    match.activation =
        ops::MakeNode(ops::MakeOp(*ops::As<ops::Unary>(*activation)), {},
                      {.result = activation->result});
  }
  return match;
}

}  // namespace

absl::StatusOr<ValueId> AddDilatedConv(ops::GraphBuilder& builder,
                                       ValueId batched, const Dims& blocks,
                                       const Dims& crops) {
  std::optional<DilatedConv> match =
      MatchDilatedConv(builder.graph(), batched, blocks, crops);
  if (!match) return kNoValue;
  for (const Dim& crop : crops) {
    WEEBILL_RETURN_IF_ERROR(builder.RequireAtLeast(crop, 0, "a crop"));
  }
  const bool is_sequence = blocks.size() == 1;
  if (is_sequence) {
    ValueId& input = match->conv.inputs[0];
    WEEBILL_ASSIGN_OR_RETURN(
        input, Reshaped(builder, input, AsOneRow(builder.shape(input))));
  }
  WEEBILL_ASSIGN_OR_RETURN(ValueIds result,
                           builder.AddNode(std::move(match->conv)));
  if (match->activation) {
    match->activation->inputs = result;
    WEEBILL_ASSIGN_OR_RETURN(result,
                             builder.AddNode(*std::move(match->activation)));
  }
  Shape shape = builder.shape(result[0]);
  if (is_sequence) shape.erase(shape.begin() + 1);
  return Reshaped(builder, result[0], shape);
}

}  // namespace weebill::formats::tflite
