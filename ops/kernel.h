#ifndef WEEBILL_OPS_KERNEL_H_
#define WEEBILL_OPS_KERNEL_H_

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <optional>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

#include "ops/tensor.h"

namespace weebill::ops {

class Stopper;

// Scratch and geometry start at multiples of this.
inline constexpr size_t kScratchAlignment = 64;

// Work whose tiles are independent. A thread gets neighbouring tiles, so number
// them in the order of the output's rows.
struct Step {
  int64_t tiles = 1;
  // Roughly the nanoseconds that one core needs for all tiles. It decides
  // whether threads are worth waking.
  int64_t cost = 0;
  size_t scratch_per_thread = 0;
};

// A node's steps. Each starts when the one before has ended.
struct Steps {
  static constexpr int kCapacity = 4;

  Steps() = default;
  Steps(const Step& only) { Add(only); }  // Implicit: most nodes have one.
  void Add(const Step& step) { steps[count++] = step; }

  std::array<Step, kCapacity> steps;
  int count = 0;
  // Bytes that all threads see, and that last from step to step.
  size_t shared_scratch = 0;
};

struct TileRange {
  int64_t begin;
  int64_t end;
};

// A node's arguments once shapes are bound.
struct BoundNode {
  int input_count() const { return static_cast<int>(inputs.size()); }
  bool has_input(int i) const {
    return i < input_count() && inputs[i] != nullptr;
  }
  const Tensor& input(int i) const { return *inputs[i]; }
  const Tensor& output(int i = 0) const { return *outputs[i]; }

  std::span<const Tensor* const> inputs;
  std::span<const Tensor* const> outputs;
  Extents dims;  // The values of `Node::dims`.
  void* geometry_storage = nullptr;
};

// For `Kernel::Plan`. Tensors have their shapes, but no data yet.
struct PlanContext : BoundNode {
  // Where a kernel leaves what it works out from the shapes, for its `Run`.
  template <typename Geometry>
  Geometry& NewGeometry() const {
    static_assert(std::is_trivially_destructible_v<Geometry>);
    return *new (geometry_storage) Geometry;
  }

  int threads = 1;
};

struct RunContext : BoundNode {
  template <typename Geometry>
  const Geometry& geometry() const {
    return *static_cast<const Geometry*>(geometry_storage);
  }

  int step = 0;
  // This thread's own. It holds nothing from earlier calls.
  void* scratch = nullptr;
  void* shared_scratch = nullptr;
  // For a `Watch`, where one tile may take long. It may be null.
  const Stopper* stopper = nullptr;
};

// Which of a node's tensors may share memory. The engine takes such offers
// where it safely can, so a kernel must also work when they are declined.
struct Aliasing {
  // Output 0 may be written over any of these inputs, if it has as many
  // elements and bytes.
  std::vector<int> in_place_inputs;
  // If set, output 0 is the bytes of input 0 from this offset on. A node that
  // becomes a view does not run.
  std::optional<graph::Dim> view_offset;
  // If not empty, output 0 holds each input whole, at these byte offsets. An
  // input may then be in its place already, which the kernel tells by address.
  graph::Dims part_offsets;
};

// How one node runs. Immutable, and shared by every executor and thread. It
// keeps its own copy of whatever it needs from the graph, which is discarded.
class Kernel {
 public:
  virtual ~Kernel() = default;

  // For people, such as "gemm 6x16 avx2". Plain loops are "reference".
  virtual std::string_view name() const = 0;

  // The size of the type given to `PlanContext::NewGeometry`.
  virtual size_t geometry_bytes() const { return 0; }

  // Called whenever the node's shapes change, after they have passed every
  // check of `Infer`. It must be quick, and allocate nothing. A node whose
  // outputs are all empty is neither planned nor run.
  virtual Steps Plan(const PlanContext& in) const = 0;

  // Never allocates unless it fails. The result must not depend on how tiles
  // are split between calls, nor on the number of threads planned for.
  virtual absl::Status Run(const RunContext& in, TileRange tiles) const = 0;

  virtual Aliasing aliasing() const { return {}; }

  // False for a constant that the kernel has packed or copied. The model lets
  // go of it, and its `Tensor` has a shape but no data.
  virtual bool ReadsInput(int /*input*/) const { return true; }
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNEL_H_
