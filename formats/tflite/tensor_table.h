#ifndef WEEBILL_FORMATS_TFLITE_TENSOR_TABLE_H_
#define WEEBILL_FORMATS_TFLITE_TENSOR_TABLE_H_

#include <optional>
#include <string>

#include "formats/tflite/file.h"
#include "graph/hash_map.h"

namespace weebill::formats::tflite {

// What the file says of one tensor.
struct TensorInfo {
  const fb::Tensor* table;
  std::string name;  // Never empty.
  Encoding stored;   // Plain numbers, if the scales are not usable.
  // Why they are not. That is an error only for an operator that uses them.
  absl::Status scale_error;
  // For a constant: dense, aligned, and encoded as `InGraph(stored)`.
  std::optional<graph::Constant> data;
  // For an `is_variable` tensor, once used: its index in the module.
  std::optional<int> variable;

  // With 1 in place of a dynamic extent.
  Shape StoredShape() const;
  // With -1 there.
  std::vector<int64_t> Signature() const;
  absl::Status Blame(const absl::Status& error) const;
};

std::string TensorName(const fb::Tensor& tensor, int index);

// Reads each tensor once, when it is first used, however often its subgraph is.
class TensorTable {
 public:
  TensorTable(File& file, ops::ModuleBuilder& module)
      : file_(file), module_(module) {}

  // Only a tensor's first use decides `scaled_int32`: whether an int32 tensor
  // keeps its scale. That of a bias follows from other scales, and is not used.
  absl::StatusOr<TensorInfo*> Get(const fb::SubGraph& subgraph, int64_t index,
                                  bool scaled_int32 = false);

 private:
  absl::Status Read(const fb::SubGraph& subgraph, bool scaled_int32,
                    TensorInfo& tensor);
  absl::Status ReadData(TensorInfo& tensor);

  File& file_;
  ops::ModuleBuilder& module_;
  graph::HashMap<const fb::Tensor*, TensorInfo> tensors_;
};

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_TENSOR_TABLE_H_
