#include "formats/errors.h"

#include "ops/custom/custom.h"

namespace weebill::formats {

std::string Joined(std::initializer_list<graph::MessagePart> parts) {
  std::string text;
  for (const graph::MessagePart& part : parts) part.AppendTo(text);
  return text;
}

absl::Status InNamed(const absl::Status& status, std::string_view kind,
                     std::string_view name) {
  if (status.ok()) return status;
  return graph::WithContext(status, Joined({kind, " '", name, "'"}));
}

absl::Status CheckIndex(int64_t index, size_t count, std::string_view kind) {
  if (index >= 0 && index < count) return absl::OkStatus();
  return graph::Invalid("there is no ", kind, " ", index, ": the count is ",
                        count);
}

void MissingOperators::Add(const std::string& description, bool is_custom) {
  ++counts_[description];
  has_custom_ |= is_custom;
}

absl::Status MissingOperators::status() const {
  if (counts_.empty()) return absl::OkStatus();
  std::string list;
  for (const auto& [text, count] : counts_) {
    list += Joined({list.empty() ? "" : ", ", text, " (", count,
                    count == 1 ? " node)" : " nodes)"});
  }
  if (has_custom_) list += ops::kCustomOperatorHint;
  return graph::Unsupported("the model uses unsupported operators: ", list);
}

}  // namespace weebill::formats
