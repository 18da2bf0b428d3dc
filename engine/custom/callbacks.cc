#include "engine/custom/callbacks.h"

#include <algorithm>
#include <exception>
#include <new>
#include <optional>
#include <utility>

#include "absl/functional/function_ref.h"
#include "engine/api/boundary.h"
#include "engine/compile/describe.h"

namespace weebill::engine {
namespace {

static_assert(CustomOperator::kMaxTensors == ops::Custom::kMaxTensors);

// Gives each dynamic dimension a negative number of its own, so that a copy of
// it can be told. They lie far apart and far below zero, so that a sum or a
// multiple stays negative and is no copy.
class StandIns {
 public:
  int64_t NumberFor(const graph::Dim& dim) {
    if (dim.is_static()) return dim.value();
    const int64_t index = std::ranges::find(dims_, dim) - dims_.begin();
    if (index == std::ssize(dims_)) dims_.push_back(dim);
    return NumberAt(index);
  }

  std::optional<graph::Dim> DimFor(int64_t number) const {
    if (number >= 0) return number;
    for (int64_t i = 0; i < std::ssize(dims_); ++i) {
      if (number == NumberAt(i)) return dims_[i];
    }
    return std::nullopt;
  }

 private:
  static int64_t NumberAt(int64_t index) { return -1'000'003 - 1'009 * index; }

  graph::Dims dims_;
};

absl::Status CallApp(const char* what, const std::string& name,
                     absl::FunctionRef<Status()> function) {
  absl::Status status;
  try {
    status = FromPublic(function());
  } catch (const std::bad_alloc&) {
    status = FromPublic(CaughtException());
  } catch (const std::exception& exception) {
    status = absl::InternalError(exception.what());
  } catch (...) {
    status = FromPublic(CaughtException());
  }
  if (status.ok()) return status;
  return graph::WithContext(status, absl::StrCat(what, " of '", name, "'"));
}

}  // namespace

NodeCallbacks::NodeCallbacks(CustomOperator op, const schema::CustomT& attrs,
                             int inputs)
    : op_(std::move(op)),
      options_(attrs.options),
      scales_(attrs.scales.size()),
      output_count_(scales_.size() - inputs) {
  for (auto& [name, ints, floats, text] : ops::AttributesOf(attrs)) {
    attributes_.push_back(
        {std::move(name), std::move(ints), std::move(floats), std::move(text)});
  }
  for (size_t i = 0; i < scales_.size(); ++i) {
    scales_[i] = {attrs.scales[i], attrs.zero_points[i]};
  }
}

CustomCall NodeCallbacks::CallWith(std::span<const TensorView> inputs) const {
  return {inputs, std::span(scales_).first(inputs.size()),
          std::span(scales_).last(output_count_),
          std::as_bytes(std::span(options_)), attributes_};
}

absl::Status NodeCallbacks::AskShapeRule(std::span<const TensorView> inputs,
                                         std::span<OutputType> outputs) const {
  return CallApp("the shape rule", op_.name, [&] {
    Status status = op_.shape_rule(CallWith(inputs), outputs);
    for (size_t i = 0; status.ok() && i < outputs.size(); ++i) {
      const Shape& shape = outputs[i].shape;
      // Only a shape that was too long differs from its own extents.
      status =
          ToPublic(shape == Shape(shape.extents()) ? CheckValid(outputs[i].type)
                                                   : CheckValid(shape));
    }
    return status;
  });
}

absl::StatusOr<std::vector<ops::CustomResult>> NodeCallbacks::AskShapeRule(
    const graph::NodeView& in) const {
  StandIns stand_ins;
  std::vector<TensorView> inputs(in.input_count(), OmittedInput());
  for (int i = 0; i < in.input_count(); ++i) {
    if (!in.has_input(i)) continue;
    std::vector<int64_t> extents;
    for (const graph::Dim& dim : in.shape(i)) {
      extents.push_back(stand_ins.NumberFor(dim));
    }
    const graph::Constant* constant = in.constant(i);
    inputs[i] = {ToPublic(in.type(i).element), extents,
                 constant == nullptr ? nullptr : constant->data.get(),
                 constant == nullptr ? 0 : constant->bytes};
  }
  std::vector<OutputType> outputs(output_count_);
  WEEBILL_RETURN_IF_ERROR(AskShapeRule(inputs, outputs));
  std::vector<ops::CustomResult> results(outputs.size());
  for (size_t i = 0; i < outputs.size(); ++i) {
    results[i].element = FromPublic(outputs[i].type);
    for (const int64_t extent : outputs[i].shape) {
      results[i].extents.push_back(stand_ins.DimFor(extent));
    }
  }
  return results;
}

absl::Status NodeCallbacks::Run(std::span<const TensorView> inputs,
                                std::span<const OutputTensor> outputs) const {
  return CallApp("the run function", op_.name,
                 [&] { return op_.run(CallWith(inputs), outputs); });
}

}  // namespace weebill::engine
