#include "engine/custom/registry.h"

#include <algorithm>
#include <array>
#include <memory>
#include <utility>

#include "engine/compile/describe.h"
#include "engine/custom/callbacks.h"

namespace weebill::engine {
namespace {

template <typename T>
using TensorArray = std::array<T, CustomOperator::kMaxTensors>;

// It asks the shape rule before each run, so that the run function never gets
// outputs that the rule would not give, whatever a file holds.
class CustomKernel final : public ops::Kernel {
 public:
  CustomKernel(NodeCallbacks callbacks, bool gives_shapes)
      : callbacks_(std::move(callbacks)), gives_shapes_(gives_shapes) {}

  std::string_view name() const override { return "custom"; }

  ops::Steps Plan(const ops::PlanContext& /*in*/) const override {
    // It is unknown. This much has the clock read after each call.
    constexpr int64_t kAssumedCost = 20'000;
    return ops::Step{.cost = kAssumedCost};
  }

  absl::Status Run(const ops::RunContext& in,
                   ops::TileRange /*tiles*/) const override {
    TensorArray<TensorView> views;
    for (int i = 0; i < in.input_count(); ++i) {
      views[i] = in.has_input(i) ? ViewOf(in.input(i)) : OmittedInput();
    }
    const std::span inputs(views.data(), in.inputs.size());
    const size_t count = in.outputs.size();
    TensorArray<OutputType> types;
    WEEBILL_RETURN_IF_ERROR(
        callbacks_.AskShapeRule(inputs, {types.data(), count}));
    TensorArray<OutputTensor> outputs;
    for (int i = 0; i < count; ++i) {
      const ops::Tensor& output = in.output(i);
      WEEBILL_RETURN_IF_ERROR(CheckOutput(types[i], output, i));
      if (gives_shapes_)
        std::ranges::copy(types[i].shape, output.as<int64_t>());
      outputs[i] = {types[i].type, types[i].shape, output.data, output.bytes()};
    }
    if (gives_shapes_) return absl::OkStatus();
    return callbacks_.Run(inputs, {outputs.data(), count});
  }

 private:
  absl::Status CheckOutput(const OutputType& given, const ops::Tensor& output,
                           int index) const {
    const TensorView held = ViewOf(output);
    if (given.shape.valid() &&
        (gives_shapes_
             ? given.shape.rank() == output.size()
             : given.type == held.type() && given.shape == held.shape())) {
      return absl::OkStatus();
    }
    return graph::Invalid(
        "its shape rule gives ", ElementTypeName(given.type),
        given.shape.ToString(), " for output ", index,
        !given.shape.valid() ? ", which has a negative extent or is too large"
        : gives_shapes_
            ? ", but gave another rank at load"
            : absl::StrCat(", but gave ", ElementTypeName(held.type()),
                           held.shape().ToString(), " before"));
  }

  NodeCallbacks callbacks_;
  bool gives_shapes_;
};

// False if a node that a file has stored cannot have come from this rule.
bool MayBeFromRule(const schema::CustomT& attrs, const graph::Dims& dims,
                   const std::vector<ops::CustomResult>& results) {
  auto stored = dims.begin();
  for (size_t i = 0; i < results.size(); ++i) {
    if (static_cast<uint8_t>(results[i].element) != attrs.output_elements[i] ||
        results[i].extents.size() != attrs.output_ranks[i]) {
      return false;
    }
    if (attrs.gives_shapes) continue;
    for (const std::optional<graph::Dim>& extent : results[i].extents) {
      const graph::Dim& dim = *stored++;
      if (extent ? ProveEqual(*extent, dim) == graph::Proof::kNo
                 : !attrs.sized_in_run) {
        return false;
      }
    }
  }
  return true;
}

}  // namespace

const CustomOperator* Registry::Find(std::string_view name) const {
  const auto found = std::ranges::find(operators_, name, &CustomOperator::name);
  return found == operators_.end() ? nullptr : &*found;
}

absl::Status Registry::Validate() const {
  for (const CustomOperator& op : operators_) {
    if (op.name.empty() || !op.shape_rule || !op.run) {
      return graph::Invalid("the custom operator '", op.name,
                            "' needs a name, a shape rule and a run function");
    }
    if (Find(op.name) != &op) {
      return graph::Invalid("the custom operator '", op.name,
                            "' is registered twice");
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<std::vector<ops::CustomResult>> Registry::AskShapeRule(
    const schema::CustomT& attrs, const graph::NodeView& in) const {
  return NodeCallbacks(*Find(attrs.name), attrs, in.input_count())
      .AskShapeRule(in);
}

ops::KernelOr Registry::Prepare(const schema::CustomT& attrs,
                                const graph::NodeView& in) const {
  const CustomOperator* op = Find(attrs.name);
  if (op == nullptr) {
    return graph::Unsupported("the operator '", attrs.name,
                              "' is not registered", ops::kCustomOperatorHint);
  }
  NodeCallbacks callbacks(*op, attrs, in.input_count());
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<ops::CustomResult> results,
                           callbacks.AskShapeRule(in));
  if (!MayBeFromRule(attrs, in.dims(), results)) {
    return graph::Invalid(
        "its shape rule gives other outputs than when the model was "
        "converted; convert it again");
  }
  return std::make_unique<CustomKernel>(std::move(callbacks),
                                        attrs.gives_shapes);
}

}  // namespace weebill::engine
