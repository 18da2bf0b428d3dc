#ifndef WEEBILL_OPS_TENSOR_H_
#define WEEBILL_OPS_TENSOR_H_

#include <cstddef>
#include <cstdint>

#include "graph/status.h"
#include "graph/tensor_type.h"

namespace weebill::ops {

using graph::ElementCount;
using graph::ElementSize;
using graph::ElementType;
using graph::Encoding;
using graph::Extents;
using graph::Invalid;
using graph::kMaxRank;
using graph::Unsupported;

// A row-major tensor during a run. Its data is aligned to its element and no
// further, and nothing beside it may be read.
struct Tensor {
  void* data = nullptr;
  Extents shape;
  const Encoding* encoding = nullptr;

  ElementType element() const { return encoding->element; }
  int rank() const { return static_cast<int>(shape.size()); }
  int64_t size() const { return ElementCount(shape); }
  size_t bytes() const { return graph::ByteSize(element(), size()); }
  template <typename T>
  T* as() const {
    return static_cast<T*>(data);
  }
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_TENSOR_H_
