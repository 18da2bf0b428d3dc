#include "engine/compile/storage.h"

#include <algorithm>
#include <utility>

namespace weebill::engine {
namespace {

using graph::Dim;
using graph::Node;
using Kind = Storage::Kind;

class StorageAssigner {
 public:
  StorageAssigner(Program& program, std::span<const int> segment_of)
      : program_(program),
        graph_(program.graph),
        segment_of_(segment_of),
        last_use_(graph_.values.size(), -1),
        output_index_(graph_.values.size(), -1),
        places_(graph_.values.size()) {}

  graph::Dims Run() && {
    FindUses();
    for (const ValueId id : graph_.inputs) NewStorage(id, Kind::kExternal, 0);
    for (ValueId id = 0; id < graph_.values.size(); ++id) {
      if (graph_.values[id].constant && last_use_[id] >= 0) {
        NewStorage(id, Kind::kConstant, 0);
      }
    }
    for (int i = 0; i < graph_.nodes.size(); ++i) PlaceOutputs(i);
    return Finish();
  }

 private:
  struct Place {
    int storage = -1;
    Dim offset;
  };

  void FindUses() {
    for (int i = 0; i < graph_.nodes.size(); ++i) {
      // Subgraphs use the arena too, and may hand an argument back as a result.
      // So arguments must be out of the arena, and never written over.
      const bool calls = !program_.nodes[i].subprograms.empty();
      for (const ValueId id : graph_.nodes[i].inputs) {
        if (id != kNoValue) last_use_[id] = calls ? i + 1 : i;
      }
    }
    for (int i = 0; i < graph_.outputs.size(); ++i) {
      output_index_[graph_.outputs[i]] = i;
    }
  }

  void PlaceOutputs(int index) {
    const Node& node = graph_.nodes[index];
    ProgramNode& prepared = program_.nodes[index];
    const ops::Aliasing offer =
        prepared.kernel ? prepared.kernel->aliasing() : ops::Aliasing();
    if (offer.view_offset && TryView(node, *offer.view_offset, index)) {
      prepared.kind = ProgramNode::Kind::kView;
      return;
    }
    const bool in_place = TryInPlace(node, offer.in_place_inputs, index);
    for (size_t i = in_place ? 1 : 0; i < node.outputs.size(); ++i) {
      NewStorage(node.outputs[i],
                 prepared.subprograms.empty() ? Kind::kArena : Kind::kExternal,
                 index);
    }
    if (offer.part_offsets.empty() || in_place) return;
    NoteExtension(node);
    if (NestParts(node, offer.part_offsets, index)) {
      prepared.kind = ProgramNode::Kind::kView;
    }
  }

  void NoteExtension(const Node& concat) {
    Storage& whole = storages_[places_[concat.outputs[0]].storage];
    const Place first = Resolve(concat.inputs[0]);
    // The first storages are those of the graph's inputs.
    if (whole.kind == Kind::kOutput && first.offset == 0 &&
        first.storage < graph_.inputs.size()) {
      whole.prefix = concat.inputs[0];
      whole.extended_input = first.storage;
    }
  }

  bool TryView(const Node& node, const Dim& offset, int index) {
    const ValueId output = node.outputs[0];
    Place place = Resolve(node.inputs[0]);
    place.offset += offset;
    if (!place.offset.valid()) return false;
    // An output needs bytes that are all its own.
    if (output_index_[output] >= 0 &&
        (storages_[place.storage].kind != Kind::kArena ||
         !Fills(output, place))) {
      return false;
    }
    Join(output, std::move(place), index);
    return true;
  }

  bool TryInPlace(const Node& node, const std::vector<int>& offered,
                  int index) {
    for (const int input : offered) {
      if (input >= node.inputs.size() || node.inputs[input] == kNoValue)
        continue;
      const ValueId id = node.inputs[input];
      Place place = Resolve(id);
      if (IsLocalWhole(id, place, index) &&
          storages_[place.storage].last_node == index &&
          Fills(node.outputs[0], place) &&
          Count(node.outputs[0]) == Count(id) &&
          OnlyReadsInStep(node, offered, id)) {
        Join(node.outputs[0], std::move(place), index);
        return true;
      }
    }
    return false;
  }

  // Whether every input that shares the bytes of `id` is `id` itself, in a
  // position where the kernel may write over it.
  bool OnlyReadsInStep(const Node& node, const std::vector<int>& offered,
                       ValueId id) {
    const int storage = Resolve(id).storage;
    for (int i = 0; i < node.inputs.size(); ++i) {
      const ValueId other = node.inputs[i];
      if (other == kNoValue || Resolve(other).storage != storage) continue;
      if (other != id || std::count(offered.begin(), offered.end(), i) == 0) {
        return false;
      }
    }
    return true;
  }

  // Moves inputs to their places in the output. Returns whether all moved.
  bool NestParts(const Node& node, const graph::Dims& offsets, int index) {
    const int whole = places_[node.outputs[0]].storage;
    bool all = true;
    for (size_t i = 0; i < node.inputs.size(); ++i) {
      const Place place = Resolve(node.inputs[i]);
      const int part = place.storage;
      if (part == whole || !IsLocalWhole(node.inputs[i], place, index) ||
          nesting_[part] >= kMaxNesting || !offsets[i].valid()) {
        all = false;
        continue;
      }
      parents_[part] = {whole, offsets[i]};
      nesting_[whole] = std::max(nesting_[whole], nesting_[part] + 1);
      Storage& outer = storages_[whole];
      outer.first_node = std::min(outer.first_node, storages_[part].first_node);
      outer.last_node = std::max(outer.last_node, storages_[part].last_node);
    }
    return all;
  }

  // Whether the value is all of an arena block from this node's own segment.
  bool IsLocalWhole(ValueId id, const Place& place, int index) const {
    const Storage& storage = storages_[place.storage];
    return storage.kind == Kind::kArena && Fills(id, place) &&
           segment_of_[storage.first_node] == segment_of_[index];
  }

  bool Fills(ValueId id, const Place& place) const {
    if (place.offset != 0) return false;
    const ValueId whole = storages_[place.storage].value;
    const graph::TensorType& type = graph_.values[id].type;
    const graph::TensorType& other = graph_.values[whole].type;
    if (type.element == other.element && type.shape == other.shape) return true;
    const Dim bytes = Bytes(id);
    return bytes.valid() && bytes == Bytes(whole);
  }

  Dim Count(ValueId id) const {
    return graph::ElementCount(graph_.values[id].type.shape);
  }

  Dim Bytes(ValueId id) const {
    const graph::ElementType element = graph_.values[id].type.element;
    if (element == graph::ElementType::kInt4) return CeilDiv(Count(id), 2);
    return Count(id) * static_cast<int64_t>(graph::ElementSize(element));
  }

  Place Resolve(ValueId id) const {
    Place place = places_[id];
    while (parents_[place.storage].storage >= 0) {
      const Place& parent = parents_[place.storage];
      place = {parent.storage, place.offset + parent.offset};
    }
    return place;
  }

  void NewStorage(ValueId id, Kind kind, int index) {
    storages_.push_back({kind, id, index, index});
    parents_.emplace_back();
    nesting_.push_back(0);
    Join(id, {static_cast<int>(storages_.size()) - 1, 0}, index);
  }

  void Join(ValueId id, Place place, int index) {
    Storage& storage = storages_[place.storage];
    storage.last_node = std::max({storage.last_node, last_use_[id], index});
    if (output_index_[id] >= 0) {
      storage.kind = Kind::kOutput;
      storage.output = output_index_[id];
    }
    places_[id] = std::move(place);
  }

  // Keeps the storages that lie in no other.
  graph::Dims Finish() {
    std::vector<int> kept(storages_.size(), -1);
    for (size_t i = 0; i < storages_.size(); ++i) {
      if (parents_[i].storage >= 0) continue;
      kept[i] = static_cast<int>(program_.storages.size());
      Storage& storage = program_.storages.emplace_back(storages_[i]);
      if (storage.kind == Kind::kArena &&
          segment_of_[storage.first_node] != segment_of_[storage.last_node]) {
        storage.kind = Kind::kCrossing;
      }
    }
    graph::Dims offsets(places_.size());
    for (ValueId id = 0; id < places_.size(); ++id) {
      if (places_[id].storage < 0) continue;
      Place place = Resolve(id);
      program_.values[id].storage = kept[place.storage];
      offsets[id] = std::move(place.offset);
    }
    return offsets;
  }

  // Of concats within concats. It keeps `Resolve` quick on a long chain of
  // them.
  static constexpr int kMaxNesting = 8;

  Program& program_;
  const graph::Graph& graph_;
  std::span<const int> segment_of_;
  // By value.
  std::vector<int> last_use_;
  std::vector<int> output_index_;
  std::vector<Place> places_;
  // By storage.
  std::vector<Storage> storages_;
  std::vector<Place> parents_;
  std::vector<int> nesting_;
};

}  // namespace

graph::Dims AssignStorage(Program& program, std::span<const int> segment_of) {
  return StorageAssigner(program, segment_of).Run();
}

}  // namespace weebill::engine
