#include "weebill/tensor.h"

#include "engine/compile/describe.h"
#include "graph/tensor_type.h"

namespace weebill {
namespace {

bool IsKnown(ElementType type) {
  return type >= ElementType::kFloat32 && type <= ElementType::kInt4;
}

}  // namespace

static_assert(Shape::kMaxRank == graph::kMaxRank);

const char* ElementTypeName(ElementType type) {
  return IsKnown(type) ? graph::ElementName(engine::FromPublic(type))
                       : "unknown";
}

size_t ElementSize(ElementType type) {
  return IsKnown(type) ? graph::ElementSize(engine::FromPublic(type)) : 1;
}

bool Shape::valid() const {
  return !too_long_ && graph::WithinLimits(extents());
}

int64_t Shape::element_count() const {
  return valid() ? graph::ElementCount(extents()) : 0;
}

std::string Shape::ToString() const { return graph::ToString(extents()); }

}  // namespace weebill
