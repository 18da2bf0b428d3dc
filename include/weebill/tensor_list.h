#ifndef WEEBILL_TENSOR_LIST_H_
#define WEEBILL_TENSOR_LIST_H_

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "weebill/buffer_policy.h"
#include "weebill/status.h"
#include "weebill/tensor.h"

namespace weebill {

// A batch of samples of one type and rank, each with its own extents, end to
// end in one buffer. The list's shape is the only record of its samples'
// shapes, so the two cannot disagree. A call that fails changes nothing, except
// that a list is left empty when memory runs out.
class TensorList {
 public:
  // Empty. Without a policy it takes the default when it is first resized.
  TensorList() noexcept;
  explicit TensorList(const BufferPolicy& policy) noexcept;
  TensorList(TensorList&&) noexcept;
  TensorList& operator=(TensorList&&) noexcept;
  ~TensorList();

  // Sets the type, the number of samples and their shapes. The contents are
  // then unspecified. Each call is one request under the policy.
  Status Resize(ElementType type, const std::vector<Shape>& shapes);
  // Gives each sample a new shape with as many elements. It copies nothing.
  Status Reshape(const std::vector<Shape>& shapes);
  // Resizes the list to hold these samples, and copies them in.
  Status Assign(const std::vector<TensorView>& samples);

  ElementType type() const;
  size_t size() const;
  // The list's shape: one for each sample.
  std::span<const Shape> shapes() const;
  size_t capacity_bytes() const;

  // These need an index below `size()`, and last until the next `Resize`.
  TensorView operator[](size_t sample) const;
  void* mutable_data(size_t sample);

 private:
  struct Storage;

  std::optional<BufferPolicy> policy_;
  std::unique_ptr<Storage> storage_;
};

}  // namespace weebill

#endif  // WEEBILL_TENSOR_LIST_H_
