#include "formats/onnx/file/messages.h"

#include <algorithm>
#include <utility>

#include "formats/onnx/file/node_order.h"
#include "formats/onnx/file/wire.h"
#include "formats/ports.h"

namespace weebill::formats::onnx {
namespace {

using graph::Invalid;

std::string_view PlainDomain(std::string_view domain) {
  return domain == "ai.onnx" ? std::string_view() : domain;
}

// The last field with this number, which is empty if there is none.
absl::StatusOr<Field> FindField(std::string_view message, uint32_t number) {
  Field found = {};
  WEEBILL_RETURN_IF_ERROR(ForEachField(message, [&](const Field& field) {
    if (field.number == number) found = field;
    return absl::OkStatus();
  }));
  return found;
}

absl::Status ParseOpset(std::string_view message, OpsetImports& opsets) {
  enum : uint8_t { kDomain = 1, kVersion = 2 };
  WEEBILL_ASSIGN_OR_RETURN(const Field domain, FindField(message, kDomain));
  WEEBILL_ASSIGN_OR_RETURN(const Field version, FindField(message, kVersion));
  opsets[PlainDomain(domain.bytes)] = version.integer;
  return absl::OkStatus();
}

absl::Status ParseDimension(std::string_view message, ValueInfo& info) {
  enum : uint8_t { kValue = 1, kParam = 2 };
  WEEBILL_ASSIGN_OR_RETURN(const Field value, FindField(message, kValue));
  WEEBILL_ASSIGN_OR_RETURN(const Field name, FindField(message, kParam));
  info.extents.push_back(
      value.is_varint && value.integer >= 0 ? value.integer : kDynamicExtent);
  info.extent_names.push_back(name.bytes);
  return absl::OkStatus();
}

absl::Status ParseValueInfo(std::string_view message, ValueInfo& info) {
  enum : uint8_t { kName = 1, kType = 2 };
  enum : uint8_t { kTensorType = 1 };
  enum : uint8_t { kElement = 1, kShape = 2 };
  enum : uint8_t { kDimension = 1 };
  WEEBILL_ASSIGN_OR_RETURN(const Field name, FindField(message, kName));
  WEEBILL_ASSIGN_OR_RETURN(const Field type, FindField(message, kType));
  WEEBILL_ASSIGN_OR_RETURN(const Field tensor,
                           FindField(type.bytes, kTensorType));
  WEEBILL_ASSIGN_OR_RETURN(const Field element,
                           FindField(tensor.bytes, kElement));
  WEEBILL_ASSIGN_OR_RETURN(const Field shape, FindField(tensor.bytes, kShape));
  info.name = name.bytes;
  info.is_tensor = type.bytes.empty() || tensor.number != 0;
  info.type = static_cast<DataType>(element.integer);
  info.has_rank = shape.number != 0;
  return ForEachField(shape.bytes, [&](const Field& field) {
    return field.number == kDimension ? ParseDimension(field.bytes, info)
                                      : absl::OkStatus();
  });
}

absl::Status AddInitializer(StoredTensor tensor, GraphMessage& graph) {
  enum : uint8_t { kSparseValues = 1, kName = 8 };
  Field named = {.bytes = tensor.message};
  if (tensor.sparse) {
    WEEBILL_ASSIGN_OR_RETURN(named, FindField(tensor.message, kSparseValues));
  }
  WEEBILL_ASSIGN_OR_RETURN(const Field name, FindField(named.bytes, kName));
  graph.initializers[name.bytes] = tensor;
  return absl::OkStatus();
}

// A step for each name, and more for a long one.
size_t StepsFor(const Names& names) {
  constexpr size_t kBytesPerStep = 16;
  size_t steps = 0;
  for (const std::string_view name : names)
    steps += 1 + name.size() / kBytesPerStep;
  return steps;
}

absl::Status CompleteGraph(GraphMessage& graph) {
  Names names = graph.OutputNames();
  for (const ValueInfo& input : graph.inputs) names.push_back(input.name);
  graph.reading_steps = 1 + StepsFor(names);
  for (const NodeMessage& node : graph.nodes) {
    names = UsedNames(node);
    for (const std::string_view part :
         {node.domain, node.op_type, node.overload}) {
      if (!part.empty()) names.push_back(part);
    }
    for (const Attribute& attribute : node.attributes) {
      names.push_back(attribute.name);
      if (!attribute.reference.empty()) names.push_back(attribute.reference);
    }
    // Inputs that are left out count too.
    graph.reading_steps += StepsFor(names) + StepsFor(node.outputs) +
                           std::ranges::count(node.inputs, std::string_view());
  }
  return OrderNodes(graph);
}

// Parses what may nest, and keeps to the limits.
class Parser {
 public:
  explicit Parser(const ops::BuildLimits& limits) : limits_(limits) {}

  absl::Status ParseGraph(std::string_view message, GraphMessage& graph);
  absl::Status ParseFunction(std::string_view message, ModelMessage& model);

 private:
  absl::Status ParseNode(std::string_view message, GraphMessage& graph);
  absl::Status ParseAttribute(std::string_view message, Attribute& attribute);
  absl::Status ParseSubgraph(std::string_view message, Attribute& attribute);

  ops::BuildLimits limits_;
  int depth_ = 0;
  int64_t nodes_ = 0;
};

absl::Status Parser::ParseSubgraph(std::string_view message,
                                   Attribute& attribute) {
  if (const int limit = limits_.max_nesting; depth_ >= limit) {
    return graph::TooLarge("control flow is nested more than ", limit, " deep");
  }
  const auto graph = std::make_shared<GraphMessage>();
  attribute.graph = graph;
  ++depth_;
  absl::Status status = ParseGraph(message, *graph);
  --depth_;
  return status;
}

absl::Status Parser::ParseAttribute(std::string_view message,
                                    Attribute& attribute) {
  using enum Attribute::Kind;
  enum : uint8_t { kName = 1, kType = 20, kReference = 21, kSparse = 22 };
  // The field of each kind of value has that kind's number, plus one.
  constexpr uint32_t kLastValue = 9;
  std::vector<float> real;
  int64_t stated_kind = 0;
  WEEBILL_RETURN_IF_ERROR(ForEachField(message, [&](const Field& field) {
    if (field.number == kName) attribute.name = field.bytes;
    if (field.number == kType) stated_kind = field.integer;
    if (field.number == kReference) attribute.reference = field.bytes;
    if (field.number == kSparse) {
      attribute.kind = kSparseTensor;
    } else if (field.number > kName && field.number <= kLastValue) {
      attribute.kind = static_cast<Attribute::Kind>(field.number - 1);
    } else {
      return absl::OkStatus();
    }
    if (attribute.kind == kFloat) return field.AppendTo(real);
    if (attribute.kind == kFloats) return field.AppendTo(attribute.reals);
    if (attribute.kind == kInts) return field.AppendTo(attribute.integers);
    if (attribute.kind == kGraph) return ParseSubgraph(field.bytes, attribute);
    if (attribute.kind == kStrings) {
      attribute.strings.push_back(field.bytes);
    } else if (attribute.kind == kInt) {
      attribute.integer = field.integer;
    } else {
      attribute.bytes = field.bytes;
    }
    return absl::OkStatus();
  }));
  if (!real.empty()) attribute.real = real.back();
  if (stated_kind != 0) {
    attribute.kind = static_cast<Attribute::Kind>(stated_kind);
  }
  if (attribute.name.empty()) return Invalid("an attribute has no name");
  return absl::OkStatus();
}

absl::Status Parser::ParseNode(std::string_view message, GraphMessage& graph) {
  enum : uint8_t {
    kInput = 1,
    kOutput = 2,
    kName = 3,
    kOpType = 4,
    kAttribute = 5,
    kDomain = 7,
    kOverload = 8,
  };
  if (++nodes_ > limits_.max_nodes) {
    return graph::TooLarge("the model has more than ", limits_.max_nodes,
                           " nodes, which is the limit");
  }
  NodeMessage& node = graph.nodes.emplace_back();
  WEEBILL_RETURN_IF_ERROR(ForEachField(message, [&](const Field& field) {
    if (field.number == kInput) node.inputs.push_back(field.bytes);
    if (field.number == kOutput) node.outputs.push_back(field.bytes);
    if (field.number == kName) node.name = field.bytes;
    if (field.number == kOpType) node.op_type = field.bytes;
    if (field.number == kDomain) node.domain = PlainDomain(field.bytes);
    if (field.number == kOverload) node.overload = field.bytes;
    return field.number == kAttribute
               ? ParseAttribute(field.bytes, node.attributes.emplace_back())
               : absl::OkStatus();
  }));
  while (!node.inputs.empty() && node.inputs.back().empty()) {
    node.inputs.pop_back();
  }
  // By convention these are notes that tools leave for themselves.
  std::erase_if(node.attributes, [](const Attribute& attribute) {
    return attribute.name.starts_with("__");
  });
  if (node.op_type.empty()) return Invalid("a node has no operator");
  return absl::OkStatus();
}

absl::Status Parser::ParseGraph(std::string_view message, GraphMessage& graph) {
  enum : uint8_t {
    kNode = 1,
    kInitializer = 5,
    kInput = 11,
    kOutput = 12,
    kSparseInitializer = 15,
  };
  WEEBILL_RETURN_IF_ERROR(ForEachField(message, [&](const Field& field) {
    switch (field.number) {
      case kNode:
        return ParseNode(field.bytes, graph);
      case kInitializer:
      case kSparseInitializer:
        return AddInitializer({field.bytes, field.number != kInitializer},
                              graph);
      case kInput:
        return ParseValueInfo(field.bytes, graph.inputs.emplace_back());
      case kOutput:
        return ParseValueInfo(field.bytes, graph.outputs.emplace_back());
      default:
        return absl::OkStatus();
    }
  }));
  return CompleteGraph(graph);
}

absl::Status Parser::ParseFunction(std::string_view message,
                                   ModelMessage& model) {
  enum : uint8_t {
    kName = 1,
    kInput = 4,
    kOutput = 5,
    kAttributeName = 6,
    kNode = 7,
    kOpset = 9,
    kDomain = 10,
    kDefault = 11,
    kOverload = 13,
  };
  FunctionMessage function;
  GraphMessage& body = function.body;
  NodeMessage call;
  WEEBILL_RETURN_IF_ERROR(ForEachField(message, [&](const Field& field) {
    if (field.number == kName) call.op_type = field.bytes;
    if (field.number == kDomain) call.domain = PlainDomain(field.bytes);
    if (field.number == kOverload) call.overload = field.bytes;
    if (field.number == kInput) body.inputs.push_back({field.bytes});
    if (field.number == kOutput) body.outputs.push_back({field.bytes});
    if (field.number == kAttributeName) {
      function.attribute_names.push_back(field.bytes);
    }
    if (field.number == kNode) return ParseNode(field.bytes, body);
    if (field.number == kOpset) return ParseOpset(field.bytes, function.opsets);
    return field.number == kDefault
               ? ParseAttribute(field.bytes, function.defaults.emplace_back())
               : absl::OkStatus();
  }));
  for (const Attribute& attribute : function.defaults) {
    function.attribute_names.push_back(attribute.name);
  }
  std::ranges::sort(function.attribute_names);
  WEEBILL_RETURN_IF_ERROR(CompleteGraph(body));
  if (!model.functions
           .try_emplace({call.domain, call.op_type, call.overload},
                        std::move(function))
           .second) {
    return Invalid("the function ", call.OperatorName(), " is defined twice");
  }
  return absl::OkStatus();
}

}  // namespace

std::string NodeMessage::OperatorName() const {
  std::string whole(domain);
  if (!whole.empty()) whole += '.';
  return whole.append(op_type);
}

Names GraphMessage::OutputNames() const {
  Names names;
  for (const ValueInfo& output : outputs) names.push_back(output.name);
  return names;
}

const FunctionMessage* ModelMessage::FunctionOf(const NodeMessage& node) const {
  const auto found = functions.find({node.domain, node.op_type, node.overload});
  return found == functions.end() ? nullptr : &found->second;
}

absl::StatusOr<ModelMessage> ParseModel(std::string_view file,
                                        const ops::BuildLimits& limits) {
  enum : uint8_t { kGraph = 7, kOpset = 8, kFunction = 25 };
  ModelMessage model;
  Parser parser(limits);
  int graphs = 0;
  WEEBILL_RETURN_IF_ERROR(ForEachField(file, [&](const Field& field) {
    if (field.number == kOpset) return ParseOpset(field.bytes, model.opsets);
    if (field.number == kFunction) {
      return parser.ParseFunction(field.bytes, model);
    }
    if (field.number != kGraph || ++graphs > 1) return absl::OkStatus();
    return parser.ParseGraph(field.bytes, model.graph);
  }));
  if (graphs != 1 || model.opsets.empty()) {
    return Invalid(
        "the file is truncated, or is a protocol buffer but no ONNX model: it "
        "has ",
        graphs, " graphs and ", model.opsets.size(), " opsets");
  }
  return model;
}

}  // namespace weebill::formats::onnx
