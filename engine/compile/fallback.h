#ifndef WEEBILL_ENGINE_COMPILE_FALLBACK_H_
#define WEEBILL_ENGINE_COMPILE_FALLBACK_H_

#include <string>

#include "graph/graph.h"

namespace weebill::engine {

// What keeps a node that runs a reference loop from a tuned kernel.
std::string WhyReference(const graph::Graph& graph, const graph::Node& node);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_COMPILE_FALLBACK_H_
