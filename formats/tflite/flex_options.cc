#include "formats/tflite/flex_options.h"

#include "flatbuffers/flexbuffers.h"

namespace weebill::formats::tflite {
namespace {

void AddFlexNumber(const flexbuffers::Reference& value,
                   ops::CustomAttribute& attribute) {
  if (value.IsFloat()) {
    attribute.floats.push_back(value.AsFloat());
  } else if (value.IsIntOrUint() || value.IsBool()) {
    attribute.ints.push_back(value.AsInt64());
  }
}

// Returns how many elements or characters it has read.
size_t ReadFlexValue(const flexbuffers::Reference& value,
                     ops::CustomAttribute& attribute) {
  const auto add_all = [&](const auto& list) -> size_t {
    for (size_t i = 0; i < list.size(); ++i) AddFlexNumber(list[i], attribute);
    return list.size();
  };
  if (value.IsUntypedVector()) return add_all(value.AsVector());
  if (value.IsTypedVector()) return add_all(value.AsTypedVector());
  if (value.IsFixedTypedVector()) return add_all(value.AsFixedTypedVector());
  if (value.IsString()) attribute.text = value.AsString().str();
  AddFlexNumber(value, attribute);
  return attribute.text.size();
}

}  // namespace

std::optional<std::vector<ops::CustomAttribute>> ReadFlexOptions(
    std::span<const uint8_t> options) {
  // The verifier takes quadratic time on parts that overlap.
  constexpr size_t kMostBytes = size_t{16} << 10;
  if (options.size() > kMostBytes) return std::nullopt;
  // An aligned copy, with a zero since the verifier does not check that keys
  // end.
  std::vector<uint8_t> bytes(options.begin(), options.end());
  bytes.push_back(0);
  // Without it, the verifier walks a shared part once for each way to it.
  std::vector<uint8_t> verified;
  if (!flexbuffers::VerifyBuffer(bytes.data(), options.size(), &verified)) {
    return std::nullopt;
  }
  const auto root = flexbuffers::GetRoot(bytes.data(), options.size());
  if (!root.IsMap()) return std::nullopt;
  const flexbuffers::Map map = root.AsMap();
  std::vector<ops::CustomAttribute> attributes(map.size());
  // Entries may share their data, and so come to far more than the bytes.
  constexpr size_t kMostExpansion = 16;
  size_t read = 0;
  for (size_t i = 0; i < attributes.size(); ++i) {
    attributes[i].name = map.Keys()[i].AsKey();
    read += attributes[i].name.size() +
            ReadFlexValue(map.Values()[i], attributes[i]);
    if (read / kMostExpansion > options.size()) return std::nullopt;
  }
  return attributes;
}

}  // namespace weebill::formats::tflite
