#ifndef WEEBILL_FORMATS_ONNX_BLOCKERS_H_
#define WEEBILL_FORMATS_ONNX_BLOCKERS_H_

#include <span>

#include "formats/onnx/file/messages.h"
#include "formats/onnx/lowering.h"
#include "ops/custom/custom.h"

namespace weebill::formats::onnx {

// The version of the node's domain. A function that imports none has the
// model's. It is 0 if that has none either.
int64_t OpsetOf(const NodeMessage& node, const ModelMessage& model,
                const FunctionMessage* function);

// Null if no row covers the node's operator in this opset.
const Lowering* FindLowering(const NodeMessage& node, int64_t opset);

// Whether the app supplies the node's operator. That comes before our own, and
// before a function of the model's. It cannot be of the default domain.
bool IsRegistered(const NodeMessage& node, const ops::CustomRegistry* registry);
// The row for all such nodes.
const Lowering& RegisteredLowering();

// The words of `Lowering::attributes`.
Names AttributeWords(const Lowering& row);

// One error that lists each unknown operator, opset and attribute in these
// nodes, their subgraphs, and the functions that they call.
absl::Status CheckSupported(const ModelMessage& model,
                            std::span<const NodeMessage* const> nodes,
                            const ops::CustomRegistry* registry);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_BLOCKERS_H_
