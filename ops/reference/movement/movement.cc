#include "ops/reference/movement/movement.h"

#include <cstring>

namespace weebill::ops::reference {
namespace {

void CopyNibble(const uint8_t* from, int64_t from_index, uint8_t* to,
                int64_t to_index) {
  const int nibble = (from[from_index / 2] >> (from_index % 2 * 4)) & 0xf;
  const int shift = to_index % 2 * 4;
  uint8_t& pair = to[to_index / 2];
  pair = (pair & ~(0xf << shift)) | (nibble << shift);
}

template <int kBytes>
void CopyRow(const Tensor& input, int64_t offset, int64_t stride,
             const Tensor& output, int64_t first, int64_t count) {
  const std::byte* from = input.as<std::byte>() + offset * kBytes;
  std::byte* to = output.as<std::byte>() + first * kBytes;
  for (int64_t i = 0; i < count; ++i) {
    std::memcpy(to + i * kBytes, from + i * stride * kBytes, kBytes);
  }
}

void CopyNibbleRow(const Tensor& input, int64_t offset, int64_t stride,
                   const Tensor& output, int64_t first, int64_t count) {
  for (int64_t i = 0; i < count; ++i) {
    CopyNibble(input.as<uint8_t>(), offset + i * stride, output.as<uint8_t>(),
               first + i);
  }
}

// Chosen once for a tensor, since whole layers of weights come this way.
auto RowCopierFor(ElementType element) {
  if (element == ElementType::kInt4) return CopyNibbleRow;
  switch (ElementSize(element)) {
    case 1:
      return CopyRow<1>;
    case 2:
      return CopyRow<2>;
    case 4:
      return CopyRow<4>;
    default:
      return CopyRow<8>;
  }
}

}  // namespace

void CopyElements(const Tensor& from, int64_t from_offset, const Tensor& to,
                  int64_t to_offset, int64_t count) {
  if (count == 0) return;
  if (to.element() == ElementType::kInt4) {
    return CopyNibbleRow(from, from_offset, 1, to, to_offset, count);
  }
  const size_t size = ElementSize(to.element());
  std::memmove(to.as<std::byte>() + to_offset * size,
               from.as<std::byte>() + from_offset * size, count * size);
}

int64_t StoredZero(const Encoding& encoding) { return encoding.zero_point(); }

void Fill(const Tensor& value, const Tensor& output) {
  RowCopierFor(output.element())(value, 0, 0, output, 0, output.size());
}

void CopyView(const Tensor& input, const StridedView& view,
              const Tensor& output) {
  if (output.rank() == 0) return CopyElements(input, view.offset, output, 0);
  const auto copy_row = RowCopierFor(output.element());
  const int last = output.rank() - 1;
  const int64_t count = output.size();
  PerAxis position = {};
  for (int64_t first = 0; first < count; first += output.shape[last]) {
    int64_t offset = view.offset;
    for (int axis = 0; axis < last; ++axis) {
      offset += position[axis] * view.strides[axis];
    }
    copy_row(input, offset, view.strides[last], output, first,
             output.shape[last]);
    Advance(output.shape.first(last), position);
  }
}

void Concat(std::span<const Tensor* const> inputs, int axis,
            const Tensor& output) {
  const int64_t rows = ElementCount(output.shape.first(axis));
  int64_t written = 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (const Tensor* input : inputs) {
      const int64_t count = ElementCount(input->shape.subspan(axis));
      CopyElements(*input, row * count, output, written, count);
      written += count;
    }
  }
}

void Pad(const Tensor& input, Extents before, schema::PadMode mode,
         const void* fill, const Tensor& output) {
  const size_t size = ElementSize(output.element());
  const int64_t count = output.size();
  const PerAxis strides = RowMajorStrides(input.shape);
  PerAxis position = {};
  for (int64_t i = 0; i < count; ++i, Advance(output.shape, position)) {
    int64_t offset = 0;
    bool inside = true;
    for (int axis = 0; axis < input.rank() && inside; ++axis) {
      int64_t index = position[axis] - before[axis];
      if (mode != schema::PadMode::kConstant) {
        index = Mirror(index, input.shape[axis], mode);
      }
      inside = index >= 0 && index < input.shape[axis];
      offset += index * strides[axis];
    }
    std::memcpy(output.as<std::byte>() + i * size,
                inside ? input.as<std::byte>() + offset * size : fill, size);
  }
}

absl::Status Gather(const schema::GatherT& attrs, const Tensor& table,
                    const Tensor& indices, const Tensor& output) {
  const int64_t outer = ElementCount(table.shape.first(attrs.axis));
  const int64_t outer_per_batch =
      ElementCount(table.shape.first(attrs.axis).subspan(attrs.batch_dims));
  const int64_t extent = table.shape[attrs.axis];
  const int64_t inner = ElementCount(table.shape.subspan(attrs.axis + 1));
  const int64_t picks = ElementCount(indices.shape.subspan(attrs.batch_dims));
  const int64_t lowest = attrs.negative_indices ? -extent : 0;
  for (int64_t row = 0; row < outer; ++row) {
    for (int64_t pick = 0; pick < picks; ++pick) {
      int64_t index = Indices(indices)[row / outer_per_batch * picks + pick];
      if (index < lowest || index >= extent) {
        return IndexOutside(index, extent, lowest);
      }
      if (index < 0) index += extent;
      CopyElements(table, (row * extent + index) * inner, output,
                   (row * picks + pick) * inner, inner);
    }
  }
  return absl::OkStatus();
}

}  // namespace weebill::ops::reference
