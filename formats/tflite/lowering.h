#ifndef WEEBILL_FORMATS_TFLITE_LOWERING_H_
#define WEEBILL_FORMATS_TFLITE_LOWERING_H_

// A lowering turns one TFLite operator into nodes of ours:
//
//   absl::Status LowerAdd(LowerContext& op) {
//     return op.SetActivatedOutput(
//         op.math().Apply(schema::BinaryFunction::kAdd, op.input(0),
//                         op.input(1), op.output_encoding()),
//         op.options<fb::AddOptions>().fused_activation_function());
//   }
//
//   constexpr Lowering kProductRows[] = {
//       {Builtin::ADD, LowerAdd, {2}, "float32, int8"},
//   };
//
// Errors need not name the node or the operator: the reader adds both.

#include <climits>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

// An operator's name, which <climits> defines on Android and Apple's systems.
#undef ARG_MAX

#include "formats/doc_text.h"
#include "formats/errors.h"
#include "formats/movement.h"
#include "formats/node_inputs.h"
#include "ops/graph_builder.h"
#include "schema/ops/window_generated.h"
#include "schema/tflite/options_generated.h"

namespace weebill::schema::tflite {
struct Operator;
}

namespace weebill::formats::tflite {

namespace fb = schema::tflite;
using Builtin = fb::BuiltinOperator;

using graph::Dim;
using graph::Dims;
using graph::ElementType;
using graph::Encoding;
using graph::Invalid;
using graph::kNoValue;
using graph::Shape;
using graph::TensorType;
using graph::Unsupported;
using graph::ValueId;
using graph::ValueIds;

class SubgraphReader;

// One operator of the file, with its inputs already in the graph.
//
// Quantized uint8 tensors appear as int8, and sparse constants as dense ones.
// int32 and int64 tensors, biases among them, are plain numbers, except for the
// result of QUANTIZE. A variable tensor gives its present value.
class LowerContext : public NodeInputs {
 public:
  LowerContext(SubgraphReader& reader, const fb::Operator& op, Builtin builtin,
               ValueIds inputs, std::vector<Encoding> output_encodings,
               std::span<const uint8_t> custom_options);

  // For control flow, which reads other subgraphs.
  SubgraphReader& reader() const { return reader_; }
  Builtin builtin() const { return builtin_; }

  // The plain numbers that the file stores for an input: without their scale,
  // and as uint8 if the file has them so.
  absl::StatusOr<ValueId> StoredInput(int i) const;

  // The schema's defaults if the operator has no such table. An enum field may
  // hold any number.
  template <typename T>
  const T& options() const {
    return *static_cast<const T*>(
        OptionsTable(fb::BuiltinOptionsTraits<T>::enum_value,
                     fb::BuiltinOptions2Traits<T>::enum_value));
  }
  // Not verified, and of any alignment.
  std::span<const uint8_t> custom_options() const { return custom_options_; }

  // The tensors through which an integer LSTM states its inner scales.
  int intermediate_count() const;
  absl::StatusOr<Encoding> IntermediateEncoding(int i) const;

  int output_count() const { return static_cast<int>(outputs_.size()); }
  // As the file declares it.
  const Encoding& output_encoding(int i = 0) const { return encodings_[i]; }
  // The file's own, with 1 for a dynamic extent. It may be stale or missing, so
  // it is only for what nothing else gives.
  absl::StatusOr<Shape> StoredOutputShape(int i) const;
  // The first output's, which is uint8 if the file has it so.
  absl::StatusOr<ElementType> StoredOutputElement() const;

  // Every output must be set. Its element type must be the declared one. If
  // only its scale or zero point differs, the stored numbers take on the
  // declared ones, as when LiteRT copies bytes. An error is passed through.
  absl::Status SetOutput(const absl::StatusOr<ValueId>& value, int i = 0);
  absl::Status SetOutputs(const absl::StatusOr<ValueIds>& values);
  absl::Status SetActivatedOutput(const absl::StatusOr<ValueId>& value,
                                  fb::ActivationFunctionType activation);
  const ValueIds& outputs() const { return outputs_; }

  // State input `i` as [batch, width]. LiteRT only counts its elements. A
  // variable tensor follows a batch that is dynamic, or that the caller set.
  absl::StatusOr<ValueId> ReadState(int i, const Dim& batch, const Dim& width);
  // Keeps `value` for the next run, if input `i` is a variable tensor. It has
  // that input's encoding and element count.
  absl::Status WriteState(int i, ValueId value);

 private:
  const void* OptionsTable(fb::BuiltinOptions first,
                           fb::BuiltinOptions2 second) const;

  SubgraphReader& reader_;
  const fb::Operator& op_;
  Builtin builtin_;
  std::vector<Encoding> encodings_;
  std::span<const uint8_t> custom_options_;
  ValueIds outputs_;
};

// Adds a fused activation as a node of its own, in the input's encoding.
absl::StatusOr<ValueId> AddActivation(ops::GraphBuilder& builder, ValueId input,
                                      fb::ActivationFunctionType activation);

absl::StatusOr<schema::Window> MakeWindow(fb::Padding padding, int stride,
                                          int dilation = 1);

// A vector of the file, which may be missing or misaligned.
template <typename T>
std::vector<T> ToVector(const flatbuffers::Vector<T>* values) {
  std::vector<T> copy(values == nullptr ? 0 : values->size());
  if (!copy.empty()) {
    std::memcpy(copy.data(), values->Data(), copy.size() * sizeof(T));
  }
  return copy;
}

// A builtin operator, or a custom one by its name.
struct OperatorId {
  constexpr OperatorId(Builtin code) : builtin(code) {}
  constexpr OperatorId(const char* name)
      : builtin(Builtin::CUSTOM), custom(name) {}

  Builtin builtin;
  std::string_view custom;
};

struct Lowering {
  OperatorId id;
  absl::Status (*lower)(LowerContext& op);
  Arity arity;  // The reader checks it before it calls `lower`.
  // For docs/operators.md: the types, such as "float32, int8", and any limits.
  DocText types;
  DocText notes = {};
};

// One table for each family, in `lowerings/`.
std::span<const Lowering> ProductLowerings();
std::span<const Lowering> ElementwiseLowerings();
std::span<const Lowering> ImageLowerings();
std::span<const Lowering> IndexedPoolLowerings();
std::span<const Lowering> ReduceLowerings();
std::span<const Lowering> JoiningLowerings();
std::span<const Lowering> SlicingLowerings();
std::span<const Lowering> SpaceLowerings();
std::span<const Lowering> IndexingLowerings();
std::span<const Lowering> ScatterLowerings();
std::span<const Lowering> SignalLowerings();
std::span<const Lowering> DetectionLowerings();
std::span<const Lowering> StablehloMovementLowerings();
std::span<const Lowering> BitLowerings();
std::span<const Lowering> RandomLowerings();
std::span<const Lowering> RecurrentLowerings();
std::span<const Lowering> ShapeLowerings();
std::span<const Lowering> ControlLowerings();

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_LOWERING_H_
