#ifndef WEEBILL_OPS_DETECTION_DETECT_H_
#define WEEBILL_OPS_DETECTION_DETECT_H_

#include "ops/operator.h"
#include "schema/ops/detection_generated.h"

namespace weebill::ops {

// The end of a single-shot detector: decodes its boxes, and chooses among them.
//
// Inputs: codes [batch, anchors, 4 or more], scores [batch, anchors, classes],
// and anchors [anchors, 4] as centre y, centre x, height and width.
// Outputs: boxes [batch, n, 4] as top, left, bottom and right; classes and
// scores [batch, n]; and the number of detections [batch]. All are float32, and
// zero where nothing was found.
struct Detect {
  static constexpr std::string_view kName = "Detect";

  schema::DetectT attrs;

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// Chooses boxes, best first, and drops those that overlap a chosen one.
//
// Inputs, in float32: boxes [n, 4] as two corners; scores [n]; the overlap that
// drops a box; the score that a box must exceed; and, optionally, a sigma with
// which smaller overlaps lower scores. Dims: the most to choose.
// Outputs: that many int32 indices and their scores, which are zero past the
// count; and the count, an int32 scalar.
struct SuppressBoxes {
  static constexpr std::string_view kName = "SuppressBoxes";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

// The same for each class of each image, whose boxes all classes share.
//
// Inputs, in float32: boxes [batch, n, 4]; scores [batch, classes, n]; the
// greatest overlap that is allowed; and the score that a box must exceed, or
// NaN for none. Dims: the most to choose for a class. Outputs, in int64: room
// for all rows of image, class and box, which are zero past the count; and the
// count, a scalar.
struct SuppressByClass {
  static constexpr std::string_view kName = "SuppressByClass";

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
  KernelOr Prepare(const PrepareContext& in) const;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_DETECTION_DETECT_H_
