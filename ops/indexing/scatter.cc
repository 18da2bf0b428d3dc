#include "ops/indexing/scatter.h"

#include <cstring>
#include <span>
#include <vector>

#include "ops/indexing/lookup.h"
#include "ops/indexing/range.h"
#include "ops/movement/broadcast.h"
#include "ops/movement/checks.h"
#include "ops/movement/reshape.h"
#include "ops/reference/indexing/indexing.h"
#include "ops/reference/movement/movement.h"
#include "ops/reference/movement/positions.h"
#include "ops/serial_kernel.h"

namespace weebill::ops {
namespace {

using schema::ScatterReduction;

// A kernel whose `update` changes output 0, once that holds input 0.
std::unique_ptr<Kernel> MakeUpdatingKernel(
    std::function<absl::Status(const RunContext&)> update,
    const char* name = "reference") {
  return MakeSerialKernel(
      [update = std::move(update)](const RunContext& run) {
        if (run.input(0).data != run.output().data) {
          reference::CopyElements(run.input(0), 0, run.output(), 0,
                                  run.output().size());
        }
        return update(run);
      },
      {.name = name, .aliasing = {.in_place_inputs = {0}}});
}

// Indices that count up by one.
struct IndexRun {
  int64_t first;
  int64_t count;
};

// Exporters spell an assignment to a slice as a list of every position in it.
// Gives nothing unless the indices are constant, and all within a static axis.
std::vector<IndexRun> ConstantRuns(const PrepareContext& in, int axis) {
  const Constant* constant = in.constant(1);
  const Dim& extent = in.shape(0)[axis];
  if (constant == nullptr || !extent.is_static()) return {};
  const reference::Indices indices(
      {const_cast<void*>(constant->data.get()), {}, &in.type(1)});
  std::vector<IndexRun> runs;
  const int64_t count = graph::ElementCount(in.shape(1)).value();
  for (int64_t i = 0; i < count; ++i) {
    const int64_t index = indices[i];
    if (index < 0 || index >= extent.value()) return {};
    if (runs.empty() || runs.back().first + runs.back().count != index)
      runs.push_back({index, 0});
    ++runs.back().count;
  }
  return runs;
}

void ReplaceRuns(const RunContext& in, int axis,
                 std::span<const IndexRun> runs) {
  const Extents shape = in.output().shape;
  const int64_t bytes = ElementCount(shape.subspan(axis + 1)) *
                        ElementSize(in.output().element());
  const auto* update = in.input(2).as<const std::byte>();
  auto* row = in.output().as<std::byte>();
  for (int64_t rows = ElementCount(shape.first(axis)); rows > 0; --rows) {
    for (const IndexRun& run : runs) {
      std::memmove(row + run.first * bytes, update, run.count * bytes);
      update += run.count * bytes;
    }
    row += shape[axis] * bytes;
  }
}

absl::Status CheckReduction(const InferContext& in,
                            ScatterReduction reduction) {
  using enum ElementType;
  switch (reduction) {
    case ScatterReduction::kReplace:
      return absl::OkStatus();
    case ScatterReduction::kMultiply:
      if (in.type(0).quantized()) {
        return Unsupported("a product needs numbers that are not quantized");
      }
      [[fallthrough]];
    case ScatterReduction::kAdd:
      return in.ExpectElement(0, {kFloat32, kInt8, kUint8, kInt32, kInt64});
    case ScatterReduction::kMinimum:
    case ScatterReduction::kMaximum:
      return in.ExpectElement(0,
                              {kFloat32, kInt8, kUint8, kInt32, kInt64, kBool});
  }
  return Invalid("the reduction is ", static_cast<int>(reduction),
                 ", but must be at most ",
                 static_cast<int>(ScatterReduction::MAX));
}

}  // namespace

absl::StatusOr<TensorTypes> Scatter::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 0));
  WEEBILL_RETURN_IF_ERROR(ExpectIndices(in, 1));
  WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in, 2, 0));
  WEEBILL_RETURN_IF_ERROR(CheckReduction(in, attrs.reduction));
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(attrs.axis, in.rank(0)));
  Shape updates = in.shape(0);
  updates.insert(updates.erase(updates.begin() + axis), in.shape(1).begin(),
                 in.shape(1).end());
  WEEBILL_RETURN_IF_ERROR(ExpectShape(in, 2, updates, "the updates"));
  return TensorTypes{in.type(0)};
}

// Converters merge axes by a product over segments of a shape.
std::optional<Dims> Scatter::Evaluate(const NodeView& in) const {
  std::optional<Dims> result = KnownElements(in.input(0));
  const std::optional<Dims> indices = KnownElements(in.input(1));
  const std::optional<Dims> updates = KnownElements(in.input(2));
  if (attrs.reduction != ScatterReduction::kMultiply || in.rank(0) != 1 ||
      !result || !indices || !updates) {
    return std::nullopt;
  }
  for (size_t i = 0; i < indices->size(); ++i) {
    const Dim& index = (*indices)[i];
    if (!index.is_static() || index.value() < 0 ||
        index.value() >= std::ssize(*result)) {
      return std::nullopt;
    }
    (*result)[index.value()] *= (*updates)[i];
  }
  return result;
}

KernelOr Scatter::Prepare(const PrepareContext& in) const {
  schema::ScatterT resolved = attrs;
  WEEBILL_ASSIGN_OR_RETURN(resolved.axis,
                           graph::ResolveAxis(attrs.axis, in.rank(0)));
  if (attrs.reduction == ScatterReduction::kReplace && !in.wants_reference()) {
    if (auto runs = ConstantRuns(in, resolved.axis); !runs.empty()) {
      return MakeUpdatingKernel(
          [runs = std::move(runs),
           axis = resolved.axis](const RunContext& run) {
            ReplaceRuns(run, axis, runs);
            return absl::OkStatus();
          },
          "scatter runs");
    }
  }
  return MakeUpdatingKernel([resolved](const RunContext& run) {
    return reference::Scatter(resolved, run.input(1), run.input(2),
                              run.output());
  });
}

absl::StatusOr<TensorTypes> UpdateSlice::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 0));
  WEEBILL_RETURN_IF_ERROR(ExpectSameEncoding(in, 1, 0));
  WEEBILL_RETURN_IF_ERROR(in.ExpectRank(1, in.rank(0)));
  WEEBILL_RETURN_IF_ERROR(ExpectIndices(in, 2));
  WEEBILL_RETURN_IF_ERROR(ExpectShape(in, 2, {in.rank(0)}, "the starts"));
  for (int axis = 0; axis < in.rank(0); ++axis) {
    WEEBILL_RETURN_IF_ERROR(
        in.RequireAtLeast(in.shape(0)[axis], in.shape(1)[axis],
                          absl::StrCat("the extent of updated axis ", axis)));
  }
  return TensorTypes{in.type(0)};
}

KernelOr UpdateSlice::Prepare(const PrepareContext& /*in*/) const {
  return MakeUpdatingKernel([](const RunContext& run) {
    reference::UpdateSlice(run.input(1), run.input(2), run.output());
    return absl::OkStatus();
  });
}

absl::StatusOr<TensorTypes> OneHot::Infer(InferContext& in) const {
  WEEBILL_RETURN_IF_ERROR(in.ExpectInputs(3));
  WEEBILL_RETURN_IF_ERROR(in.ExpectDims(1));
  WEEBILL_RETURN_IF_ERROR(ExpectIndices(in, 0));
  WEEBILL_RETURN_IF_ERROR(ExpectMovable(in, 1));
  WEEBILL_RETURN_IF_ERROR(ExpectSingleValue(in, 1, 2));
  WEEBILL_RETURN_IF_ERROR(ExpectSingleValue(in, 2, 1));
  WEEBILL_RETURN_IF_ERROR(in.RequireAtLeast(in.dims()[0], 0, "the depth"));
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(attrs.axis, in.rank(0) + 1));
  Shape shape = in.shape(0);
  shape.insert(shape.begin() + axis, in.dims()[0]);
  return TensorTypes{{in.type(1).encoding(), std::move(shape)}};
}

KernelOr OneHot::Prepare(const PrepareContext& in) const {
  WEEBILL_ASSIGN_OR_RETURN(const int axis,
                           graph::ResolveAxis(attrs.axis, in.rank(0) + 1));
  return MakeSerialKernel([axis](const RunContext& run) {
    reference::OneHot(run.input(0), axis, run.input(1), run.input(2),
                      run.output());
    return absl::OkStatus();
  });
}

absl::StatusOr<ValueId> AddScatterNd(GraphBuilder& builder, ValueId base,
                                     ValueId positions, ValueId updates,
                                     ScatterReduction reduction,
                                     const schema::FlattenIndicesT& rule) {
  WEEBILL_ASSIGN_OR_RETURN(const FlatAccess flat,
                           AddFlatAccess(builder, base, positions, rule));
  Scatter scatter;
  scatter.attrs.reduction = reduction;
  scatter.attrs.skip_negative = rule.skip_outside;
  WEEBILL_ASSIGN_OR_RETURN(
      const ValueId result,
      builder.Add(scatter, {flat.tensor, flat.indices, updates}));
  return AddReshape(builder, result, builder.shape(base));
}

absl::StatusOr<ValueId> AddDilate(GraphBuilder& builder, ValueId input,
                                  const Dims& dilations, ValueId fill) {
  Shape shape = builder.shape(input);
  if (dilations.size() != shape.size()) {
    return Invalid("there are ", dilations.size(), " dilations, but ",
                   shape.size(), " axes");
  }
  WEEBILL_ASSIGN_OR_RETURN(fill, AddReshape(builder, fill, {}));
  for (int axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    const Dim& dilation = dilations[axis];
    if (dilation == 1) continue;
    WEEBILL_RETURN_IF_ERROR(builder.RequireAtLeast(dilation, 1, "a dilation"));
    WEEBILL_ASSIGN_OR_RETURN(const ValueId places,
                             AddIndexRange(builder, 0, dilation, shape[axis]));
    shape[axis] = Max((shape[axis] - 1) * dilation + 1, 0);
    WEEBILL_ASSIGN_OR_RETURN(const ValueId base,
                             AddBroadcast(builder, fill, shape));
    Scatter scatter;
    scatter.attrs.axis = axis;
    WEEBILL_ASSIGN_OR_RETURN(input,
                             builder.Add(scatter, {base, places, input}));
  }
  return input;
}

}  // namespace weebill::ops
