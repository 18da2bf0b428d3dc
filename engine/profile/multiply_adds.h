#ifndef WEEBILL_ENGINE_PROFILE_MULTIPLY_ADDS_H_
#define WEEBILL_ENGINE_PROFILE_MULTIPLY_ADDS_H_

#include <vector>

#include "graph/graph.h"
#include "ops/kernel.h"
#include "weebill/profile.h"

namespace weebill::engine {

// The products in one call of a node, by its operator's definition. Padding
// counts, and elementwise work does not.
double MultiplyAdds(const graph::Node& node, const ops::BoundNode& in);

// Whether those are products of integers. Needs a count above zero.
bool MultipliesIntegers(const ops::BoundNode& in);

// Empty unless the node is a chain.
std::vector<MemberProfile> DescribeMembers(const graph::Node& node,
                                           const ops::BoundNode& in);

}  // namespace weebill::engine

#endif  // WEEBILL_ENGINE_PROFILE_MULTIPLY_ADDS_H_
