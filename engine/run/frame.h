#ifndef WEEBILL_ENGINE_RUN_FRAME_H_
#define WEEBILL_ENGINE_RUN_FRAME_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/compile/program.h"
#include "engine/run/buffer_pool.h"
#include "engine/run/workspace.h"
#include "weebill/info.h"

namespace weebill::engine {

// One program as one executor runs it: its shapes, offsets, steps and buffers.
// Binding a shape only rewrites these tables, and allocates nothing.
class Frame {
 public:
  Frame(const Program& program, Workspace& workspace, bool is_subgraph = false);
  Frame(const Frame&) = delete;
  Frame& operator=(const Frame&) = delete;
  ~Frame();

  // `shape` must have the input's rank. Binds the symbols that it stands for.
  absl::Status SetInput(int input, const void* data, graph::Extents shape);
  // Null goes back to the frame's own buffers.
  void SetOutput(int output, std::span<std::byte> memory) {
    caller_outputs_[output] = memory;
  }
  std::span<std::byte> caller_output(int output) const {
    return caller_outputs_[output];
  }

  // Binds the first segment. The inputs' tensors then have their shapes.
  absl::Status Bind() { return BindSegment(0); }
  // Whether waking helper threads is likely to pay. Needs `Bind`.
  bool WorthThreads() const;

  // Binds each segment on reaching it, and runs it.
  absl::Status Run();

  const ops::Tensor& input(int i) const {
    return tensors_[program_.graph.inputs[i]];
  }
  // Meaningful after a run that succeeded.
  const ops::Tensor& output(int i) const {
    return tensors_[program_.graph.outputs[i]];
  }

  // Ends a run under the buffer policy, for the arena and for subgraphs'
  // buffers.
  void Settle();

  struct Ahead {
    // If above 0, the buffers outside the arena are reserved.
    int output_buffers = 0;
    // Otherwise one that does not admit the shapes is taken not to run.
    bool every_subgraph = false;
  };
  // Binds segments until one needs data, and returns the arena that they need.
  absl::StatusOr<size_t> BindAhead(Ahead ahead);
  void Trim(bool keep_outputs);
  void AddUsage(MemoryUsage& usage) const;
  // Of the segments that are bound, subgraphs' included.
  void AddPlan(MemoryPlan& plan) const;

 private:
  struct NodeState {
    ops::PlanContext bound;
    ops::Steps steps;
    // The kernel, if it has one step that is too short to share. A streaming
    // model has thousands of those, and they skip the scheduler.
    const ops::Kernel* brief = nullptr;
    bool idle = false;          // It is a view, or all its outputs are empty.
    size_t thread_scratch = 0;  // Each thread's, after the shared scratch.
    std::vector<Frame*> subframes;
  };

  struct SegmentState {
    bool bound = false;
    std::vector<int64_t> symbols;  // Their values when it was bound.
    std::vector<size_t> block_bytes;
    std::vector<size_t> block_offsets;
    size_t arena_bytes = 0;
    int64_t shareable_cost = 0;
    // The arena that the tensors point into, or null if they are stale.
    std::byte* arena = nullptr;
  };

  // In frame.cc: tables and memory.
  void InitNode(int index, size_t& geometry_at);
  size_t ValueBytes(ValueId id) const;
  void SortInputAddresses();

  // In frame_bind.cc.
  absl::Status BindSegment(int index);
  absl::Status EvaluateShapes(const Segment& segment);
  absl::Status CheckRoom(const Segment& segment, size_t arena_bytes) const;
  size_t PlanNode(int index, SegmentState& state);
  absl::Status PlaceSegment(int index);
  absl::StatusOr<std::byte*> AcquireBuffer(int storage);
  void PointInto(ValueId id, std::byte* storage);
  // `own` is sorted.
  absl::Status BindSymbols(ValueId id, graph::Extents shape,
                           std::span<const graph::SymbolId> own);
  absl::Status BindExtent(graph::SymbolId symbol, int64_t extent);

  // In frame_run.cc.
  absl::Status RunNode(int index, std::byte* scratch);
  absl::Status ProfileNode(int index, std::byte* scratch);
  absl::Status RunByKind(int index, std::byte* scratch);
  absl::Status RunKernel(int index, std::byte* scratch);
  absl::Status RunReadDims(int index);
  absl::Status RunIf(int index);
  absl::Status RunWhile(int index);
  absl::Status TakeResult(int node, int result, const ops::Tensor& tensor);
  void Observe(int node) const;

  const Program& program_;
  Workspace& workspace_;
  const bool is_subgraph_;
  std::vector<int64_t> numbers_;
  std::vector<ops::Tensor> tensors_;           // By value.
  std::vector<const ops::Tensor*> arguments_;  // Of all nodes, end to end.
  std::vector<std::byte> geometry_;            // Likewise.
  std::vector<NodeState> nodes_;
  std::vector<std::unique_ptr<Frame>> subframes_;  // Of all nodes.
  std::vector<SegmentState> segments_;
  std::vector<std::byte*> storage_data_;
  std::vector<BufferPool> pools_;  // By storage.
  std::vector<const void*> input_data_;
  std::vector<const void*> sorted_input_data_;
  bool inputs_moved_ = false;  // Since they were sorted.
  std::vector<std::span<std::byte>> caller_outputs_;
  std::optional<int64_t> last_shareable_cost_;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_FRAME_H_
