#include "engine/compile/segments.h"

#include <algorithm>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "engine/compile/storage.h"
#include "graph/check.h"
#include "ops/lone_node.h"

namespace weebill::engine {
namespace {

using graph::Dim;
using graph::Dims;
using graph::Node;

struct DimsOrder {
  bool operator()(const Dims& a, const Dims& b) const {
    return std::lexicographical_compare(a.begin(), a.end(), b.begin(), b.end(),
                                        graph::DimOrder());
  }
};

// Gives a segment's dimensions their numbers. Each distinct expression and
// shape is worked out once, which is what makes binding quick.
class SegmentBuilder {
 public:
  SegmentBuilder(Program& program, Segment& segment, const Dims& offsets)
      : program_(program), segment_(segment), offsets_(offsets) {}

  void AddValue(ValueId id) {
    ProgramValue& value = program_.values[id];
    const graph::Shape& shape = program_.graph.values[id].type.shape;
    const auto [same, is_new] = shapes_.try_emplace(shape, id);
    if (is_new) {
      const bool is_static = graph::IsStatic(shape);
      value.extents = AddNumbers(shape);
      value.element_count =
          AddNumbers({is_static ? graph::ElementCount(shape) : Dim()}).start;
      if (!is_static) segment_.dynamic_shapes.push_back(id);
    } else {
      value.extents = program_.values[same->second].extents;
      value.element_count = program_.values[same->second].element_count;
    }
    value.offset = AddNumbers({offsets_[id]}).start;
    const bool in_arena =
        program_.storages[value.storage].kind == Storage::Kind::kArena;
    (in_arena ? segment_.arena_values : segment_.other_values).push_back(id);
  }

  void AddNode(int index) {
    const Node& node = program_.graph.nodes[index];
    ProgramNode& prepared = program_.nodes[index];
    if (prepared.kind != ProgramNode::Kind::kView) {
      prepared.dims = AddNumbers(node.dims);
    }
    for (const ValueId id : node.inputs) {
      if (id == kNoValue) continue;
      for (const Dim& dim : program_.graph.values[id].type.shape) {
        dim.CollectSymbols(segment_.symbols);
      }
    }
    // Control flow's results get their shapes in the next segment.
    if (prepared.ends_segment()) return;
    for (const ValueId id : node.outputs) AddValue(id);
  }

 private:
  NumberRange AddNumbers(const Dims& dims) {
    std::vector<int64_t>& numbers = program_.numbers;
    const NumberRange range = {static_cast<int>(numbers.size()),
                               static_cast<int>(dims.size())};
    for (const Dim& dim : dims) {
      if (!dim.is_static()) {
        const auto [found, is_new] =
            expressions_.try_emplace(dim, segment_.expressions.size());
        if (is_new) {
          segment_.expressions.push_back({dim});
          dim.CollectSymbols(segment_.symbols);
        }
        segment_.expressions[found->second].targets.push_back(
            static_cast<int>(numbers.size()));
      }
      numbers.push_back(dim.value());
    }
    return range;
  }

  Program& program_;
  Segment& segment_;
  const Dims& offsets_;
  std::map<Dims, ValueId, DimsOrder> shapes_;
  std::map<Dim, size_t, graph::DimOrder> expressions_;
};

// Returns the segment of each node, and then that of the graph's end.
std::vector<int> CutSegments(Program& program) {
  std::vector<int> segment_of;
  program.segments.emplace_back();
  for (int i = 0; i < program.nodes.size(); ++i) {
    segment_of.push_back(static_cast<int>(program.segments.size()) - 1);
    program.segments.back().end_node = i + 1;
    if (program.nodes[i].ends_segment())
      program.segments.push_back({i + 1, i + 1});
  }
  segment_of.push_back(static_cast<int>(program.segments.size()) - 1);
  return segment_of;
}

// Each check goes to the first segment that knows all its symbols.
void DistributeChecks(Program& program, std::span<const int> segment_of) {
  std::map<graph::SymbolId, int> known_from;
  for (int i = 0; i < program.nodes.size(); ++i) {
    for (const graph::SymbolId id : program.graph.nodes[i].binds) {
      known_from[id] = segment_of[i + 1];
    }
  }
  std::map<Dims, int, DimsOrder> seen;
  for (graph::Check& check : std::exchange(program.graph.checks, {})) {
    const Dims key = {static_cast<int>(check.kind), check.a, check.b};
    if (!seen.try_emplace(key, 0).second) continue;
    std::vector<graph::SymbolId> symbols;
    check.a.CollectSymbols(symbols);
    check.b.CollectSymbols(symbols);
    int first = 0;
    for (const graph::SymbolId id : symbols) {
      const auto found = known_from.find(id);
      if (found != known_from.end()) first = std::max(first, found->second);
    }
    Segment& segment = program.segments[first];
    segment.symbols.insert(segment.symbols.end(), symbols.begin(),
                           symbols.end());
    segment.checks.push_back(std::move(check));
  }
}

void NumberSegment(Program& program, Segment& segment, const Dims& offsets) {
  SegmentBuilder builder(program, segment, offsets);
  if (segment.first_node > 0) {
    for (const ValueId id :
         program.graph.nodes[segment.first_node - 1].outputs) {
      builder.AddValue(id);
    }
  } else {
    for (const ValueId id : program.graph.inputs) builder.AddValue(id);
    for (const Storage& storage : program.storages) {
      if (storage.kind == Storage::Kind::kConstant)
        builder.AddValue(storage.value);
    }
    // A constant's address never changes, so a frame sets it once.
    std::erase_if(segment.other_values, [&](ValueId id) {
      return program.graph.values[id].constant.has_value();
    });
  }
  for (int i = segment.first_node; i < segment.end_node; ++i)
    builder.AddNode(i);
  std::sort(segment.symbols.begin(), segment.symbols.end());
  segment.symbols.erase(
      std::unique(segment.symbols.begin(), segment.symbols.end()),
      segment.symbols.end());
}

// The scratch that a node needs on one thread, or 0 if it cannot be planned.
size_t TypicalScratch(const Program& program, int index,
                      std::span<const int64_t> symbols) {
  const ProgramNode& prepared = program.nodes[index];
  if (prepared.kind != ProgramNode::Kind::kKernel) return 0;
  const std::optional<ops::LoneNode> node = ops::LoneNode::Bind(
      program.graph, program.graph.nodes[index], *prepared.kernel, symbols);
  return node ? node->scratch_bytes() : 0;
}

// Without `plannable`, the typical values break a check, so kernels must not
// see them.
void PlanArena(const Program& program, Segment& segment,
               std::span<const int64_t> typical_symbols, bool plannable) {
  std::vector<memory::Lifetime> blocks;
  for (const int index : segment.arena_storages) {
    const Storage& storage = program.storages[index];
    const graph::TensorType& type = program.graph.values[storage.value].type;
    const int64_t count = std::clamp<int64_t>(
        graph::ElementCount(type.shape).Evaluate(typical_symbols).value_or(1),
        1, graph::kMaxElements);
    blocks.push_back({graph::ByteSize(type.element, count), storage.first_node,
                      storage.last_node});
  }
  for (int i = segment.first_node; i < segment.end_node; ++i) {
    blocks.push_back(
        {plannable ? TypicalScratch(program, i, typical_symbols) : 0, i, i});
  }
  segment.plan = memory::ArenaPlan(blocks);
}

}  // namespace

void LayOut(Program& program, std::span<const int64_t> typical_symbols) {
  program.values.resize(program.graph.values.size());
  const std::vector<int> segment_of = CutSegments(program);
  const Dims offsets = AssignStorage(program, segment_of);
  DistributeChecks(program, segment_of);
  for (int i = 0; i < program.storages.size(); ++i) {
    const Storage& storage = program.storages[i];
    Segment& segment = program.segments[segment_of[storage.first_node]];
    if (storage.kind == Storage::Kind::kArena) {
      segment.arena_storages.push_back(i);
    } else if (storage.kind > Storage::Kind::kArena) {
      segment.buffered_storages.push_back(i);
    }
  }
  bool plannable = true;
  for (Segment& segment : program.segments) {
    NumberSegment(program, segment, offsets);
    for (const graph::Check& check : segment.checks) {
      plannable = plannable && RunCheck(check, typical_symbols).ok();
    }
    PlanArena(program, segment, typical_symbols, plannable);
  }
}

}  // namespace weebill::engine
