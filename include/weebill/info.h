#ifndef WEEBILL_INFO_H_
#define WEEBILL_INFO_H_

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "weebill/tensor.h"

namespace weebill {

// In place of an extent: any size.
inline constexpr int64_t kDynamic = -1;

struct Dimension {
  int64_t size = kDynamic;
  // Such as "224" or "(h+1)/2", where division rounds down.
  std::string expression;

  bool is_dynamic() const { return size == kDynamic; }
};

// real = scale * (stored - zero_point). Without scales, the tensor holds plain
// numbers. With several, there is one for each index along `axis`, or for each
// block of `block_size` elements along the last axis.
struct Quantization {
  std::vector<float> scales;
  std::vector<int32_t> zero_points;
  int axis = 0;
  int block_size = 0;
};

// The order of the axes of a batch of images.
enum class ImageLayout { kNhwc, kNchw };

struct TensorInfo {
  // For an input or output, its name in the signature if it has one.
  std::string name;
  std::string tensor_name;
  ElementType type = ElementType::kFloat32;
  std::vector<Dimension> shape;
  Quantization quantization;
  bool is_constant = false;
  // Meaningful for an input or output of rank 4.
  ImageLayout layout = ImageLayout::kNhwc;
  // From the model's metadata, if any: input = (pixel - mean) / deviation, for
  // pixels in 0..255, with one pair or one for each channel.
  std::vector<float> mean;
  std::vector<float> deviation;
  // From the model's metadata, if any: the names of the classes that an output
  // scores, or whose numbers it holds.
  std::vector<std::string> labels;
};

// A signature: one function that the model offers.
struct EntryPoint {
  std::string name;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
};

// A node as it runs, after folding and fusion.
struct NodeInfo {
  std::string name;
  std::string op;      // Such as "Conv+Add+Clamp".
  std::string kernel;  // Such as "gemm 6x16 avx2", "view" or "reference".
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  // Nodes inside If and While follow that node, one level deeper.
  int depth = 0;
  // The model's own nodes whose work it does, in the model's order.
  std::vector<std::string> source_names;
  // Each is empty unless there is something to explain.
  std::string why_not_fused;
  std::string why_reference;
};

// Bytes held, by purpose.
struct MemoryUsage {
  size_t weight_bytes = 0;  // The model's, shared by all its executors.
  size_t arena_bytes = 0;   // Activations and scratch.
  size_t output_bytes = 0;
  size_t state_bytes = 0;  // Variables, carried inputs, and pictures.
  // Values that live across control flow, or a shape that comes from data.
  size_t crossing_bytes = 0;
  // How often the arena has been reallocated. A first allocation is a growth.
  int64_t growths = 0;
  int64_t shrinks = 0;
};

// Part of the arena, and the nodes between which it is in use.
struct ArenaBlock {
  std::string name;
  size_t offset = 0;
  size_t bytes = 0;
  // Indices into `Model::Nodes`.
  int first_node = 0;
  int last_node = 0;
  bool is_scratch = false;
};

struct MemoryPlan {
  std::vector<ArenaBlock> blocks;
  size_t arena_bytes = 0;
  // The largest sum of blocks in use at once, which no plan can beat.
  size_t live_bytes = 0;
  // The sum of all blocks.
  size_t unshared_bytes = 0;
};

}  // namespace weebill

#endif  // WEEBILL_INFO_H_
