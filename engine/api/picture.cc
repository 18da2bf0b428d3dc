#include "weebill/picture.h"

#include <algorithm>

#include "engine/api/boundary.h"
#include "engine/picture/plan.h"
#include "engine/run/buffer_pool.h"

namespace weebill {

Point PictureTransform::ToFrame(Point point) const {
  return {matrix[0] * point.x + matrix[1] * point.y + matrix[2],
          matrix[3] * point.x + matrix[4] * point.y + matrix[5]};
}

Box PictureTransform::ToFrame(const Box& box) const {
  const Point first = ToFrame(Point{box.left, box.top});
  Box bounds = {first.x, first.y, first.x, first.y};
  for (const Point corner : {Point{box.right, box.top},
                             {box.left, box.bottom},
                             {box.right, box.bottom}}) {
    const Point point = ToFrame(corner);
    bounds = {std::min(bounds.left, point.x), std::min(bounds.top, point.y),
              std::max(bounds.right, point.x),
              std::max(bounds.bottom, point.y)};
  }
  return bounds;
}

Result<PictureTransform> FillPicture(const TensorInfo& input,
                                     const Picture& picture,
                                     const PictureOptions& options, void* data,
                                     size_t bytes) {
  return engine::Guard([&]() -> absl::StatusOr<PictureTransform> {
    engine::PicturePlan plan;
    WEEBILL_RETURN_IF_ERROR(PlanPicture(input, picture, options, plan));
    const TensorView tensor(input.type, plan.shape, data, bytes);
    WEEBILL_RETURN_IF_ERROR(engine::CheckView(tensor));
    for (const ops::PixelPlane& plane : plan.warp.source.planes) {
      if (engine::Overlap(data, engine::UsedBytes(tensor), plane.data,
                          plane.bytes)) {
        return graph::Invalid("the memory to fill overlaps the picture");
      }
    }
    return WritePicture(plan, static_cast<Isa>(ops::BestIsa()), data);
  });
}

}  // namespace weebill
