#ifndef WEEBILL_FORMATS_TFLITE_ENCODING_H_
#define WEEBILL_FORMATS_TFLITE_ENCODING_H_

// A file stores quantized 8-bit numbers as int8 or uint8. A graph has only the
// first kind, so it holds the second with values and zero points less 128.

#include "formats/tflite/file.h"

namespace weebill::formats::tflite {

// A resource handle is an int32 constant: the number of its variable.
absl::StatusOr<ElementType> ReadElementType(const fb::Tensor& tensor);

// A tensor's encoding as the file stores it, with usable scales.
absl::StatusOr<Encoding> ReadEncoding(File& file, const fb::SubGraph& subgraph,
                                      const fb::Tensor& tensor,
                                      ElementType element);

inline bool IsQuantizedUint8(const Encoding& encoding) {
  return encoding.element == ElementType::kUint8 && encoding.quantized();
}

// How a graph holds a tensor that the file stores so.
Encoding InGraph(const Encoding& stored);

// Quantized int8 as the uint8 that it stands for. Any other value is kept.
absl::StatusOr<ValueId> ToUint8(ops::GraphBuilder& builder, ValueId value);

// A value as the graph's form of a tensor that the file stores as `stored`.
absl::StatusOr<ValueId> Conform(ops::GraphBuilder& builder, ValueId value,
                                const Encoding& stored);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_ENCODING_H_
