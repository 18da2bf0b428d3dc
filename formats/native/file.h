#ifndef WEEBILL_FORMATS_NATIVE_FILE_H_
#define WEEBILL_FORMATS_NATIVE_FILE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "formats/errors.h"
#include "formats/flatbuffer.h"
#include "formats/native/header.h"
#include "graph/constant.h"
#include "graph/status.h"

namespace weebill::formats::native {

template <typename Enum>
absl::Status CheckEnum(Enum value, std::string_view kind) {
  return CheckIndex(static_cast<int64_t>(value),
                    static_cast<size_t>(Enum::MAX) + 1, kind);
}

// A .wbm file whose header has been checked, and whose tables are a valid
// flatbuffer. What they say may still be wrong.
class File {
 public:
  static absl::StatusOr<File> Open(const graph::Constant& bytes);

  const fb::Model& model() const { return *fb::GetModel(tables_.data.get()); }

  // Shares the file's bytes, which may have any alignment.
  absl::StatusOr<graph::Constant> Data(uint64_t offset, uint64_t bytes) const;

  // Tables may share their parts, so a small file can describe an enormous
  // model. Reading is charged for, up to a multiple of the tables' size. After
  // that, text and lists read as empty, and `overdrawn` voids what was read.
  bool Charge(size_t bytes);
  bool overdrawn() const { return budget_ == 0; }

  std::string Text(const flatbuffers::String* text) {
    return std::string(Charge(SizeOf(text)) ? TextOf(text) : "");
  }
  template <typename T>
  std::span<const T> List(const flatbuffers::Vector<T>* list) {
    if (list == nullptr || !Charge(list->size() * sizeof(T))) return {};
    return {list->data(), list->size()};
  }

 private:
  graph::Constant tables_;
  graph::Constant data_;
  uint64_t budget_ = 0;
};

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_FILE_H_
