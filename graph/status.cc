#include "graph/status.h"

#include <string>

namespace weebill::graph {

void MessagePart::AppendTo(std::string& message) const {
  switch (kind_) {
    case Kind::kLiteral:
      message += literal_;
      break;
    case Kind::kString:
      message += *string_;
      break;
    case Kind::kView:
      message += *view_;
      break;
    case Kind::kSigned:
      absl::StrAppend(&message, signed_);
      break;
    case Kind::kUnsigned:
      absl::StrAppend(&message, unsigned_);
      break;
    case Kind::kReal:
      absl::StrAppend(&message, real_);
      break;
  }
}

absl::Status MakeError(absl::StatusCode code,
                       std::initializer_list<MessagePart> parts) {
  std::string message;
  for (const MessagePart& part : parts) part.AppendTo(message);
  return absl::Status(code, message);
}

absl::Status WithContext(const absl::Status& status, std::string_view context) {
  const std::string_view message(status.message().data(),
                                 status.message().size());
  return MakeError(status.code(), {context, ": ", message});
}

}  // namespace weebill::graph
