#include "formats/ports.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "formats/errors.h"
#include "graph/status.h"

namespace weebill::formats {
namespace {

using graph::Invalid;
using graph::Port;

// For a dynamic extent other than the batch, of which the file says nothing.
constexpr int64_t kTypicalExtent = 64;
constexpr size_t kMaxChoicesListed = 24;

// A signature name wins over another tensor's own name.
int IndexOf(std::span<const Port> ports, const std::string& name) {
  auto found = std::ranges::find(ports, name, &Port::name);
  if (found == ports.end()) {
    found = std::ranges::find(ports, name, &Port::tensor_name);
  }
  return found == ports.end() ? -1 : static_cast<int>(found - ports.begin());
}

absl::Status CheckName(const std::string& name, std::span<const Port> ports,
                       std::string_view kind) {
  if (IndexOf(ports, name) >= 0) return absl::OkStatus();
  std::string choices;
  for (const Port& port :
       ports.first(std::min(ports.size(), kMaxChoicesListed))) {
    choices += Joined({choices.empty() ? "'" : ", '", port.name, "'"});
  }
  if (ports.size() > kMaxChoicesListed) {
    choices += Joined({" and ", ports.size() - kMaxChoicesListed, " more"});
  }
  return graph::MakeError(
      absl::StatusCode::kNotFound,
      {"the model has no ", kind, " named '", name, "'; it has ",
       choices.empty() ? "none" : choices.c_str()});
}

std::string SymbolName(size_t axis, size_t rank) {
  if (rank == 4) return {"nhwc"[axis]};
  return axis == 0 ? "n" : Joined({"d", axis});
}

absl::StatusOr<std::vector<int64_t>> ChosenShape(const DeclaredInput& input,
                                                 const ReadOptions& options) {
  const std::vector<int64_t>* shape = OptionFor(options.shapes, input.port);
  if (shape == nullptr) return input.shape;
  if (input.has_rank && shape->size() != input.shape.size()) {
    return Invalid("the shape given, ", graph::ToString(*shape), ", has rank ",
                   shape->size(), ", but the model's has rank ",
                   input.shape.size());
  }
  return *shape;
}

absl::StatusOr<graph::ValueId> AddFixedInput(ops::GraphBuilder& builder,
                                             const graph::Encoding& encoding,
                                             graph::Extents shape,
                                             const FixedInput& fixed) {
  const auto admits = [](int64_t extent, const graph::Dim& dim) {
    return extent == kDynamicExtent || dim == extent;
  };
  if (fixed.type.element != encoding.element ||
      !std::ranges::equal(shape, fixed.type.shape, admits)) {
    return Invalid("the constant given is ", ToString(fixed.type),
                   ", but the model takes ",
                   graph::ElementName(encoding.element),
                   graph::ToString(shape));
  }
  return builder.AddConstant({encoding, fixed.type.shape}, fixed.data);
}

absl::StatusOr<graph::ValueId> AddInputOrConstant(ops::GraphBuilder& builder,
                                                  const DeclaredInput& input,
                                                  const ReadOptions& options,
                                                  std::vector<Port>& ports) {
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<int64_t> extents,
                           ChosenShape(input, options));
  if (const FixedInput* fixed = OptionFor(options.constants, input.port)) {
    return AddFixedInput(builder, input.encoding, extents, *fixed);
  }
  graph::Shape shape = graph::ToDims(extents);
  graph::Dims symbols;
  // A rank that is too high is refused below.
  for (size_t axis = 0; axis < shape.size() && axis < graph::kMaxRank; ++axis) {
    if (extents[axis] != kDynamicExtent) continue;
    int64_t typical = axis == 0 ? 1 : kTypicalExtent;
    if (axis < input.shape.size() && input.shape[axis] > 0) {
      typical = input.shape[axis];
    }
    ops::ModuleBuilder& module = builder.module();
    const size_t known_symbols = module.module().symbols.size();
    const std::optional<graph::Dim> named =
        input.named_symbol ? input.named_symbol(axis, typical) : std::nullopt;
    shape[axis] =
        named ? *named
              : module.NewSymbol(SymbolName(axis, shape.size()), typical);
    if (module.module().symbols.size() > known_symbols) {
      symbols.push_back(shape[axis]);
    }
  }
  ports.push_back(input.port);
  return builder.AddInput(input.port.tensor_name,
                          {input.encoding, std::move(shape)}, symbols);
}

}  // namespace

absl::StatusOr<graph::ValueId> AddEntryInput(ops::GraphBuilder& builder,
                                             const DeclaredInput& input,
                                             const ReadOptions& options,
                                             std::vector<Port>& ports) {
  absl::StatusOr<graph::ValueId> value =
      AddInputOrConstant(builder, input, options, ports);
  if (value.ok()) return value;
  return InNamed(value.status(), "input", input.port.name);
}

std::vector<int> ChosenOutputs(const ReadOptions& options,
                               std::span<const Port> tensors) {
  std::vector<int> chosen;
  for (const std::string& name : options.outputs) {
    const int index = IndexOf(tensors, name);
    if (index >= 0) chosen.push_back(index);
  }
  return chosen;
}

absl::Status CheckOptionNames(const ReadOptions& options,
                              std::span<const Port> inputs,
                              std::span<const Port> tensors) {
  for (const auto& [name, shape] : options.shapes) {
    WEEBILL_RETURN_IF_ERROR(CheckName(name, inputs, "input"));
  }
  for (const auto& [name, fixed] : options.constants) {
    WEEBILL_RETURN_IF_ERROR(CheckName(name, inputs, "input"));
  }
  for (const std::string& name : options.outputs) {
    WEEBILL_RETURN_IF_ERROR(CheckName(name, tensors, "tensor"));
  }
  return absl::OkStatus();
}

}  // namespace weebill::formats
