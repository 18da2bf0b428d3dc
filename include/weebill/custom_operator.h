#ifndef WEEBILL_CUSTOM_OPERATOR_H_
#define WEEBILL_CUSTOM_OPERATOR_H_

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "weebill/status.h"
#include "weebill/tensor.h"

namespace weebill {

// A named setting of a node. A single number is a list of one.
struct Attribute {
  std::string name;
  std::vector<int64_t> ints;
  std::vector<float> floats;
  std::string text;
};

// real = scale * (stored - zero_point). The scale is 0 for a tensor that does
// not have exactly one.
struct TensorScale {
  float scale = 0;
  int32_t zero_point = 0;
};

// One use of a custom operator in a model. It is valid during the callback.
// All of it comes from the model's file, so check whatever you rely on.
struct CustomCall {
  std::span<const TensorView>
      inputs;  // One that is left out has the shape [0].
  std::span<const TensorScale> input_scales;
  std::span<const TensorScale> output_scales;
  // A TFLite node's custom options, or TOSA's `implementation_attrs`.
  std::span<const std::byte> options;
  // An ONNX node's attributes, or the entries of TFLite options that are a
  // FlexBuffer map.
  std::span<const Attribute> attributes;
};

struct OutputType {
  ElementType type = ElementType::kFloat32;
  Shape shape;
};

struct OutputTensor {
  ElementType type = ElementType::kFloat32;
  Shape shape;
  void* data = nullptr;
  size_t bytes = 0;
};

// An operator that the app supplies. Both functions may be called from any
// thread, and from several at once. An exception from one becomes an error.
struct CustomOperator {
  // Of a node's inputs, and again of its outputs.
  static constexpr int kMaxTensors = 32;

  // A TFLite custom code, or an ONNX or TOSA domain and name: "com.me.Swish".
  std::string name;
  // Checks the inputs, and gives each output's type and shape. It is called at
  // load, where an extent that is not known yet is negative and an input's
  // `data()` may be null, and before each run, with all of both. An output's
  // extent may be a copy of an input's, known or not. For any other that cannot
  // be told at load, give `kDynamic`.
  std::function<Status(const CustomCall& call, std::span<OutputType> outputs)>
      shape_rule;
  // Fills the outputs, which have the shapes that the rule gave.
  std::function<Status(const CustomCall& call,
                       std::span<const OutputTensor> outputs)>
      run;
};

}  // namespace weebill

#endif  // WEEBILL_CUSTOM_OPERATOR_H_
