#include "formats/tosa/read_tosa.h"

#include <string>
#include <utility>
#include <vector>

#include "formats/ports.h"
#include "formats/tosa/block_builder.h"
#include "formats/tosa/file.h"
#include "formats/tosa/order.h"
#include "formats/tosa/program.h"

namespace weebill::formats::tosa {
namespace {

std::vector<graph::Port> PortsOf(const std::vector<const Tensor*>& tensors) {
  std::vector<graph::Port> ports;
  ports.reserve(tensors.size());
  for (const Tensor* tensor : tensors) {
    ports.push_back({std::string(tensor->name), std::string(tensor->name)});
  }
  return ports;
}

// Checks the options' names, and cuts the block down to the outputs chosen.
absl::Status ChooseOutputs(const ReadOptions& options, Block& main) {
  std::vector<const Tensor*> offered;
  if (!options.outputs.empty()) {
    for (const Tensor& tensor : main.tensors) {
      if (tensor.type != DType::SHAPE) offered.push_back(&tensor);
    }
  }
  const std::vector<graph::Port> names = PortsOf(offered);
  WEEBILL_RETURN_IF_ERROR(
      CheckOptionNames(options, PortsOf(main.inputs), names));
  if (options.outputs.empty()) return absl::OkStatus();
  main.outputs.clear();
  for (const int i : ChosenOutputs(options, names)) {
    main.outputs.push_back(offered[i]);
  }
  DropUnneeded(main);
  return absl::OkStatus();
}

Term AddMainInput(ops::GraphBuilder& builder, const Tensor& tensor,
                  const ReadOptions& options, std::vector<graph::Port>& ports) {
  const std::string name(tensor.name);
  const DeclaredInput input = {
      {name, name}, {ElementOf(tensor.type)}, tensor.shape};
  const std::vector<int64_t>* shape = OptionFor(options.shapes, input.port);
  if (shape != nullptr && *shape != tensor.shape) {
    return Unsupported("input '", name, "' cannot have the shape ",
                       graph::ToString(*shape),
                       ": a TOSA graph fixes every shape, and this one at ",
                       graph::ToString(tensor.shape));
  }
  builder.set_scope(name);
  return AddEntryInput(builder, input, options, ports);
}

}  // namespace

absl::StatusOr<graph::Module> ReadTosa(const graph::Constant& bytes,
                                       const ReadOptions& options) {
  WEEBILL_ASSIGN_OR_RETURN(File file, File::Open(bytes));
  WEEBILL_ASSIGN_OR_RETURN(const fb::Block* table, file.FindBlock("main"));
  WEEBILL_ASSIGN_OR_RETURN(Block main, file.ReadBlock(*table));
  WEEBILL_RETURN_IF_ERROR(ChooseOutputs(options, main));
  Program program(file, options.limits.max_nesting);
  WEEBILL_RETURN_IF_ERROR(program.Check(main).status());

  ops::ModuleBuilder module(options.limits);
  ops::GraphBuilder builder(module);
  graph::EntryPoint entry = {.name = "main", .outputs = PortsOf(main.outputs)};
  ValueIds inputs;
  for (const Tensor* input : main.inputs) {
    WEEBILL_ASSIGN_OR_RETURN(
        inputs.emplace_back(),
        AddMainInput(builder, *input, options, entry.inputs));
  }
  WEEBILL_ASSIGN_OR_RETURN(ValueIds outputs,
                           BlockBuilder(file, options.custom_operators)
                               .Build(main, builder, inputs));
  entry.graph = std::move(builder).Finish(std::move(outputs));
  module.module().entry_points.push_back(std::move(entry));
  module.module().requirements = NamesOf(program.needs());
  return std::move(module.module());
}

}  // namespace weebill::formats::tosa
