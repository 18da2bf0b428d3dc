#ifndef WEEBILL_GRAPH_CONSTANT_H_
#define WEEBILL_GRAPH_CONSTANT_H_

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "schema/types_generated.h"

namespace weebill::graph {

using schema::Layout;

// Bytes that never change, aligned at least to their element. Copies share
// them, and keep the file mapping or the block that holds them alive.
struct Constant {
  std::shared_ptr<const void> data;
  size_t bytes = 0;
  Layout layout = Layout::kRowMajor;

  template <typename T>
  std::span<const T> as() const {
    return {static_cast<const T*>(data.get()), bytes / sizeof(T)};
  }

  template <typename T>
  static Constant From(std::vector<T> values) {
    const auto owner = std::make_shared<std::vector<T>>(std::move(values));
    return {{owner, owner->data()}, owner->size() * sizeof(T)};
  }
};

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_CONSTANT_H_
