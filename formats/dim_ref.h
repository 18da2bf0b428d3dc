#ifndef WEEBILL_FORMATS_DIM_REF_H_
#define WEEBILL_FORMATS_DIM_REF_H_

#include <cstdint>
#include <initializer_list>

#include "graph/shape.h"

namespace weebill::formats {

// A parameter that takes a `Dim` or a number. Unlike `const Dim&`, it leaves
// the caller nothing to copy or destroy, which adds up over all lowerings.
class DimRef {
 public:
  DimRef(const graph::Dim& dim) : dim_(&dim) {}
  DimRef(int64_t number) : number_(number) {}

  graph::Dim operator*() const { return dim_ != nullptr ? *dim_ : number_; }

 private:
  const graph::Dim* dim_ = nullptr;
  int64_t number_ = 0;
};

using DimList = std::initializer_list<DimRef>;

inline graph::Dims MakeDims(DimList list) {
  graph::Dims dims;
  dims.reserve(list.size());
  for (const DimRef dim : list) dims.push_back(*dim);
  return dims;
}

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_DIM_REF_H_
