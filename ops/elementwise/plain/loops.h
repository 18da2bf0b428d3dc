#ifndef WEEBILL_OPS_ELEMENTWISE_PLAIN_LOOPS_H_
#define WEEBILL_OPS_ELEMENTWISE_PLAIN_LOOPS_H_

// Loops for masks and indices: choices, comparisons, integer arithmetic and
// casts. Memory bounds them, so the compiler's own vectors are enough.

#include <cstddef>
#include <cstdint>

#include "schema/ops/elementwise_generated.h"
#include "schema/types_generated.h"

namespace weebill::ops {

// Reads `count` elements of each operand that it has. The output overlaps none.
using PlainLoop = void (*)(const void* a, const void* b, const void* c,
                           void* output, int64_t count);

// These cover the types that are common, and give null for the rest.
PlainLoop FindSelectLoop(size_t element_size);
PlainLoop FindBinaryLoop(schema::BinaryFunction function,
                         schema::ElementType element);
PlainLoop FindCastLoop(schema::ElementType from, schema::ElementType to);

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_PLAIN_LOOPS_H_
