#include "ops/prepare_context.h"

#include <string>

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
  return weights_.Pack(*constant(input), ToString(type(input)).append(form),
                       bytes, fill);
}

}  // namespace weebill::ops
