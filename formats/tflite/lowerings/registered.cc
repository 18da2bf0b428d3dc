#include "formats/tflite/lowerings/registered.h"

#include <utility>

#include "formats/tflite/flex_options.h"
#include "formats/tflite/subgraph_reader.h"

namespace weebill::formats::tflite {
namespace {

// An app's functions see the numbers that the file stores, and their scales.
absl::Status AddStoredScale(const LowerContext& op, int index,
                            schema::CustomT& attrs) {
  Encoding stored;
  if (index >= 0) {
    WEEBILL_ASSIGN_OR_RETURN(const TensorInfo* tensor,
                             op.reader().Tensor(index));
    stored = tensor->stored;
  }
  const bool has_one = stored.quantized() && stored.quantization->per_tensor();
  attrs.scales.push_back(has_one ? stored.scale() : 0);
  attrs.zero_points.push_back(has_one ? stored.zero_point() : 0);
  return absl::OkStatus();
}

}  // namespace

absl::Status LowerRegistered(LowerContext& op, const fb::Operator& table) {
  const ModelState& model = op.reader().model();
  schema::CustomT attrs;
  WEEBILL_ASSIGN_OR_RETURN(const OperatorId id, model.file.IdOf(table));
  attrs.name = id.custom;
  attrs.options.assign(op.custom_options().begin(), op.custom_options().end());
  if (const auto entries = ReadFlexOptions(op.custom_options())) {
    for (const auto& entry : *entries) ops::AddAttribute(entry, attrs);
  }
  for (const auto* side : {table.inputs(), table.outputs()}) {
    for (const int index : ToVector(side)) {
      WEEBILL_RETURN_IF_ERROR(AddStoredScale(op, index, attrs));
    }
  }
  ValueIds inputs = op.inputs();
  for (int i = 0; i < op.input_count(); ++i) {
    if (!op.has_input(i)) continue;
    WEEBILL_ASSIGN_OR_RETURN(inputs[i], op.StoredInput(i));
  }
  return op.SetOutputs(ops::AddCustom(op.builder(), *model.custom_operators,
                                      std::move(attrs), inputs,
                                      op.output_count()));
}

}  // namespace weebill::formats::tflite
