#include "ops/custom/custom.h"

#include <array>
#include <utility>

namespace weebill::ops {
namespace {

constexpr size_t kLengthsPerAttribute = 4;

absl::Status CheckTensors(const NodeView& in, int64_t outputs) {
  if (in.input_count() > Custom::kMaxTensors || outputs < 1 ||
      outputs > Custom::kMaxTensors) {
    return Unsupported("it has ", in.input_count(), " inputs and ", outputs,
                       " outputs, but a custom operator needs an output, and "
                       "may have up to ",
                       Custom::kMaxTensors, " of each");
  }
  for (int i = 0; i < in.input_count(); ++i) {
    if (in.has_input(i) && in.type(i).element == ElementType::kInt4) {
      return Unsupported("input ", i,
                         " is int4, which a custom operator cannot take");
    }
  }
  return absl::OkStatus();
}

bool ListsAgree(const schema::CustomT& attrs, int inputs) {
  std::array<uint64_t, kLengthsPerAttribute> sums = {};
  for (size_t i = 0; i < attrs.attribute_lengths.size(); ++i) {
    sums[i % kLengthsPerAttribute] += attrs.attribute_lengths[i];
  }
  const size_t outputs = attrs.output_elements.size();
  return attrs.attribute_lengths.size() % kLengthsPerAttribute == 0 &&
         sums[0] + sums[1] == attrs.text.size() &&
         sums[2] == attrs.ints.size() && sums[3] == attrs.floats.size() &&
         attrs.output_ranks.size() == outputs &&
         attrs.scales.size() == inputs + outputs &&
         attrs.zero_points.size() == attrs.scales.size();
}

// Has each run ask for the extents that `results` lacks, and fills them in.
absl::Status AddShapeQuery(GraphBuilder& builder, schema::CustomT attrs,
                           const ValueIds& inputs,
                           std::vector<CustomResult>& results) {
  attrs.gives_shapes = true;
  WEEBILL_ASSIGN_OR_RETURN(const ValueIds shapes,
                           builder.AddMany(Custom{std::move(attrs)}, inputs));
  for (size_t i = 0; i < results.size(); ++i) {
    for (size_t axis = 0; axis < results[i].extents.size(); ++axis) {
      if (results[i].extents[axis]) continue;
      WEEBILL_ASSIGN_OR_RETURN(
          const Dims dims,
          builder.DimsOf(shapes[i], /*may_be_negative=*/false));
      results[i].extents[axis] = dims[axis];
    }
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<TensorTypes> Custom::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(CheckTensors(in, std::ssize(attrs.output_elements)));
  if (!ListsAgree(attrs, in.input_count())) {
    return Invalid("the lengths of its lists disagree");
  }
  int extents = 0;
  for (const int rank : attrs.output_ranks) extents += rank;
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(attrs.gives_shapes ? 0 : extents));
  TensorTypes types;
  auto next = in.dims().begin();
  for (size_t i = 0; i < attrs.output_ranks.size(); ++i) {
    const int rank = attrs.output_ranks[i];
    const auto element = static_cast<ElementType>(attrs.output_elements[i]);
    if (element >= ElementType::kInt4) {
      return Invalid("output ", i, " has the element type ",
                     int{attrs.output_elements[i]}, ", which no result may");
    }
    if (attrs.gives_shapes) {
      types.emplace_back(ElementType::kInt64, Shape{Dim(rank)});
    } else {
      types.emplace_back(element, Shape(next, next + rank));
      next += rank;
    }
  }
  return types;
}

void AddAttribute(const CustomAttribute& attribute, schema::CustomT& attrs) {
  const auto& [name, ints, floats, text] = attribute;
  for (const size_t length :
       {name.size(), text.size(), ints.size(), floats.size()}) {
    attrs.attribute_lengths.push_back(static_cast<uint32_t>(length));
  }
  absl::StrAppend(&attrs.text, name, text);
  attrs.ints.insert(attrs.ints.end(), ints.begin(), ints.end());
  attrs.floats.insert(attrs.floats.end(), floats.begin(), floats.end());
}

std::vector<CustomAttribute> AttributesOf(const schema::CustomT& attrs) {
  std::vector<CustomAttribute> attributes(attrs.attribute_lengths.size() /
                                          kLengthsPerAttribute);
  auto length = attrs.attribute_lengths.begin();
  const auto take = [&](auto& to, auto& from) {
    to.assign(from, from + *length);
    from += *length++;
  };
  const char* text = attrs.text.data();
  const int64_t* ints = attrs.ints.data();
  const float* floats = attrs.floats.data();
  for (CustomAttribute& attribute : attributes) {
    take(attribute.name, text);
    take(attribute.text, text);
    take(attribute.ints, ints);
    take(attribute.floats, floats);
  }
  return attributes;
}

absl::StatusOr<ValueIds> AddCustom(GraphBuilder& builder,
                                   const CustomRegistry& registry,
                                   schema::CustomT attrs,
                                   const ValueIds& inputs, int output_count) {
  const graph::Node probe = MakeNode(nullptr, inputs);
  const NodeView in(builder.graph(), probe);
  WEEBILL_RETURN_IF_ERROR(CheckTensors(in, output_count));
  attrs.scales.resize(inputs.size() + output_count);
  attrs.zero_points.resize(attrs.scales.size());
  WEEBILL_ASSIGN_OR_RETURN(std::vector<CustomResult> results,
                           registry.AskShapeRule(attrs, in));
  for (const CustomResult& result : results) {
    attrs.output_elements.push_back(static_cast<uint8_t>(result.element));
    attrs.output_ranks.push_back(static_cast<uint8_t>(result.extents.size()));
    for (const auto& extent : result.extents) attrs.sized_in_run |= !extent;
  }
  if (attrs.sized_in_run) {
    WEEBILL_RETURN_IF_ERROR(AddShapeQuery(builder, attrs, inputs, results));
  }
  Dims dims;
  for (const CustomResult& result : results) {
    for (const auto& extent : result.extents) dims.push_back(*extent);
  }
  return builder.AddMany(Custom{std::move(attrs)}, inputs,
                         {.dims = std::move(dims)});
}

}  // namespace weebill::ops
