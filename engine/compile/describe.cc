#include "engine/compile/describe.h"

#include <string>

#include "engine/compile/fallback.h"
#include "ops/custom/custom.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/product/chain.h"

namespace weebill::engine {
namespace {

// The schema spells them "kAdd".
std::string FunctionName(schema::UnaryFunction function) {
  return std::string(schema::EnumNameUnaryFunction(function)).erase(0, 1);
}
std::string FunctionName(schema::BinaryFunction function) {
  return std::string(schema::EnumNameBinaryFunction(function)).erase(0, 1);
}

std::string KernelName(const ProgramNode& node) {
  if (node.kind == ProgramNode::Kind::kView) return "view";
  return node.kernel ? std::string(node.kernel->name()) : "engine";
}

std::vector<TensorInfo> DescribeValues(const graph::Graph& graph,
                                       const graph::ValueIds& ids) {
  std::vector<TensorInfo> infos;
  for (const ValueId id : ids) {
    if (id != kNoValue) infos.push_back(DescribeValue(graph.values[id]));
  }
  return infos;
}

void AppendNodes(const Program& program, int depth,
                 std::vector<NodeInfo>& infos) {
  for (size_t i = 0; i < program.nodes.size(); ++i) {
    const graph::Node& node = program.graph.nodes[i];
    NodeInfo& info = infos.emplace_back(
        NodeInfo{node.name, OperatorName(node), KernelName(program.nodes[i]),
                 DescribeValues(program.graph, node.inputs),
                 DescribeValues(program.graph, node.outputs), depth,
                 program.nodes[i].source_names});
    if (node.why_not_fused != nullptr) info.why_not_fused = node.why_not_fused;
    if (info.kernel.find("reference") != std::string::npos) {
      info.why_reference = program.wants_reference
                               ? "the reference path was asked for"
                               : WhyReference(program.graph, node);
    }
    for (const Program& subprogram : program.nodes[i].subprograms) {
      AppendNodes(subprogram, depth + 1, infos);
    }
  }
}

}  // namespace

std::string OperatorName(const graph::Node& node) {
  std::string name(node.op->name());
  if (const auto* chain = ops::As<ops::Chain>(node)) {
    for (const graph::Node& member : chain->members) {
      name += (&member == chain->members.data() ? "(" : ", ") +
              OperatorName(member);
    }
    return name + ")";
  }
  if (const auto* custom = ops::As<ops::Custom>(node))
    return custom->attrs.name;
  if (const auto* unary = ops::As<ops::Unary>(node)) {
    name = FunctionName(unary->attrs.function);
  } else if (const auto* binary = ops::As<ops::Binary>(node)) {
    name = FunctionName(binary->attrs.function);
  }
  if (const ops::Epilogue* epilogue = ops::OpOf(node).epilogue()) {
    for (const ops::EpilogueStage& stage : epilogue->stages) {
      if (stage.fixed_point != nullptr) {
        name.append("+").append(stage.fixed_point->name());
        continue;
      }
      const bool unary = stage.operand == ops::EpilogueStage::Operand::kNone;
      name += "+" +
              (unary ? FunctionName(stage.unary) : FunctionName(stage.binary));
    }
  }
  return name;
}

TensorInfo DescribeTensor(const std::string& name,
                          const graph::TensorType& type) {
  TensorInfo info = {name, name, ToPublic(type.element)};
  for (const graph::Dim& dim : type.shape) {
    info.shape.push_back(
        {dim.is_static() ? dim.value() : kDynamic, dim.ToString()});
  }
  if (const auto& own = type.quantization) {
    info.quantization = {own->scales, own->zero_points, own->axis,
                         own->block_size};
  }
  return info;
}

TensorInfo DescribeValue(const graph::Value& value) {
  TensorInfo info = DescribeTensor(value.name, value.type);
  info.is_constant = value.constant.has_value();
  return info;
}

std::vector<NodeInfo> DescribeNodes(const Program& program) {
  std::vector<NodeInfo> infos;
  AppendNodes(program, 0, infos);
  return infos;
}

}  // namespace weebill::engine
