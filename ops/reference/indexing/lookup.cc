// Loops that read by index, or make indices.

#include <algorithm>
#include <cmath>

#include "ops/reference/indexing/indexing.h"
#include "ops/reference/movement/movement.h"

namespace weebill::ops::reference {
namespace {

// Gives `store` the position and the stored value of `count` elements.
template <typename Store>
void ReadStored(const Tensor& table, int64_t first, int64_t count,
                const Store& store) {
  const int8_t* bytes = table.as<int8_t>();
  if (table.element() == ElementType::kInt8) {
    for (int64_t i = 0; i < count; ++i) store(i, bytes[first + i]);
    return;
  }
  for (int64_t i = 0; i < count; ++i) {
    const int8_t pair = bytes[(first + i) / 2];
    store(i, static_cast<int8_t>((first + i) % 2 == 0 ? pair * 16 : pair) >> 4);
  }
}

// How many consecutive elements share a scale.
int64_t ElementsPerScale(const Tensor& table) {
  const graph::Quantization& quantization = *table.encoding->quantization;
  if (quantization.block_size != 0) return quantization.block_size;
  if (quantization.per_tensor()) return table.size();
  return ElementCount(table.shape.subspan(quantization.axis + 1));
}

void DequantizeRow(const Tensor& table, int64_t first, int64_t count,
                   float* row) {
  const graph::Quantization& quantization = *table.encoding->quantization;
  const int64_t group = ElementsPerScale(table);
  for (int64_t done = 0; done < count;) {
    const int64_t at = first + done;
    const int64_t pair = at / group % std::ssize(quantization.scales);
    const int64_t run = std::min(count - done, group - at % group);
    const float scale = quantization.scales[pair];
    const int32_t zero_point = quantization.zero_points[pair];
    ReadStored(table, at, run, [=](int64_t i, int32_t stored) {
      row[done + i] = scale * static_cast<float>(stored - zero_point);
    });
    done += run;
  }
}

absl::Status RangeTooLong() {
  return graph::TooLarge("the range must have at most ", graph::kMaxElements,
                         " elements");
}

}  // namespace

absl::Status FlattenIndices(const Tensor& positions, Extents shape,
                            const schema::FlattenIndicesT& attrs,
                            const Tensor& output) {
  const Indices coordinates(positions);
  const int64_t count = output.size();
  for (int64_t i = 0; i < count; ++i) {
    int64_t flat = 0;
    for (size_t axis = 0; axis < shape.size() && flat >= 0; ++axis) {
      const int64_t index = coordinates[i * shape.size() + axis];
      const int64_t extent = shape[axis];
      const int64_t lowest = attrs.negative_indices ? -extent : 0;
      const bool inside = index >= lowest && index < extent;
      if (!inside && !attrs.skip_outside)
        return IndexOutside(index, extent, lowest);
      flat = inside ? flat * extent + (index < 0 ? index + extent : index) : -1;
    }
    output.as<int64_t>()[i] = flat;
  }
  return absl::OkStatus();
}

absl::Status Embedding(const Tensor& table, const Tensor& indices,
                       const Tensor& output) {
  const int64_t width = ElementCount(table.shape.subspan(1));
  const int64_t count = indices.size();
  for (int64_t i = 0; i < count; ++i) {
    const int64_t row = Indices(indices)[i];
    if (row < 0 || row >= table.shape[0]) {
      return IndexOutside(row, table.shape[0]);
    }
    if (output.element() == ElementType::kFloat32) {
      DequantizeRow(table, row * width, width, output.as<float>() + i * width);
    } else {
      int8_t* to = output.as<int8_t>() + i * width;
      ReadStored(table, row * width, width,
                 [to](int64_t j, int32_t stored) { to[j] = stored; });
    }
  }
  return absl::OkStatus();
}

absl::Status ReverseSequence(const Tensor& input, const Tensor& lengths,
                             int sequence_axis, int batch_axis,
                             const Tensor& output) {
  const int last_axis = std::max(sequence_axis, batch_axis);
  const PerAxis strides = RowMajorStrides(input.shape);
  const int64_t run = strides[last_axis];
  const int64_t count = output.size();
  PerAxis position = {};
  for (int64_t to = 0; to < count; to += run) {
    const int64_t length = Indices(lengths)[position[batch_axis]];
    if (length < 0 || length > input.shape[sequence_axis]) {
      return Invalid("a sequence's length is ", length, ", but must be in 0..",
                     input.shape[sequence_axis]);
    }
    const int64_t step = position[sequence_axis];
    const int64_t shift = step < length ? length - 1 - 2 * step : 0;
    CopyElements(input, to + shift * strides[sequence_axis], output, to, run);
    Advance(input.shape.first(last_axis + 1), position);
  }
  return absl::OkStatus();
}

absl::StatusOr<int64_t> RangeLength(const Tensor& start, const Tensor& limit,
                                    const Tensor& step) {
  const bool is_float = start.element() == ElementType::kFloat32;
  if (is_float ? *step.as<float>() == 0 : Indices(step)[0] == 0) {
    return Invalid("the step is 0, but may be any other number");
  }
  if (is_float) {
    const float length = std::ceil((*limit.as<float>() - *start.as<float>()) /
                                   *step.as<float>());
    if (std::isnan(length)) return Invalid("the range's length is NaN");
    if (length > graph::kMaxElements) return RangeTooLong();
    return static_cast<int64_t>(std::max(length, 0.0f));
  }
  const int64_t first = Indices(start)[0];
  const int64_t end = Indices(limit)[0];
  const int64_t stride = Indices(step)[0];
  if (stride > 0 ? end <= first : end >= first) return 0;
  // Unsigned, because the differences may not fit a signed number.
  const auto distance = [](int64_t a, int64_t b) {
    return static_cast<uint64_t>(std::max(a, b)) -
           static_cast<uint64_t>(std::min(a, b));
  };
  const uint64_t length = (distance(first, end) - 1) / distance(stride, 0) + 1;
  if (length > graph::kMaxElements) return RangeTooLong();
  return static_cast<int64_t>(length);
}

void Range(const Tensor& start, const Tensor& step, const Tensor& output) {
  const int64_t count = output.size();
  if (output.element() == ElementType::kFloat32) {
    // A running sum, which rounds as LiteRT's does.
    float value = *start.as<float>();
    for (int64_t i = 0; i < count; ++i, value += *step.as<float>()) {
      output.as<float>()[i] = value;
    }
    return;
  }
  const uint64_t stride = Indices(step)[0];
  uint64_t value = Indices(start)[0];
  for (int64_t i = 0; i < count; ++i, value += stride) {
    StoreIndex(static_cast<int64_t>(value), output, i);
  }
}

}  // namespace weebill::ops::reference
