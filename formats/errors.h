#ifndef WEEBILL_FORMATS_ERRORS_H_
#define WEEBILL_FORMATS_ERRORS_H_

// The wording that the readers' errors share.

#include <cstddef>
#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <string_view>

#include "graph/status.h"

namespace weebill::formats {

// As `absl::StrCat`, with less code at each call.
std::string Joined(std::initializer_list<graph::MessagePart> parts);

// An error with "input 'x': " or the like before it. Success is passed through.
absl::Status InNamed(const absl::Status& status, std::string_view kind,
                     std::string_view name);

// Fails unless there is a `kind` with this index.
absl::Status CheckIndex(int64_t index, size_t count, std::string_view kind);

// Gathers all that a model needs and we lack, so that one error can list it.
class MissingOperators {
 public:
  // One node. If an app could supply its operator, the error says how.
  void Add(const std::string& description, bool is_custom = false);
  absl::Status status() const;

 private:
  std::map<std::string, int> counts_;
  bool has_custom_ = false;
};

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_ERRORS_H_
