#include "formats/native/attributes.h"

#include "flatbuffers/minireflect.h"
#include "graph/status.h"

namespace weebill::formats::native {
namespace {

using flatbuffers::ElementaryType;
using flatbuffers::TypeTable;

bool IsAligned(const uint8_t* address, size_t alignment) {
  return reinterpret_cast<uintptr_t>(address) % alignment == 0;
}

absl::Status DamagedAttributes() {
  return graph::Invalid("the attributes are damaged");
}

absl::Status CheckFields(const uint8_t* object, const TypeTable& type);

// `type` is null for a plain number. Enums are bytes that count from 0.
absl::Status CheckElement(const uint8_t* element, const TypeTable* type) {
  if (type == nullptr) return absl::OkStatus();
  if (type->st == flatbuffers::ST_STRUCT) return CheckFields(element, *type);
  if (*element < type->num_elems) return absl::OkStatus();
  return graph::Invalid("an attribute has the value ", int{*element},
                        ", but only 0 to ", type->num_elems - 1, " are known");
}

absl::Status CheckVector(const uint8_t* field, ElementaryType element,
                         const TypeTable* type) {
  const auto& vector = *reinterpret_cast<const flatbuffers::Vector<uint8_t>*>(
      field + flatbuffers::ReadScalar<flatbuffers::uoffset_t>(field));
  const size_t size = flatbuffers::InlineSize(element, type);
  // The verifier aligns a vector's length, but not its elements.
  if (type == nullptr && vector.size() > 0 && !IsAligned(vector.Data(), size)) {
    return DamagedAttributes();
  }
  for (size_t i = 0; type != nullptr && i < vector.size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(CheckElement(vector.Data() + i * size, type));
  }
  return absl::OkStatus();
}

const uint8_t* FieldOf(const uint8_t* table, size_t index) {
  return reinterpret_cast<const flatbuffers::Table*>(table)->GetAddressOf(
      flatbuffers::FieldIndexToOffset(
          static_cast<flatbuffers::voffset_t>(index)));
}

absl::Status CheckFields(const uint8_t* object, const TypeTable& type) {
  for (size_t i = 0; i < type.num_elems; ++i) {
    const uint8_t* field = type.st == flatbuffers::ST_TABLE
                               ? FieldOf(object, i)
                               : object + type.values[i];
    if (field == nullptr) continue;
    const flatbuffers::TypeCode code = type.type_codes[i];
    const TypeTable* inner =
        code.sequence_ref < 0 ? nullptr : type.type_refs[code.sequence_ref]();
    WEEBILL_RETURN_IF_ERROR(
        code.is_repeating
            ? CheckVector(field, static_cast<ElementaryType>(code.base_type),
                          inner)
            : CheckElement(field, inner));
  }
  return absl::OkStatus();
}

}  // namespace

absl::Status CheckAttributes(const StoredOperator& op,
                             std::span<const uint8_t> bytes) {
  if (op.verify == nullptr) {
    return bytes.empty() ? absl::OkStatus() : DamagedAttributes();
  }
  flatbuffers::Verifier verifier(bytes.data(), bytes.size());
  if (!IsAligned(bytes.data(), kAttributeAlignment) || !op.verify(verifier)) {
    return DamagedAttributes();
  }
  const auto* table = flatbuffers::GetRoot<flatbuffers::Table>(bytes.data());
  const TypeTable& type = *op.fields();
  // A table lists its fields only as far as the last that is set.
  const size_t listed =
      flatbuffers::ReadScalar<flatbuffers::voffset_t>(table->GetVTable());
  if (listed > (2 + type.num_elems) * sizeof(flatbuffers::voffset_t)) {
    return graph::Invalid("there are more than the ", type.num_elems,
                          " attributes that are known");
  }
  return CheckFields(reinterpret_cast<const uint8_t*>(table), type);
}

}  // namespace weebill::formats::native
