#ifndef WEEBILL_FORMATS_ONNX_FILE_WIRE_H_
#define WEEBILL_FORMATS_ONNX_FILE_WIRE_H_

// The fields of protocol buffer messages. This is the only user of protozero,
// whose exceptions stop here.

#include <cstdint>
#include <string_view>
#include <vector>

#include "absl/functional/function_ref.h"
#include "absl/status/status.h"

namespace weebill::formats::onnx {

struct Field {
  uint32_t number;
  // The value of a varint. Zero for any other field.
  int64_t integer;
  // A string, a message, a packed list, or a number of fixed width.
  std::string_view bytes;
  bool is_varint;

  // These append one number, or a packed list of them.
  absl::Status AppendTo(std::vector<int64_t>& integers) const;
  absl::Status AppendTo(std::vector<float>& reals) const;
};

// Visits the fields in order, until the first error.
absl::Status ForEachField(std::string_view message,
                          absl::FunctionRef<absl::Status(const Field&)> visit);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_FILE_WIRE_H_
