#ifndef WEEBILL_FORMATS_TERM_H_
#define WEEBILL_FORMATS_TERM_H_

#include "absl/status/statusor.h"
#include "graph/graph.h"

namespace weebill::formats {

// A value, or the first error on the way to it.
using Term = absl::StatusOr<graph::ValueId>;

// A parameter that takes a `Term` or a value. Unlike `const Term&`, it leaves
// the caller nothing to destroy, which adds up over all lowerings.
class TermRef {
 public:
  TermRef(const Term& term) : term_(&term) {}
  TermRef(graph::ValueId value) : value_(value) {}

  bool ok() const { return term_ == nullptr || term_->ok(); }
  // Needs `ok()`.
  graph::ValueId operator*() const {
    return term_ != nullptr ? **term_ : value_;
  }
  Term term() const { return term_ != nullptr ? *term_ : Term(value_); }

 private:
  const Term* term_ = nullptr;
  graph::ValueId value_ = graph::kNoValue;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_TERM_H_
