#include "ops/elementwise/plain/loops.h"

#include <algorithm>
#include <cstring>
#include <functional>
#include <limits>
#include <type_traits>

namespace weebill::ops {
namespace {

using schema::BinaryFunction;
using schema::ElementType;

// A bool is a byte, of which any value but 0 is true.
template <typename T>
[[gnu::always_inline]] inline T PlainAt(const void* data, int64_t index) {
  std::conditional_t<std::is_same_v<T, bool>, uint8_t, T> value;
  std::memcpy(&value, static_cast<const std::byte*>(data) + index * sizeof(T),
              sizeof(T));
  return static_cast<T>(value);
}

// At -O2, GCC makes vectors only of a loop whose length it knows.
template <typename Result, typename Function>
[[gnu::always_inline]] inline void PlainMap(Result* __restrict output,
                                            int64_t count, Function function) {
  constexpr int kBlock = 16;
  int64_t i = 0;
  for (; i + kBlock <= count; i += kBlock) {
    for (int j = 0; j < kBlock; ++j) output[i + j] = function(i + j);
  }
  for (; i < count; ++i) output[i] = function(i);
}

template <typename Bits>
void SelectLoop(const void* __restrict a, const void* __restrict b,
                const void* __restrict c, void* __restrict output,
                int64_t count) {
  PlainMap(static_cast<Bits*>(output), count, [=](int64_t i) {
    const Bits if_true = PlainAt<Bits>(b, i);
    const Bits if_false = PlainAt<Bits>(c, i);
    const Bits mask =
        PlainAt<uint8_t>(a, i) != 0 ? std::numeric_limits<Bits>::max() : 0;
    return static_cast<Bits>(if_false ^ ((if_true ^ if_false) & mask));
  });
}

template <typename T, typename Function, typename Result = uint8_t>
void BinaryLoop(const void* __restrict a, const void* __restrict b,
                const void* /*c*/, void* __restrict output, int64_t count) {
  PlainMap(static_cast<Result*>(output), count, [=](int64_t i) {
    return static_cast<Result>(Function()(PlainAt<T>(a, i), PlainAt<T>(b, i)));
  });
}

template <typename From, typename To, typename Stored = To>
void CastLoop(const void* __restrict a, const void* /*b*/, const void* /*c*/,
              void* __restrict output, int64_t count) {
  PlainMap(static_cast<Stored*>(output), count, [=](int64_t i) {
    const From x = PlainAt<From>(a, i);
    if constexpr (std::is_same_v<From, float> && std::is_signed_v<To>) {
      // It saturates, and takes NaN as zero.
      using Limits = std::numeric_limits<To>;
      constexpr float kLimit = -static_cast<float>(Limits::min());
      if (x > -kLimit && x < kLimit) return static_cast<To>(x);
      return x > 0 ? Limits::max() : x < 0 ? Limits::min() : To{0};
    } else if constexpr (std::is_same_v<From, int64_t> &&
                         std::is_same_v<To, float>) {
      return static_cast<float>(
          static_cast<double>(x));  // As the reference rounds.
    } else {
      return static_cast<To>(x);
    }
  });
}

template <typename T>
PlainLoop ComparisonLoop(BinaryFunction function) {
  switch (function) {
    case BinaryFunction::kEqual:
      return BinaryLoop<T, std::equal_to<>>;
    case BinaryFunction::kNotEqual:
      return BinaryLoop<T, std::not_equal_to<>>;
    case BinaryFunction::kLess:
      return BinaryLoop<T, std::less<>>;
    case BinaryFunction::kLessEqual:
      return BinaryLoop<T, std::less_equal<>>;
    default:
      return nullptr;
  }
}

template <BinaryFunction kFunction>
struct Shift {
  template <typename T>
  T operator()(T value, T count) const {
    count = std::clamp<T>(count, 0, std::numeric_limits<T>::digits);
    if (kFunction == BinaryFunction::kShiftLeft) return value << count;
    // The last bit that is shifted out rounds.
    return (value >> count) + (count > 0 ? value >> (count - 1) & 1 : 0);
  }
};

template <typename T>
PlainLoop IntegerLoop(BinaryFunction function) {
  using Bits = std::make_unsigned_t<T>;  // These wrap.
  switch (function) {
    case BinaryFunction::kAdd:
      return BinaryLoop<Bits, std::plus<>, Bits>;
    case BinaryFunction::kSubtract:
      return BinaryLoop<Bits, std::minus<>, Bits>;
    case BinaryFunction::kMultiply:
      return BinaryLoop<Bits, std::multiplies<>, Bits>;
    case BinaryFunction::kShiftLeft:
      return BinaryLoop<T, Shift<BinaryFunction::kShiftLeft>, T>;
    case BinaryFunction::kShiftRightRounded:
      return BinaryLoop<T, Shift<BinaryFunction::kShiftRightRounded>, T>;
    default:
      return ComparisonLoop<T>(function);
  }
}

PlainLoop LogicLoop(BinaryFunction function) {
  switch (function) {
    case BinaryFunction::kAnd:
      return BinaryLoop<bool, std::bit_and<>>;
    case BinaryFunction::kOr:
      return BinaryLoop<bool, std::bit_or<>>;
    case BinaryFunction::kEqual:
      return BinaryLoop<bool, std::equal_to<>>;
    default:
      return nullptr;
  }
}

}  // namespace

PlainLoop FindSelectLoop(size_t element_size) {
  switch (element_size) {
    case 1:
      return SelectLoop<uint8_t>;
    case 4:
      return SelectLoop<uint32_t>;
    case 8:
      return SelectLoop<uint64_t>;
    default:
      return nullptr;
  }
}

PlainLoop FindBinaryLoop(BinaryFunction function, ElementType element) {
  switch (element) {
    case ElementType::kFloat32:
      return ComparisonLoop<float>(function);
    case ElementType::kInt32:
      return IntegerLoop<int32_t>(function);
    case ElementType::kInt64:
      return IntegerLoop<int64_t>(function);
    case ElementType::kBool:
      return LogicLoop(function);
    default:
      return nullptr;
  }
}

PlainLoop FindCastLoop(ElementType from, ElementType to) {
  using enum ElementType;
  static constexpr struct {
    ElementType from;
    ElementType to;
    PlainLoop loop;
  } kCasts[] = {
      {kBool, kFloat32, CastLoop<bool, float>},
      {kBool, kInt64, CastLoop<bool, int64_t>},
      {kInt32, kFloat32, CastLoop<int32_t, float>},
      {kInt32, kInt64, CastLoop<int32_t, int64_t>},
      {kInt64, kBool, CastLoop<int64_t, bool, uint8_t>},
      {kInt64, kFloat32, CastLoop<int64_t, float>},
      {kInt64, kInt32, CastLoop<int64_t, int32_t>},
      {kFloat32, kBool, CastLoop<float, bool, uint8_t>},
      {kFloat32, kInt32, CastLoop<float, int32_t>},
      {kFloat32, kInt64, CastLoop<float, int64_t>},
  };
  for (const auto& row : kCasts) {
    if (row.from == from && row.to == to) return row.loop;
  }
  return nullptr;
}

}  // namespace weebill::ops
