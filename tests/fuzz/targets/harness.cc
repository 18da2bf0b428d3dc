#include "tests/fuzz/targets/harness.h"

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <string>

#include "tests/fuzz/mutation/part.h"

namespace weebill::fuzz {
namespace {

// The first bytes of the result are the element.
std::string MadeUpElement(ElementType type, bool tame, Dice& dice) {
  const auto small = static_cast<int64_t>(dice.Below(3));
  const float real = tame ? 0.75f * small - 0.5f : dice.ExtremeFloat();
  switch (type) {
    case ElementType::kFloat32:
    case ElementType::kComplex64:
      return BytesOf(real) + BytesOf(real);
    case ElementType::kFloat64:
      return BytesOf(double{real});
    case ElementType::kBool:
      return BytesOf(small != 0);
    default:
      return BytesOf(tame ? small : dice.ExtremeInteger(ElementSize(type)));
  }
}

}  // namespace

void Require(bool kept, std::string_view promise) {
  if (kept) return;
  std::fprintf(stderr, "broken promise: %s\n", std::string(promise).c_str());
  std::abort();
}

bool Succeeded(const Status& status) {
  Require(status.code() != StatusCode::kInternal, status.message());
  Require(status.ok() == status.message().empty(), "an error has a message");
  return status.ok();
}

void CheckTensor(const TensorView& tensor, const TensorInfo& info) {
  Require(tensor.type() == info.type, "a tensor has its stated type");
  Require(tensor.shape().valid() && tensor.shape().rank() == info.shape.size(),
          "a tensor has its stated rank");
  for (size_t axis = 0; axis < info.shape.size(); ++axis) {
    Require(info.shape[axis].is_dynamic() ||
                info.shape[axis].size == tensor.shape()[axis],
            "a tensor has its stated extents");
  }
  const size_t bytes = tensor.shape().element_count() * ElementSize(info.type);
  Require(bytes <= tensor.bytes(), "a view covers its shape");
  [[maybe_unused]] const std::string copy(
      static_cast<const char*>(tensor.data()), bytes);
}

void CheckOutputs(const Executor& executor) {
  const std::vector<TensorInfo>& outputs = executor.entry_point().outputs;
  for (size_t i = 0; i < outputs.size(); ++i) {
    const Result<TensorView> output = executor.Output(i);
    Require(output.ok(), "a run that succeeds has outputs");
    CheckTensor(*output, outputs[i]);
  }
}

Shape ShapeOf(const TensorInfo& info, int64_t extent) {
  std::vector<int64_t> extents;
  extents.reserve(info.shape.size());
  for (const Dimension& dimension : info.shape) {
    extents.push_back(dimension.is_dynamic() ? extent : dimension.size);
  }
  return extents;
}

MadeUpTensor::MadeUpTensor(ElementType type, const Shape& shape, bool tame,
                           Dice& dice)
    : type_(type), shape_(shape) {
  constexpr size_t kMostBytes = 64 << 10;
  const size_t size = ElementSize(type);
  const size_t bytes = size * shape.element_count();
  if (bytes > kMostBytes) return;
  // A short pattern that repeats is quick to make.
  std::string pattern;
  for (int i = 0; i < 7 && pattern.size() < bytes; ++i) {
    pattern.append(MadeUpElement(type, tame, dice), 0, size);
  }
  while (pattern.size() < bytes) pattern += pattern;
  bytes_.assign(pattern.data(), pattern.data() + bytes);
}

}  // namespace weebill::fuzz
