#ifndef WEEBILL_ENGINE_RUN_VARIABLE_STORE_H_
#define WEEBILL_ENGINE_RUN_VARIABLE_STORE_H_

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "memory/buffer.h"
#include "ops/tensor.h"

namespace weebill::engine {

// An executor's variables. Writes go to a second buffer until `Commit`, so that
// a run that fails leaves the state as it was, at the cost of no copy.
class VariableStore {
 public:
  // Nothing stands for the initial value.
  using Contents = std::optional<std::span<const std::byte>>;

  VariableStore(size_t count, memory::BufferGroup& group);

  size_t size() const { return slots_.size(); }
  Contents Get(int variable) const;
  absl::Status Set(int variable, Contents contents);
  // Copies the value out, or the initial value if its size is not the tensor's.
  void Read(int variable, const ops::Tensor& into) const;

  void Commit();
  void Rollback();

  // Makes room ahead, as far as that loses no value.
  absl::Status Reserve(int variable, size_t bytes);
  size_t capacity() const;

 private:
  struct Version {
    memory::Buffer buffer;
    std::optional<size_t> bytes;
  };
  struct Slot {
    Version committed;
    Version pending;
    bool written = false;
  };

  std::vector<Slot> slots_;
};

// Fills a tensor with the real number zero.
void FillWithZero(const ops::Tensor& tensor);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_RUN_VARIABLE_STORE_H_
