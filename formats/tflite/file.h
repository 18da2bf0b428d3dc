#ifndef WEEBILL_FORMATS_TFLITE_FILE_H_
#define WEEBILL_FORMATS_TFLITE_FILE_H_

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/flatbuffer.h"
#include "formats/tflite/lowering.h"
#include "schema/tflite/model_generated.h"

namespace weebill::formats::tflite {

// A verified flatbuffer, whose indices are checked as they are followed.
class File {
 public:
  static absl::StatusOr<File> Open(const graph::Constant& bytes);

  // The whole file, with whatever follows the flatbuffer.
  std::string_view bytes() const {
    return {bytes_.as<char>().data(), bytes_.bytes};
  }
  const fb::Model& model() const { return *fb::GetModel(tables_.data.get()); }

  absl::StatusOr<const fb::SubGraph*> Subgraph(int64_t index) const;
  // These share the file's bytes. They may be empty, and of any alignment.
  absl::StatusOr<graph::Constant> Buffer(uint32_t index) const;
  absl::StatusOr<graph::Constant> CustomOptions(const fb::Operator& op) const;
  absl::StatusOr<OperatorId> IdOf(const fb::Operator& op) const;

  absl::Status Charge(size_t bytes) { return budget_.Charge(bytes); }

 private:
  explicit File(const graph::Constant& bytes);

  absl::StatusOr<graph::Constant> Data(
      const flatbuffers::Vector<uint8_t>* inside, uint64_t offset,
      uint64_t size) const;

  graph::Constant bytes_;
  graph::Constant tables_;
  PartBudget budget_;
};

absl::StatusOr<const fb::Tensor*> TensorAt(const fb::SubGraph& subgraph,
                                           int64_t index);

// Such as "CONV_2D", or a custom operator's own name.
std::string OperatorName(const OperatorId& id);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_FILE_H_
