#include "weebill/tensor_list.h"

#include <algorithm>
#include <utility>

#include "engine/api/boundary.h"
#include "engine/run/buffer_pool.h"
#include "graph/shape.h"

namespace weebill {
namespace {

absl::Status AboutSample(size_t sample, const absl::Status& status) {
  if (status.ok()) return status;
  return graph::WithContext(status, absl::StrCat("sample ", sample));
}

// The index of each sample's first element, and then the total.
absl::StatusOr<std::vector<size_t>> StartsOf(const std::vector<Shape>& shapes) {
  std::vector<size_t> starts = {0};
  for (size_t i = 0; i < shapes.size(); ++i) {
    WEEBILL_RETURN_IF_ERROR(AboutSample(i, engine::CheckValid(shapes[i])));
    if (shapes[i].rank() != shapes[0].rank()) {
      return graph::Invalid("sample ", i, " has rank ", shapes[i].rank(),
                            ", but sample 0 has rank ", shapes[0].rank());
    }
    starts.push_back(starts.back() + shapes[i].element_count());
    if (starts.back() > graph::kMaxElements) {
      return graph::TooLarge("the list has more than ", graph::kMaxElements,
                             " elements");
    }
  }
  return starts;
}

}  // namespace

struct TensorList::Storage {
  memory::BufferGroup group;
  memory::Buffer buffer{group};
  ElementType type = ElementType::kFloat32;
  std::vector<Shape> shapes;
  std::vector<size_t> starts;
};

TensorList::TensorList() noexcept = default;
TensorList::TensorList(const BufferPolicy& policy) noexcept : policy_(policy) {}
TensorList::TensorList(TensorList&&) noexcept = default;
TensorList& TensorList::operator=(TensorList&&) noexcept = default;
TensorList::~TensorList() = default;

Status TensorList::Resize(ElementType type, const std::vector<Shape>& shapes) {
  return engine::Guard([&]() -> absl::Status {
    WEEBILL_RETURN_IF_ERROR(engine::CheckValid(type));
    WEEBILL_ASSIGN_OR_RETURN(std::vector<size_t> starts, StartsOf(shapes));
    if (!storage_) {
      const Result<BufferPolicy> policy =
          policy_ ? *policy_ : BufferPolicy::Default();
      WEEBILL_RETURN_IF_ERROR(engine::FromPublic(policy.status()));
      storage_ = std::make_unique<Storage>();
      storage_->group.policy = engine::FromPublic(*policy);
    }
    storage_->shapes.clear();
    WEEBILL_RETURN_IF_ERROR(
        storage_->buffer.Request(starts.back() * ElementSize(type)));
    storage_->type = type;
    storage_->starts = std::move(starts);
    storage_->shapes = shapes;
    return absl::OkStatus();
  });
}

Status TensorList::Reshape(const std::vector<Shape>& shapes) {
  return engine::Guard([&]() -> absl::Status {
    if (shapes.size() != size()) {
      return graph::Invalid("there are ", shapes.size(),
                            " shapes, but the list has ", size(), " samples");
    }
    WEEBILL_RETURN_IF_ERROR(StartsOf(shapes).status());
    for (size_t i = 0; i < shapes.size(); ++i) {
      const Shape& old = storage_->shapes[i];
      if (shapes[i].element_count() != old.element_count()) {
        return graph::Invalid("sample ", i, " has the shape ", old.ToString(),
                              ", whose elements do not fill ",
                              shapes[i].ToString());
      }
    }
    if (storage_)
      std::copy(shapes.begin(), shapes.end(), storage_->shapes.begin());
    return absl::OkStatus();
  });
}

Status TensorList::Assign(const std::vector<TensorView>& samples) {
  return engine::Guard([&]() -> absl::Status {
    const ElementType element = samples.empty() ? type() : samples[0].type();
    std::vector<Shape> shapes;
    for (size_t i = 0; i < samples.size(); ++i) {
      const TensorView& sample = samples[i];
      WEEBILL_RETURN_IF_ERROR(AboutSample(i, engine::CheckView(sample)));
      if (sample.type() != element) {
        return graph::Invalid("sample ", i, " is ",
                              ElementTypeName(sample.type()),
                              ", but sample 0 is ", ElementTypeName(element));
      }
      if (storage_ &&
          engine::Overlap(storage_->buffer.data(), capacity_bytes(),
                          sample.data(), engine::UsedBytes(sample))) {
        return graph::Invalid("sample ", i,
                              " lies in the list that it is assigned to");
      }
      shapes.push_back(sample.shape());
    }
    WEEBILL_RETURN_IF_ERROR(engine::FromPublic(Resize(element, shapes)));
    for (size_t i = 0; i < samples.size(); ++i) {
      std::copy_n(static_cast<const std::byte*>(samples[i].data()),
                  engine::UsedBytes(samples[i]),
                  static_cast<std::byte*>(mutable_data(i)));
    }
    return absl::OkStatus();
  });
}

ElementType TensorList::type() const {
  return storage_ ? storage_->type : ElementType::kFloat32;
}

size_t TensorList::size() const { return shapes().size(); }

std::span<const Shape> TensorList::shapes() const {
  return storage_ ? storage_->shapes : std::span<const Shape>();
}

size_t TensorList::capacity_bytes() const {
  return storage_ ? storage_->buffer.capacity() : 0;
}

TensorView TensorList::operator[](size_t sample) const {
  const size_t size = ElementSize(storage_->type);
  const size_t start = storage_->starts[sample];
  return {storage_->type, storage_->shapes[sample],
          storage_->buffer.data() + start * size,
          (storage_->starts[sample + 1] - start) * size};
}

void* TensorList::mutable_data(size_t sample) {
  return const_cast<void*>((*this)[sample].data());
}

}  // namespace weebill
