#ifndef WEEBILL_GRAPH_HASH_MAP_H_
#define WEEBILL_GRAPH_HASH_MAP_H_

// Abseil's own tables are left broken by a failed allocation. Its hash is
// seeded in each process, so a file cannot choose names that collide.

#include <unordered_map>
#include <unordered_set>

#include "absl/hash/hash.h"

namespace weebill::graph {

template <typename Key, typename Mapped>
using HashMap = std::unordered_map<Key, Mapped, absl::Hash<Key>>;

// For indices that are used in runs. Neighbours get neighbouring buckets, which
// keeps a large table in the cache.
struct IndexHash {
  size_t operator()(int index) const noexcept {
    constexpr int kRun = 64;
    return absl::Hash<int>()(index / kRun) + index % kRun;
  }
};

template <typename Mapped>
using IndexMap = std::unordered_map<int, Mapped, IndexHash>;
using IndexSet = std::unordered_set<int, IndexHash>;

template <typename Key>
using HashSet = std::unordered_set<Key, absl::Hash<Key>>;

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_HASH_MAP_H_
