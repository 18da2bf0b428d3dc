#ifndef WEEBILL_FORMATS_TFLITE_SPARSE_H_
#define WEEBILL_FORMATS_TFLITE_SPARSE_H_

#include "formats/tflite/file.h"

namespace weebill::formats::tflite {

// Expands the values that a sparse tensor stores to its valid, static `type`.
absl::StatusOr<graph::Constant> Densify(const fb::SparsityParameters& sparsity,
                                        const TensorType& type,
                                        const graph::Constant& values,
                                        File& file, ops::ModuleBuilder& module);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_SPARSE_H_
