#include "engine/api/log.h"

#include <mutex>
#include <string>
#include <utility>

namespace weebill {
namespace {

struct LogSink {
  // Recursive, so that a callback may load a model, or replace itself.
  std::recursive_mutex mutex;
  LogCallback callback;
};

LogSink& TheLogSink() {
  // Never destroyed, since other threads may load while the process exits.
  static union Immortal {
    Immortal() : sink() {}
    ~Immortal() {}
    LogSink sink;
  } immortal;
  return immortal.sink;
}

}  // namespace

void SetLogCallback(LogCallback callback) {
  LogSink& sink = TheLogSink();
  const std::lock_guard lock(sink.mutex);
  // The earlier one is destroyed after the lock is released.
  std::swap(sink.callback, callback);
}

namespace engine {

bool IsLogging() {
  LogSink& sink = TheLogSink();
  const std::lock_guard lock(sink.mutex);
  return sink.callback != nullptr;
}

void Log(LogLevel level, std::initializer_list<graph::MessagePart> parts) {
  LogSink& sink = TheLogSink();
  const std::lock_guard lock(sink.mutex);
  // A copy, which outlives the call even if it replaces itself.
  const LogCallback callback = sink.callback;
  if (!callback) return;
  std::string message;
  for (const graph::MessagePart& part : parts) part.AppendTo(message);
  callback(level, message);
}

}  // namespace engine
}  // namespace weebill
