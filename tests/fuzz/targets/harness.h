#ifndef WEEBILL_TESTS_FUZZ_TARGETS_HARNESS_H_
#define WEEBILL_TESTS_FUZZ_TARGETS_HARNESS_H_

// What the targets share.

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string_view>
#include <vector>

#include "tests/fuzz/mutation/dice.h"
#include "weebill/model.h"

namespace weebill::fuzz {

// These keep each execution short.
inline constexpr Limits kTightLimits = {.max_memory_bytes = 512 << 10,
                                        .max_folded_bytes = 128 << 10,
                                        .max_nodes = 1000,
                                        .max_nesting = 4};
inline constexpr std::chrono::milliseconds kRunTimeout{100};

// Aborts with the promise, unless it was kept.
void Require(bool kept, std::string_view promise);

// A call may fail, but has to say why. Returns whether it succeeded.
bool Succeeded(const Status& status);

// Reads all of a tensor, and compares it with what the model says of it.
void CheckTensor(const TensorView& tensor, const TensorInfo& info);
// The same, for each output of the last run.
void CheckOutputs(const Executor& executor);

// With this extent for each dynamic dimension.
Shape ShapeOf(const TensorInfo& info, int64_t extent);

// Owns exactly the bytes that its shape needs, unless that is too many. Then it
// has none, and will be refused.
class MadeUpTensor {
 public:
  // Tame numbers are small, so as to pass for indices and sizes.
  MadeUpTensor(ElementType type, const Shape& shape, bool tame, Dice& dice);

  TensorView view() const {
    return {type_, shape_, bytes_.data(), bytes_.size()};
  }
  std::vector<char>& bytes() { return bytes_; }

 private:
  ElementType type_;
  Shape shape_;
  std::vector<char> bytes_;
};

}  // namespace weebill::fuzz

#endif  // WEEBILL_TESTS_FUZZ_TARGETS_HARNESS_H_
