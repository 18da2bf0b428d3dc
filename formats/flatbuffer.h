#ifndef WEEBILL_FORMATS_FLATBUFFER_H_
#define WEEBILL_FORMATS_FLATBUFFER_H_

// What the readers of flatbuffers share.

#include <cstddef>
#include <cstdint>
#include <string_view>

#include "absl/status/status.h"
#include "flatbuffers/flatbuffers.h"
#include "graph/constant.h"

namespace weebill::formats {

// Any vector or string of a flatbuffer may be missing.
template <typename T>
int SizeOf(const flatbuffers::Vector<T>* vector) {
  return vector == nullptr ? 0 : static_cast<int>(vector->size());
}
inline std::string_view TextOf(const flatbuffers::String* text) {
  return text == nullptr ? "" : std::string_view(text->c_str(), text->size());
}

// Bytes in which a flatbuffer can be read: these, or an aligned copy. A file of
// more than 2 GB keeps its data after the flatbuffer, so that is cut off.
graph::Constant AlignFlatbuffer(const graph::Constant& bytes);

// Tables may share their parts, and subgraphs may call each other many times,
// so a small file can describe an enormous model. Reading is charged for, in
// about the bytes visited, and stops at a multiple of the file's size.
class PartBudget {
 public:
  explicit PartBudget(size_t file_bytes);

  absl::Status Charge(size_t bytes);

 private:
  size_t file_bytes_;
  uint64_t left_;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_FLATBUFFER_H_
