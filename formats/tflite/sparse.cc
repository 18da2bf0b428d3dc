#include "formats/tflite/sparse.h"

#include <algorithm>
#include <cstring>

namespace weebill::formats::tflite {
namespace {

// A sparse tensor is a tree, with a level for each axis and then one for each
// axis of its blocks. The nodes of a level are numbered in order, and the
// leaves' numbers index the stored values.
struct Level {
  int64_t extent;
  int64_t stride;  // In the dense tensor.
  bool dense = true;
  // If not dense, node i above has the children segments[i]..segments[i + 1],
  // and child j lies at indices[j].
  std::vector<int32_t> segments;
  std::vector<int32_t> indices;
};

template <typename Table>
std::vector<int32_t> Widen(const void* table) {
  const auto values = ToVector(static_cast<const Table*>(table)->values());
  return {values.begin(), values.end()};
}

std::vector<int32_t> ReadIndices(fb::SparseIndexVector kind,
                                 const void* table) {
  if (table == nullptr) return {};
  switch (kind) {
    case fb::SparseIndexVector::Int32Vector:
      return Widen<fb::Int32Vector>(table);
    case fb::SparseIndexVector::Uint16Vector:
      return Widen<fb::Uint16Vector>(table);
    case fb::SparseIndexVector::Uint8Vector:
      return Widen<fb::Uint8Vector>(table);
    default:
      return {};
  }
}

// The extent and stride of each level.
absl::StatusOr<std::vector<Level>> ReadLevels(
    const fb::SparsityParameters& sparsity, graph::Extents shape) {
  const int rank = static_cast<int>(shape.size());
  const int count = SizeOf(sparsity.dim_metadata());
  if (count > 2 * rank || SizeOf(sparsity.traversal_order()) != count ||
      SizeOf(sparsity.block_map()) != count - rank) {
    return Invalid("the sparse format's ", count, " levels do not fit rank ",
                   rank, ", its traversal order and its block map");
  }
  const std::vector<int> order = ToVector(sparsity.traversal_order());
  if (!std::ranges::is_permutation(order, AllAxes(count))) {
    return Invalid("the sparse traversal order is not a permutation");
  }

  std::vector<Level> axes(count);
  for (int axis = 0; axis < rank; ++axis) {
    axes[axis] = {shape[axis], graph::ElementCount(shape.subspan(axis + 1))};
  }
  for (int level = 0; level < count; ++level) {
    if (order[level] < rank) continue;
    const int axis = sparsity.block_map()->Get(order[level] - rank);
    const int block = sparsity.dim_metadata()->Get(level)->dense_size();
    if (axis < 0 || axis >= rank || block < 1 ||
        axes[axis].extent % block != 0) {
      return Invalid("sparse blocks of ", block, " do not divide axis ", axis,
                     " of ", graph::ToString(shape));
    }
    axes[order[level]] = {block, axes[axis].stride};
    axes[axis] = {axes[axis].extent / block, axes[axis].stride * block};
  }
  std::vector<Level> levels;
  levels.reserve(count);
  for (const int axis : order) levels.push_back(axes[axis]);
  return levels;
}

// Completes a level below `parents` nodes, and returns its own number of nodes.
absl::StatusOr<int64_t> ReadChildren(const fb::DimensionMetadata& metadata,
                                     int64_t parents, Level& level) {
  if (metadata.format() == fb::DimensionType::DENSE) {
    if (metadata.dense_size() == level.extent) return parents * level.extent;
    return Invalid("a dense level of the sparse format has size ",
                   metadata.dense_size(), ", but must have ", level.extent);
  }
  level.dense = false;
  level.segments =
      ReadIndices(metadata.array_segments_type(), metadata.array_segments());
  level.indices =
      ReadIndices(metadata.array_indices_type(), metadata.array_indices());
  if (std::ssize(level.segments) != parents + 1 || level.segments[0] != 0 ||
      !std::ranges::is_sorted(level.segments) ||
      level.segments.back() > std::ssize(level.indices) ||
      level.segments.back() > parents * level.extent) {
    return Invalid("the sparse segments do not split ", level.indices.size(),
                   " indices into ", parents, " rows");
  }
  for (const int32_t index : level.indices) {
    if (index < 0 || index >= level.extent) {
      return Invalid("a sparse index is ", index, ", but must be from 0 to ",
                     level.extent - 1);
    }
  }
  return level.segments.back();
}

void Expand(std::span<const Level> levels, int64_t node, size_t element_size,
            const uint8_t* values, uint8_t* dense) {
  if (levels.empty()) {
    std::memcpy(dense, values + node * element_size, element_size);
    return;
  }
  const Level& level = levels[0];
  const int64_t first =
      level.dense ? node * level.extent : level.segments[node];
  const int64_t end =
      level.dense ? first + level.extent : level.segments[node + 1];
  for (int64_t child = first; child < end; ++child) {
    const int64_t index = level.dense ? child - first : level.indices[child];
    Expand(levels.subspan(1), child, element_size, values,
           dense + index * level.stride * element_size);
  }
}

}  // namespace

absl::StatusOr<graph::Constant> Densify(const fb::SparsityParameters& sparsity,
                                        const TensorType& type,
                                        const graph::Constant& values,
                                        File& file,
                                        ops::ModuleBuilder& module) {
  if (type.element == ElementType::kInt4) {
    return Unsupported("int4 tensors cannot be sparse");
  }
  const std::vector<int64_t> shape = *graph::StaticValues(type.shape);
  const int64_t elements = graph::ElementCount(shape);
  if (elements == 0) return graph::Constant();

  WEEBILL_ASSIGN_OR_RETURN(std::vector<Level> levels,
                           ReadLevels(sparsity, shape));
  int64_t nodes = 1;
  for (size_t i = 0; i < levels.size(); ++i) {
    WEEBILL_ASSIGN_OR_RETURN(
        nodes,
        ReadChildren(*sparsity.dim_metadata()->Get(i), nodes, levels[i]));
    WEEBILL_RETURN_IF_ERROR(
        file.Charge(levels[i].segments.size() + levels[i].indices.size()));
  }
  const size_t element_size = graph::ElementSize(type.element);
  if (static_cast<uint64_t>(nodes) > values.bytes / element_size) {
    return Invalid("the sparse format needs ", nodes,
                   " values, but its buffer has ", values.bytes / element_size);
  }
  return module.NewConstant(
      graph::ByteSize(type.element, elements), [&](void* dense) {
        Expand(levels, 0, element_size, values.as<uint8_t>().data(),
               static_cast<uint8_t*>(dense));
      });
}

}  // namespace weebill::formats::tflite
