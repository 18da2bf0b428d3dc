#ifndef WEEBILL_FORMATS_ONNX_FILE_MESSAGES_H_
#define WEEBILL_FORMATS_ONNX_FILE_MESSAGES_H_

// The parts of an ONNX file that we read. All text points into the file.

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include "formats/onnx/data_type.h"
#include "ops/graph_builder.h"

namespace weebill::formats::onnx {

using Names = std::vector<std::string_view>;

// A tensor's message, which is decoded only if something uses it.
struct StoredTensor {
  std::string_view message;
  bool sparse = false;
};

struct GraphMessage;

struct Attribute {
  // As the file numbers them.
  enum class Kind {
    kUndefined = 0,
    kFloat = 1,
    kInt = 2,
    kString = 3,
    kTensor = 4,
    kGraph = 5,
    kFloats = 6,
    kInts = 7,
    kStrings = 8,
    kSparseTensor = 11,
  };

  std::string_view name;
  // In a function: the caller's attribute that this stands for.
  std::string_view reference;
  Kind kind = Kind::kUndefined;
  float real = 0;
  int64_t integer = 0;
  std::string_view bytes;  // A string, or a tensor's message.
  std::vector<float> reals;
  std::vector<int64_t> integers;
  Names strings;
  std::shared_ptr<const GraphMessage> graph;
};

struct NodeMessage {
  std::string_view name;
  std::string_view domain;  // Empty for the default one.
  std::string_view op_type;
  std::string_view overload;
  Names inputs;  // One that is left out is empty.
  Names outputs;
  std::vector<Attribute> attributes;

  // As the table of lowerings has it.
  std::string OperatorName() const;
};

// An input or an output of a graph.
struct ValueInfo {
  std::string_view name;
  bool is_tensor = true;
  DataType type = DataType::kUndefined;
  bool has_rank = false;
  std::vector<int64_t> extents;  // `kDynamicExtent` where there is no number.
  Names extent_names;
};

struct GraphMessage {
  std::vector<NodeMessage> nodes;  // Each after those that make its inputs.
  std::map<std::string_view, StoredTensor> initializers;
  std::vector<ValueInfo> inputs;
  std::vector<ValueInfo> outputs;
  Names captures;  // What it takes from the graphs around it.

  // About what one reading takes, without its subgraphs and attributes' values.
  size_t reading_steps = 0;

  Names OutputNames() const;
};

// The version of each domain.
using OpsetImports = std::map<std::string_view, int64_t>;

struct FunctionMessage {
  GraphMessage body;
  std::vector<Attribute> defaults;
  Names attribute_names;  // With or without a default.
  OpsetImports opsets;
};

struct ModelMessage {
  GraphMessage graph;
  OpsetImports opsets;
  // By domain, name and overload.
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>,
           FunctionMessage>
      functions;

  // Null unless the node calls one.
  const FunctionMessage* FunctionOf(const NodeMessage& node) const;
};

absl::StatusOr<ModelMessage> ParseModel(std::string_view file,
                                        const ops::BuildLimits& limits);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_FILE_MESSAGES_H_
