#include "graph/status.h"

#include <string>

namespace weebill::graph {

absl::Status MakeError(absl::StatusCode code,
                       std::initializer_list<MessagePart> parts) {
  std::string message;
  for (const MessagePart& part : parts)
    message.append(part.data(), part.size());
  return absl::Status(code, message);
}

absl::Status WithContext(const absl::Status& status, std::string_view context) {
  return MakeError(status.code(), {context, ": ", status.message()});
}

}  // namespace weebill::graph
