#ifndef WEEBILL_FORMATS_TOSA_LOWERINGS_INTEGER_RELABEL_H_
#define WEEBILL_FORMATS_TOSA_LOWERINGS_INTEGER_RELABEL_H_

#include <utility>

#include "formats/tosa/lowering.h"
#include "ops/movement/reshape.h"

namespace weebill::formats::tosa {

// The same bytes in another encoding. TOSA's tensors are plain, but our
// products and pools read zero points from their operands' types.
inline Term Relabel(const LowerContext& op, const Term& x,
                    graph::Encoding encoding) {
  if (!x.ok()) return x;
  return op.builder().Add(
      ops::Reshape{}, {*x},
      {.dims = op.builder().shape(*x), .result = std::move(encoding)});
}

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_LOWERINGS_INTEGER_RELABEL_H_
