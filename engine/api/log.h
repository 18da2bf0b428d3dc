#ifndef WEEBILL_ENGINE_API_LOG_H_
#define WEEBILL_ENGINE_API_LOG_H_

#include <initializer_list>

#include "graph/status.h"
#include "weebill/log.h"

namespace weebill::engine {

// Whether an app listens, for messages that take work to make.
bool IsLogging();

// It takes a lock, so it is not for runs.
void Log(LogLevel level, std::initializer_list<graph::MessagePart> parts);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_API_LOG_H_
