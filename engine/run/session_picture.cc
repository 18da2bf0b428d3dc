// The inputs that a session fills from pictures.

#include "absl/cleanup/cleanup.h"
#include "engine/api/boundary.h"
#include "engine/picture/plan.h"
#include "engine/run/session.h"

namespace weebill::engine {

absl::StatusOr<PictureTransform> Session::SetPicture(
    Key key, const Picture& picture, const PictureOptions& options) {
  const std::vector<TensorInfo>& inputs = entry_point().inputs;
  WEEBILL_ASSIGN_OR_RETURN(const int index, FindInput(key));
  PicturePlan plan;
  WEEBILL_RETURN_IF_ERROR(PlanPicture(inputs[index], picture, options, plan));
  const ElementType type = inputs[index].type;
  const size_t bytes = ElementSize(type) * plan.shape.element_count();
  WEEBILL_RETURN_IF_ERROR(SizePicture(index, bytes));
  void* data = entry().pictures[index].data();
  const PictureTransform transform = WritePicture(plan, model_->isa, data);
  WEEBILL_RETURN_IF_ERROR(SetInput(index, {type, plan.shape, data, bytes}));
  return transform;
}

absl::Status Session::SizePicture(int input, size_t bytes) {
  std::vector<memory::Buffer>& pictures = entry().pictures;
  while (pictures.size() <= input) pictures.emplace_back(shared_.buffers);
  memory::Buffer& buffer = pictures[input];
  // A realtime executor makes its promise about runs, so this may still grow.
  const bool frozen = shared_.buffers.frozen;
  if (bytes > buffer.capacity()) shared_.buffers.frozen = false;
  const absl::Cleanup restore = [&] { shared_.buffers.frozen = frozen; };
  // If the old block goes and no new one comes, nothing may point to it.
  const void* old = buffer.capacity() > 0 ? buffer.data() : nullptr;
  const absl::Cleanup unbind = [&] {
    if (old == nullptr || buffer.capacity() > 0) return;
    if (entry().inputs[input].data() == old) entry().has_input[input] = false;
    for (CarriedInput& carried : carried_) {
      if (!carried.start || carried.start->data() != old) continue;
      carried.start.reset();
      carried.start_is_borrowed = false;
    }
  };
  return buffer.Request(bytes);
}

void Session::TrimPictures() {
  for (Entry& each : entries_) {
    for (size_t i = 0; i < each.pictures.size(); ++i) {
      memory::Buffer& buffer = each.pictures[i];
      bool in_use = each.inputs[i].data() == buffer.data();
      for (const CarriedInput& carried : carried_) {
        in_use |= carried.start && carried.start->data() == buffer.data();
      }
      if (!in_use) buffer.Free();
    }
  }
}

}  // namespace weebill::engine
