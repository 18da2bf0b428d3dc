#include "ops/kernels/recurrent/cell_math.h"

#include "ops/kernels/simd_table.h"

namespace weebill::ops {

WEEBILL_DEFINE_SIMD_TABLE(CellMath, CellMathTable, kCellMath)

}  // namespace weebill::ops
