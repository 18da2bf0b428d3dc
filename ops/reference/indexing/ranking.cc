#include "ops/reference/indexing/ranking.h"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>

#include "ops/reference/movement/movement.h"

namespace weebill::ops::reference {
namespace {

// The key of zero.
constexpr uint64_t kMiddle = uint64_t{1} << 63;
constexpr int64_t kChunk = 256;

// `Bits` is as wide as the float, whose infinity has the bits `kInfinity`.
template <typename Bits, Bits kInfinity>
uint64_t FloatKey(Bits bits) {
  constexpr Bits kSign = Bits{1} << (8 * sizeof(Bits) - 1);
  const Bits magnitude = bits & (kSign - 1);
  if (magnitude > kInfinity) return 0;
  return (bits & kSign) != 0 ? kMiddle - magnitude : kMiddle + magnitude;
}

constexpr auto kFloat16Key = FloatKey<uint16_t, 0x7c00>;
constexpr auto kFloat32Key = FloatKey<uint32_t, 0x7f800000>;
constexpr auto kFloat64Key = FloatKey<uint64_t, 0x7ff0000000000000>;

uint64_t IntegerKey(int64_t value) {
  return static_cast<uint64_t>(value) ^ kMiddle;
}

uint64_t BoolKey(uint8_t value) { return IntegerKey(value != 0 ? 1 : 0); }

template <typename T, auto kKey>
void ReadKeysOf(const Tensor& input, int64_t first, int64_t count,
                uint64_t* keys) {
  const std::byte* from = input.as<std::byte>() + first * sizeof(T);
  for (int64_t i = 0; i < count; ++i) {
    T value;
    std::memcpy(&value, from + i * sizeof(T), sizeof(T));
    keys[i] = kKey(value);
  }
}

auto KeyReaderFor(ElementType element) {
  switch (element) {
    case ElementType::kFloat16:
      return ReadKeysOf<uint16_t, kFloat16Key>;
    case ElementType::kFloat32:
      return ReadKeysOf<uint32_t, kFloat32Key>;
    case ElementType::kFloat64:
      return ReadKeysOf<uint64_t, kFloat64Key>;
    case ElementType::kInt8:
      return ReadKeysOf<int8_t, IntegerKey>;
    case ElementType::kUint8:
      return ReadKeysOf<uint8_t, IntegerKey>;
    case ElementType::kInt16:
      return ReadKeysOf<int16_t, IntegerKey>;
    case ElementType::kUint16:
      return ReadKeysOf<uint16_t, IntegerKey>;
    case ElementType::kInt32:
      return ReadKeysOf<int32_t, IntegerKey>;
    case ElementType::kUint32:
      return ReadKeysOf<uint32_t, IntegerKey>;
    case ElementType::kInt64:
      return ReadKeysOf<int64_t, IntegerKey>;
    default:
      return ReadKeysOf<uint8_t, BoolKey>;
  }
}

// Gives `visit` the key of each of `count` elements, with its index from
// `first`.
template <typename Visit>
void ForEachRanked(const Tensor& input, int64_t first, int64_t count,
                   const Visit& visit) {
  const auto read_keys = KeyReaderFor(input.element());
  std::array<uint64_t, kChunk> keys;
  for (int64_t start = 0; start < count; start += kChunk) {
    const int64_t size = std::min(kChunk, count - start);
    read_keys(input, first + start, size, keys.data());
    for (int64_t i = 0; i < size; ++i) visit(Ranked{keys[i], start + i});
  }
}

template <typename T>
void BucketizeAs(const Tensor& input, std::span<const float> boundaries,
                 const Tensor& output) {
  const int64_t count = input.size();
  for (int64_t i = 0; i < count; ++i) {
    output.as<int32_t>()[i] =
        std::upper_bound(boundaries.begin(), boundaries.end(),
                         input.as<T>()[i]) -
        boundaries.begin();
  }
}

}  // namespace

uint64_t RankKey(float value) {
  return kFloat32Key(std::bit_cast<uint32_t>(value));
}

int64_t SelectTopRoom(int64_t count, int64_t k) {
  return std::min(count, 2 * k + 16);
}

void SelectTop(const Tensor& input, int64_t first, int64_t count, int64_t k,
               Ranked* room) {
  // Whenever the room is full, only the best k stay. The last of those is then
  // the mark to beat, which few later elements do.
  const int64_t capacity = SelectTopRoom(count, k);
  Ranked mark = {0, count};
  int64_t size = 0;
  const auto keep_best = [&] {
    std::nth_element(room, room + k - 1, room + size);
    mark = room[k - 1];
    size = k;
  };
  ForEachRanked(input, first, count, [&](const Ranked& element) {
    if (!(element < mark)) return;
    if (size == capacity) keep_best();
    room[size++] = element;
  });
  keep_best();
  std::sort(room, room + k);
}

void TopK(const Tensor& input, Ranked* room, const Tensor& values,
          const Tensor& indices) {
  const int64_t count = input.shape.back();
  const int64_t k = values.shape.back();
  const int64_t rows = k == 0 ? 0 : values.size() / k;
  for (int64_t row = 0; row < rows; ++row) {
    SelectTop(input, row * count, count, k, room);
    for (int64_t i = 0; i < k; ++i) {
      CopyElements(input, row * count + room[i].index, values, row * k + i);
      StoreIndex(room[i].index, indices, row * k + i);
    }
  }
}

int64_t Unique(const Tensor& input, Ranked* room, const Tensor& values,
               const Tensor& indices) {
  const int64_t count = input.size();
  if (count == 0) return 0;
  SelectTop(input, 0, count, count, room);
  // First each element points to the earliest that equals it.
  for (int64_t i = 0, earliest = 0; i < count; ++i) {
    if (i == 0 || room[i].key != room[i - 1].key) earliest = room[i].index;
    StoreIndex(earliest, indices, room[i].index);
  }
  std::memset(values.data, 0, values.bytes());
  int64_t found = 0;
  for (int64_t i = 0; i < count; ++i) {
    const int64_t earliest = Indices(indices)[i];
    if (earliest == i) CopyElements(input, i, values, found);
    StoreIndex(earliest == i ? found++ : Indices(indices)[earliest], indices,
               i);
  }
  return found;
}

int64_t CountNonZero(const Tensor& input) {
  int64_t count = 0;
  ForEachRanked(input, 0, input.size(), [&](const Ranked& element) {
    if (element.key != kMiddle) ++count;
  });
  return count;
}

absl::Status NonZero(const Tensor& input, const Tensor& output) {
  int64_t found = 0;
  PerAxis position = {};
  ForEachRanked(input, 0, input.size(), [&](const Ranked& element) {
    if (element.key != kMiddle && ++found <= output.shape[0]) {
      std::copy_n(position.begin(), input.rank(),
                  output.as<int64_t>() + (found - 1) * input.rank());
    }
    Advance(input.shape, position);
  });
  if (found == output.shape[0]) return absl::OkStatus();
  return Invalid(found, " elements are not zero, but the node expects ",
                 output.shape[0]);
}

void Bucketize(const Tensor& input, std::span<const float> boundaries,
               const Tensor& output) {
  if (input.element() == ElementType::kFloat32) {
    BucketizeAs<float>(input, boundaries, output);
  } else {
    BucketizeAs<double>(input, boundaries, output);
  }
}

}  // namespace weebill::ops::reference
