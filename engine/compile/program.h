#ifndef WEEBILL_ENGINE_COMPILE_PROGRAM_H_
#define WEEBILL_ENGINE_COMPILE_PROGRAM_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "graph/graph.h"
#include "memory/planner.h"
#include "ops/kernel.h"

namespace weebill::engine {

using graph::kNoValue;
using graph::ValueId;

// A run of entries in a frame's table of numbers.
struct NumberRange {
  int start = 0;
  int count = 0;
};

// Bytes that one or more values lie in.
struct Storage {
  enum class Kind {
    kConstant,
    kExternal,  // A graph input, or a result that a subgraph holds.
    kArena,
    kCrossing,  // Outlives its segment, and so has a buffer of its own.
    kOutput,
  };

  Kind kind;
  ValueId value;  // One that fills it.
  // The nodes between which it is in use.
  int first_node = 0;
  int last_node = 0;
  int output = -1;  // For `kOutput`, which of the graph's.
  // For an output that is a concat, and starts with a view of a graph input:
  // that view, and which input.
  ValueId prefix = kNoValue;
  int extended_input = -1;
};

struct ProgramValue {
  int storage = -1;  // -1 for a value that nothing uses.
  // Entries in the table of numbers.
  NumberRange extents;
  int element_count = 0;
  int offset = 0;  // In bytes, within the storage.
};

struct Program;

struct ProgramNode {
  enum class Kind {
    kKernel,
    kView,  // Its result is in place already.
    kReadVariable,
    kAssignVariable,
    // These end a segment.
    kReadDims,
    kIf,
    kWhile,
  };

  bool ends_segment() const { return kind >= Kind::kReadDims; }

  Kind kind = Kind::kKernel;
  std::unique_ptr<ops::Kernel> kernel;
  std::vector<Program> subprograms;
  NumberRange dims;
  int listed_as = 0;  // Its index in `Model::Nodes`.
  std::vector<std::string> source_names;
};

// Nodes whose shapes are all known when the first of them is reached.
struct Segment {
  // A dynamic dimension, and the numbers that hold its value.
  struct Expression {
    graph::Dim dim;
    std::vector<int> targets;
  };

  int first_node = 0;
  int end_node = 0;
  // The segment is bound again when one of these has changed.
  std::vector<graph::SymbolId> symbols;
  std::vector<graph::Check> checks;
  std::vector<Expression> expressions;
  // A value for each distinct dynamic shape.
  std::vector<ValueId> dynamic_shapes;

  // The values that are made here, by where they lie.
  std::vector<ValueId> arena_values;
  std::vector<ValueId> other_values;
  std::vector<int> buffered_storages;  // `kCrossing` and `kOutput`.
  // The plan's blocks are these, and then each node's scratch.
  std::vector<int> arena_storages;
  memory::ArenaPlan plan;
};

// A graph with its kernels prepared and its memory planned. Immutable.
struct Program {
  // Without its subgraphs, and without the constants that kernels have packed.
  graph::Graph graph;
  std::vector<ProgramNode> nodes;    // One for each of the graph's.
  std::vector<ProgramValue> values;  // Likewise.
  std::vector<Storage> storages;
  std::vector<Segment> segments;
  // Extents, element counts, offsets and dims, with the static ones filled in.
  std::vector<int64_t> numbers;
  bool wants_reference = false;
};

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_PROGRAM_H_
