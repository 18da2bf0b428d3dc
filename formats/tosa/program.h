#ifndef WEEBILL_FORMATS_TOSA_PROGRAM_H_
#define WEEBILL_FORMATS_TOSA_PROGRAM_H_

#include <string_view>

#include "formats/tosa/block.h"
#include "formats/tosa/checks/needs.h"
#include "formats/tosa/file.h"
#include "graph/hash_map.h"

namespace weebill::formats::tosa {

// Checks a block and all that it calls, whether or not they would ever run. It
// owns the blocks that are called.
class Program {
 public:
  Program(File& file, int max_nesting)
      : file_(file), max_nesting_(max_nesting) {}

  // Fills in the operators' `callees` and the tensors' `writer`. Returns how
  // deeply control flow is nested inside the block.
  absl::StatusOr<int> Check(Block& block, int depth = 0);

  Needs needs() const { return needs_; }

 private:
  struct Callee {
    Block block;
    bool entered = false;
    int nesting = -1;  // Until it has been checked.
  };

  absl::Status CheckNesting(int depth) const;
  absl::StatusOr<int> CheckWithCallees(Operator& op, int depth);
  absl::StatusOr<Callee*> ReadCallee(std::string_view name);
  absl::StatusOr<int> CheckCallee(Callee& callee, int depth);

  File& file_;
  int max_nesting_;
  graph::HashMap<const fb::Block*, Callee> callees_;
  Needs needs_ = kEitherProfile;
};

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_PROGRAM_H_
