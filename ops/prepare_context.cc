#include "ops/prepare_context.h"

#include <cstdint>
#include <string>
#include <utility>

#include "ops/weight_store.h"

namespace weebill::ops {

absl::StatusOr<graph::Constant> PrepareContext::NewWeights(
    size_t bytes, absl::FunctionRef<void(void*)> fill) const {
  return weights_.New(bytes, fill);
}

absl::StatusOr<graph::Constant> PrepareContext::Pack(
    int input, std::string_view form, size_t bytes,
    absl::FunctionRef<void(void*)> fill) const {
  // Two tensors may lay different types over the same bytes of a file.
  const graph::TensorType& own = type(input);
  std::string key = {static_cast<char>(own.element),
                     static_cast<char>(constant(input)->layout),
                     static_cast<char>(own.rank())};
  for (const graph::Dim& dim : own.shape) {
    const int64_t extent = dim.value();
    key.append(reinterpret_cast<const char*>(&extent), sizeof extent);
  }
  key += form;
  return weights_.Pack(*constant(input), std::move(key), bytes, fill);
}

}  // namespace weebill::ops
