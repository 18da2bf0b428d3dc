#include "formats/onnx/lowerings/math/patches.h"

#include <algorithm>

#include "formats/onnx/lowerings/math/taps.h"
#include "ops/indexing/scatter.h"

namespace weebill::formats::onnx {
namespace {

// How a block slides along one axis of a padded image.
struct Sliding {
  int64_t stride;
  int64_t dilation;
  int64_t before;
  int64_t after;

  Dim Stops(const Dim& extent, const Dim& block) const {
    return FloorDiv(extent + before + after - (block - 1) * dilation - 1,
                    stride) +
           1;
  }
};

absl::StatusOr<std::vector<Sliding>> ReadSlidings(LowerContext& op,
                                                  size_t axes) {
  const std::vector<int64_t> strides =
      op.Ints("strides", std::vector<int64_t>(axes, 1));
  const std::vector<int64_t> dilations =
      op.Ints("dilations", std::vector<int64_t>(axes, 1));
  const std::vector<int64_t> pads =
      op.Ints("pads", std::vector<int64_t>(2 * axes, 0));
  if (strides.size() != axes || dilations.size() != axes ||
      pads.size() != 2 * axes) {
    return Invalid(
        "there must be a stride, a dilation and two pads for each of ", axes,
        " axes");
  }
  std::vector<Sliding> slidings;
  for (size_t i = 0; i < axes; ++i) {
    if (std::min(strides[i], dilations[i]) < 1 ||
        std::min(pads[i], pads[axes + i]) < 0) {
      return Invalid("axis ", i, " has the stride ", strides[i],
                     ", the dilation ", dilations[i], " and the pads ", pads[i],
                     " and ", pads[axes + i], "; the least are 1, 1 and 0");
    }
    slidings.push_back({strides[i], dilations[i], pads[i], pads[axes + i]});
  }
  return slidings;
}

}  // namespace

absl::Status LowerCol2Im(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3));
  WEEBILL_ASSIGN_OR_RETURN(
      const Dims size,
      op.builder().DimsOf(op.input(1), /*may_be_negative=*/false));
  const int axes = static_cast<int>(size.size());
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<Sliding> slidings,
                           ReadSlidings(op, axes));
  Formula f(op);
  const Dims block = f.DimsOf(f.input(2), axes);
  const Expr x = f.input(0);
  Shape padded =
      MakeDims({x.extent(0), FloorDiv(x.extent(1), ElementCount(block))});
  // The pixel that each element of a block meets at each stop.
  Expr pixels = f.Sizes({0}).AddAxis();
  for (int i = 0; i < axes; ++i) {
    const Sliding& sliding = slidings[i];
    const Dim stops = sliding.Stops(size[i], block[i]);
    padded.push_back(size[i] + sliding.before + sliding.after);
    const Dim elements = pixels.extent(0);
    const Dim earlier = pixels.extent(1);
    pixels =
        (pixels.Reshape({elements, 1, earlier, 1}) * f.Size(padded.back()) +
         f.Count(block[i], ElementType::kInt64, 2) * f.Size(sliding.dilation) +
         f.Count(stops) * f.Size(sliding.stride))
            .Reshape({elements * block[i], earlier * stops});
  }
  const Expr zeros =
      x.Like(0).Broadcast({padded[0], padded[1],
                           graph::ElementCount(std::span(padded).subspan(2))});
  Expr image =
      f.Add(ops::Scatter{{.axis = 2,
                          .reduction = schema::ScatterReduction::kAdd}},
            {zeros, pixels,
             x.Reshape(
                 {padded[0], padded[1], ElementCount(block), x.extent(2)})})
          .Reshape(padded);
  for (int i = 0; i < axes; ++i)
    image = image.Slice(2 + i, slidings[i].before, size[i]);
  return f.SetOutput(image);
}

absl::Status LowerDeformConv(LowerContext& op) {
  for (const int i : {0, 1, 2}) WEEBILL_RETURN_IF_ERROR(op.ExpectRank(i, 4));
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<Sliding> slidings,
                           ReadSlidings(op, 2));
  const int64_t groups = op.Int("group", 1);
  const int64_t offset_groups = op.Int("offset_group", 1);
  const Shape& in = op.shape(0);
  const Shape& filter = op.shape(1);
  const Dims stops = MakeDims({slidings[0].Stops(in[2], filter[2]),
                               slidings[1].Stops(in[3], filter[3])});
  Formula f(op);
  f.RequireAtLeast(std::min(groups, offset_groups), 1, "the number of groups");
  if (op.has_attribute("kernel_shape") &&
      graph::ToDims(op.Ints("kernel_shape")) != Dims{filter[2], filter[3]}) {
    return Invalid("kernel_shape must be that of the weights, ",
                   graph::ToString(filter));
  }
  // Each group of offsets samples an image of its own.
  const Dim images = in[0] * offset_groups;
  const Shape samples =
      MakeDims({images, filter[2] * filter[3] * stops[0] * stops[1], 1});
  const Expr offsets =
      f.input(2).Reshape({images, filter[2], filter[3], 2, stops[0], stops[1]});
  const auto taps_along = [&](int i) {
    const Sliding& sliding = slidings[i];
    const Expr regular =
        f.Count(filter[2 + i], ElementType::kInt64, 4 - i) *
            f.Size(sliding.dilation) +
        f.Count(stops[i], ElementType::kInt64, 1 - i) * f.Size(sliding.stride) -
        f.Size(sliding.before);
    const Expr place =
        (offsets.Slice(3, i, 1) + regular.Cast(offsets.element()))
            .Reshape(samples);
    return Confined(TapsAround(place, Interpolation::kLinear), in[2 + i],
                    Outside::kZeros);
  };
  const Taps down = taps_along(0);
  Taps taps = Crossed(down, taps_along(1), in[3]);
  if (op.has_input(4))
    taps.weights = taps.weights * f.input(4).Reshape(samples);
  const Dim depth = filter[1] * filter[2] * filter[3];
  const Expr columns =
      Sampled(f.input(0).Reshape(
                  {images, FloorDiv(in[1], offset_groups), in[2], in[3]}),
              taps)
          .SwapAxes(1, 2)
          .Reshape({in[0], groups, depth, stops[0] * stops[1]});
  const Expr sums =
      MatrixProduct(
          f.input(1).Reshape({groups, FloorDiv(filter[0], groups), depth}),
          columns)
          .Reshape({in[0], filter[0], stops[0], stops[1]});
  return f.SetOutput(
      op.has_input(3) ? sums + f.input(3).Reshape({filter[0], 1, 1}) : sums);
}

}  // namespace weebill::formats::onnx
