#include "engine/compile/lineage.h"

#include <algorithm>
#include <string_view>
#include <utility>

#include "graph/hash_map.h"

namespace weebill::engine {
namespace {

constexpr int kNoAncestor = -1;
constexpr int kUnused = -2;

// The nodes from before the passes, each of which has at most one heir.
class Ancestors {
 public:
  explicit Ancestors(std::vector<Lineage::Node>& nodes)
      : nodes_(nodes), claimed_(nodes.size()) {
    for (int i = 0; i < nodes.size(); ++i) {
      for (const graph::ValueId id : nodes[i].outputs) {
        if (id >= producers_.size()) producers_.resize(id + 1, kNoAncestor);
        producers_[id] = i;
      }
      for (const graph::ValueId id : nodes[i].inputs) {
        if (id == graph::kNoValue) continue;
        if (id >= sole_users_.size()) sole_users_.resize(id + 1, kUnused);
        sole_users_[id] = sole_users_[id] == kUnused ? i : kNoAncestor;
      }
    }
  }

  // Claims the node whose place `heir` has taken, if there is one.
  int ClaimPlace(const graph::Node& heir) {
    int place = heir.outputs.empty() ? kNoAncestor : Producer(heir.outputs[0]);
    if (place == kNoAncestor) place = LastNamed(heir.name);
    return Claim(place) ? place : kNoAncestor;
  }

  // Takes the node at `place`, with the names of the unclaimed ones that feed
  // it. All places must have been claimed.
  Lineage::Node Take(int place, const graph::Node& heir) {
    std::vector<int> found = {place};
    // A namesake may also have taken in a scale or a bias that followed it.
    while (heir.outputs != nodes_[place].outputs && ClaimBinaryUser(found)) {
    }
    for (size_t next = 0; next < found.size(); ++next) {
      for (const graph::ValueId id : nodes_[found[next]].inputs) {
        if (Claim(Producer(id))) found.push_back(Producer(id));
      }
    }
    if (found.size() > 1) nodes_[place].names = NamesOf(std::move(found));
    return std::move(nodes_[place]);
  }

 private:
  std::vector<std::string> NamesOf(std::vector<int> found) const {
    std::sort(found.begin(), found.end());
    // A reader may have made several nodes of one.
    graph::HashSet<std::string_view> seen;
    std::vector<std::string> names;
    for (const int index : found) {
      for (const std::string& name : nodes_[index].names) {
        if (seen.insert(name).second) names.push_back(name);
      }
    }
    return names;
  }

  int Producer(graph::ValueId id) const {
    return id >= 0 && id < producers_.size() ? producers_[id] : kNoAncestor;
  }

  // The table is made late, since most graphs never need it.
  int LastNamed(std::string_view name) {
    if (last_named_.empty()) {
      for (int i = 0; i < nodes_.size(); ++i)
        last_named_[nodes_[i].names.back()] = i;
    }
    const auto namesake = last_named_.find(name);
    return namesake == last_named_.end() ? kNoAncestor : namesake->second;
  }

  bool ClaimBinaryUser(std::vector<int>& found) {
    const graph::ValueIds& outputs = nodes_[found.back()].outputs;
    if (outputs.empty() || outputs[0] >= sole_users_.size()) return false;
    const int user = sole_users_[outputs[0]];
    if (user < 0 || !nodes_[user].is_binary || !Claim(user)) return false;
    found.push_back(user);
    return true;
  }

  bool Claim(int index) {
    if (index == kNoAncestor || claimed_[index]) return false;
    claimed_[index] = true;
    return true;
  }

  std::vector<Lineage::Node>& nodes_;
  std::vector<bool> claimed_;
  std::vector<int> producers_;
  std::vector<int> sole_users_;
  graph::HashMap<std::string_view, int> last_named_;
};

}  // namespace

Lineage Lineage::Of(const graph::Graph& graph) {
  Lineage lineage;
  lineage.Follow(graph);
  return lineage;
}

void Lineage::Follow(const graph::Graph& rewritten) {
  std::vector<Node> before = std::exchange(nodes, {});
  Ancestors ancestors(before);
  // All places first, so that no node inherits from one that is still there.
  std::vector<int> places;
  places.reserve(rewritten.nodes.size());
  for (const graph::Node& node : rewritten.nodes) {
    places.push_back(ancestors.ClaimPlace(node));
  }
  nodes.reserve(places.size());
  for (const graph::Node& node : rewritten.nodes) {
    const int place = places[nodes.size()];
    Node& heir = nodes.emplace_back(
        place == kNoAncestor ? Node{{node.name}} : ancestors.Take(place, node));
    heir.inputs = node.inputs;
    heir.outputs = node.outputs;
    heir.is_binary = node.op->name() == "Binary";
    heir.subgraphs.resize(node.subgraphs.size());
    for (size_t i = 0; i < node.subgraphs.size(); ++i) {
      heir.subgraphs[i].Follow(node.subgraphs[i]);
    }
  }
}

}  // namespace weebill::engine
