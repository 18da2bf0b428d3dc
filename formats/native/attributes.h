#ifndef WEEBILL_FORMATS_NATIVE_ATTRIBUTES_H_
#define WEEBILL_FORMATS_NATIVE_ATTRIBUTES_H_

#include <cstdint>
#include <span>

#include "absl/status/status.h"
#include "formats/native/operator_list.h"

namespace weebill::formats::native {

inline constexpr size_t kAttributeAlignment = 8;

// Checks that the bytes are the operator's table, with no field and no enum
// value that its schema lacks. The ranges of numbers are for `Infer`.
absl::Status CheckAttributes(const StoredOperator& op,
                             std::span<const uint8_t> bytes);

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_ATTRIBUTES_H_
