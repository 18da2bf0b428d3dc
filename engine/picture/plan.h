#ifndef WEEBILL_ENGINE_PICTURE_PLAN_H_
#define WEEBILL_ENGINE_PICTURE_PLAN_H_

// Checks a picture, an input and the options, and turns them into a `Warp`.

#include <array>

#include "absl/status/status.h"
#include "ops/kernels/picture/warp.h"
#include "weebill/info.h"
#include "weebill/isa.h"
#include "weebill/picture.h"
#include "weebill/tensor.h"

namespace weebill::engine {

// Of red, green and blue in grey.
inline constexpr std::array<float, 3> kGreyWeights = {0.299F, 0.587F, 0.114F};

struct PicturePlan {
  ops::Warp warp;
  Shape shape;  // The input's.
};

absl::Status PlanPicture(const TensorInfo& input, const Picture& picture,
                         const PictureOptions& options, PicturePlan& plan);

// `data` holds a tensor of the plan's shape.
PictureTransform WritePicture(const PicturePlan& plan, Isa isa, void* data);

// In source.cc. Checks the planes, and finds how they make 1 or 3 channels.
absl::Status PlanSource(const Picture& picture, int channels,
                        ChannelOrder order, ops::WarpSource& source);

// In geometry.cc. The input's width and height may be `kDynamic`.
absl::Status PlanGeometry(const Picture& picture, const PictureOptions& options,
                          int64_t width, int64_t height,
                          ops::WarpGeometry& geometry);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_PICTURE_PLAN_H_
