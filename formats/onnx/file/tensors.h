#ifndef WEEBILL_FORMATS_ONNX_FILE_TENSORS_H_
#define WEEBILL_FORMATS_ONNX_FILE_TENSORS_H_

#include <set>
#include <string>
#include <utility>

#include "formats/onnx/file/messages.h"
#include "graph/hash_map.h"

namespace weebill::formats::onnx {

struct DecodedTensor {
  DataType data_type;
  graph::TensorType type;  // With the inner element.
  graph::Constant data;
};

// Decodes each of a file's tensors once, however often its graph is read. Data
// that is aligned, and needs no widening, stays where it lies.
class TensorDecoder {
 public:
  // `path` is empty if the file has none.
  // `external_files` is as in `ReadOptions`.
  TensorDecoder(graph::Constant file, std::string path,
                std::set<std::string>* external_files = nullptr)
      : file_(std::move(file)),
        path_(std::move(path)),
        external_files_(external_files) {}

  // What the file's own size does not bound counts against `module`'s limit.
  absl::StatusOr<DecodedTensor> Decode(const StoredTensor& tensor,
                                       ops::ModuleBuilder& module);

  // Of the tensors decoded so far.
  size_t external_bytes() const { return external_bytes_; }

 private:
  absl::StatusOr<DecodedTensor> DecodeDense(std::string_view message,
                                            ops::ModuleBuilder& module);
  absl::StatusOr<DecodedTensor> DecodeSparse(std::string_view message,
                                             ops::ModuleBuilder& module);

  graph::Constant file_;
  std::string path_;
  std::set<std::string>* external_files_;
  size_t external_bytes_ = 0;
  // Failures too, since a branch that fails may be read again and again.
  graph::HashMap<const char*, absl::StatusOr<DecodedTensor>> decoded_;
};

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_FILE_TENSORS_H_
