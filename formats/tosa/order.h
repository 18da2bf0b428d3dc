#ifndef WEEBILL_FORMATS_TOSA_ORDER_H_
#define WEEBILL_FORMATS_TOSA_ORDER_H_

#include "formats/tosa/block.h"

namespace weebill::formats::tosa {

// Moves each operator after those that make its inputs. Operators that are in
// order stay so, and that is the order in which they use variables.
absl::Status OrderOperators(Block& block);

// Checks that something writes each tensor that an ordered block reads.
absl::Status CheckAllWritten(const Block& block);

// Drops the operators that neither the outputs nor a variable depend on.
void DropUnneeded(Block& block);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_ORDER_H_
