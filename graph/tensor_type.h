#ifndef WEEBILL_GRAPH_TENSOR_TYPE_H_
#define WEEBILL_GRAPH_TENSOR_TYPE_H_

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/status.h"
#include "graph/shape.h"
#include "schema/types_generated.h"

namespace weebill::graph {

using schema::ElementType;

// Such as "float32".
const char* ElementName(ElementType element);
// Bytes in one element. For int4, which has none of its own, 1.
size_t ElementSize(ElementType element);
// Bytes in `count` elements.
size_t ByteSize(ElementType element, int64_t count);
bool IsFloat(ElementType element);
bool IsInteger(ElementType element);

struct IntegerRange {
  int64_t min;
  int64_t max;
};
// What an integer type holds, as far as int64 can say.
IntegerRange RangeOf(ElementType element);

// real = scale * (stored - zero_point). There is one pair for the tensor, one
// for each index along `axis`, or one for each block of `block_size` elements
// along the last axis, in row-major order.
struct Quantization {
  std::vector<float> scales;
  std::vector<int32_t> zero_points;  // As many as scales.
  int axis = 0;
  int block_size = 0;  // 0 unless in blocks.

  bool per_tensor() const { return scales.size() == 1 && block_size == 0; }
  bool operator==(const Quantization&) const = default;
};

// How numbers are stored: a tensor's type without its shape.
struct Encoding {
  ElementType element = ElementType::kFloat32;
  std::shared_ptr<const Quantization> quantization;  // Null for plain numbers.

  bool quantized() const { return quantization != nullptr; }
  // The first pair; 1 and 0 for plain numbers.
  float scale() const { return quantized() ? quantization->scales[0] : 1; }
  int32_t zero_point() const {
    return quantized() ? quantization->zero_points[0] : 0;
  }
};

Encoding PerTensor(ElementType element, float scale, int32_t zero_point);
bool SameEncoding(const Encoding& a, const Encoding& b);

struct TensorType : Encoding {
  TensorType() = default;
  TensorType(Encoding encoding, Shape dims)
      : Encoding(std::move(encoding)), shape(std::move(dims)) {}
  TensorType(ElementType plain, Shape dims)
      : Encoding{plain}, shape(std::move(dims)) {}

  const Encoding& encoding() const { return *this; }
  int rank() const { return static_cast<int>(shape.size()); }

  Shape shape;
};

using TensorTypes = std::vector<TensorType>;

// False only if they are known to differ: dynamic dimensions may be equal by a
// check rather than by their form.
bool MayBeSame(const TensorType& a, const TensorType& b);

// Checks the rank, the extents, and that scales and zero points are usable and
// as many as the shape needs.
absl::Status Validate(const TensorType& type);

// Such as "int8[n, 10]".
std::string ToString(const TensorType& type);

}  // namespace weebill::graph

#endif  // WEEBILL_GRAPH_TENSOR_TYPE_H_
