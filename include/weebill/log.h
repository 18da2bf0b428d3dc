#ifndef WEEBILL_LOG_H_
#define WEEBILL_LOG_H_

#include <functional>
#include <string>

namespace weebill {

enum class LogLevel {
  kInfo,     // What was chosen, such as the instruction set.
  kWarning,  // It works, but more slowly than it could.
};

// The message may quote names from a model, which are untrusted bytes.
using LogCallback =
    std::function<void(LogLevel level, const std::string& message)>;

// Sends the process's messages to `callback`, one at a time, on the thread that
// loads a model. Null, the default, is silence. Once this returns, the earlier
// callback gets no more. From any thread.
void SetLogCallback(LogCallback callback);

}  // namespace weebill

#endif  // WEEBILL_LOG_H_
