#include "ops/movement/bitcast.h"

#include <algorithm>

#include "ops/serial_kernel.h"

namespace weebill::ops {

absl::StatusOr<TensorTypes> Bitcast::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(1));
  const ElementType from = in.type(0).element;
  const ElementType to = in.result().element;
  if (from == ElementType::kInt4 || to == ElementType::kInt4 ||
      to == ElementType::kBool) {
    return Unsupported("it turns ", graph::ElementName(from), " into ",
                       graph::ElementName(to),
                       ", but neither may be int4, nor the result bool");
  }
  const auto from_size = static_cast<int64_t>(ElementSize(from));
  const auto to_size = static_cast<int64_t>(ElementSize(to));
  Shape shape = in.shape(0);
  if (from_size >= to_size) {
    shape.push_back(from_size / to_size);
  } else {
    WEEBILL_RETURN_IF_ERROR(in.ExpectRank(0, 1, kMaxRank));
    WEEBILL_RETURN_IF_ERROR(
        in.RequireEqual(shape.back(), to_size / from_size, "the last extent")
            .status());
    shape.pop_back();
  }
  return TensorTypes{{to, shape}};
}

// Not a view, since the input may be too loosely aligned for wider elements.
KernelOr Bitcast::Prepare(const PrepareContext& /*in*/) const {
  return MakeSerialKernel([](const RunContext& run) {
    std::copy_n(run.input(0).as<char>(), run.output().bytes(),
                run.output().as<char>());
    return absl::OkStatus();
  });
}

}  // namespace weebill::ops
