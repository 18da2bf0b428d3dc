#ifndef WEEBILL_OPS_KERNELS_INT8_TABLE_ROWS_H_
#define WEEBILL_OPS_KERNELS_INT8_TABLE_ROWS_H_

// The rows of the tables, each defined in its instruction set's file.

#include "ops/kernels/int8/depthwise.h"
#include "ops/kernels/int8/dynamic_range.h"
#include "ops/kernels/int8/gemm.h"
#include "ops/kernels/int8/int4_gemm.h"
#include "ops/kernels/int8/rescale.h"

namespace weebill::ops {

extern const Int8GemmKernel kInt8GemmPortable;
extern const Int8GemmKernel kInt8GemmNeon;
extern const Int8GemmKernel kInt8GemmNeonPairs;
extern const Int8GemmKernel kInt8GemmNeonDot;
extern const Int8GemmKernel kInt8GemmNeonI8mm;
extern const Int8GemmKernel kInt8GemmAvx2;
extern const Int8GemmKernel kInt8GemmAvx512;
extern const Int8GemmKernel kInt8GemmAvx512Vnni;

extern const Int8DepthwiseKernel kInt8DepthwisePortable;
extern const Int8DepthwiseKernel kInt8DepthwiseNeon;
extern const Int8DepthwiseKernel kInt8DepthwiseNeonDot;
extern const Int8DepthwiseKernel kInt8DepthwiseAvx2;
extern const Int8DepthwiseKernel kInt8DepthwiseAvx512;
extern const Int8DepthwiseKernel kInt8DepthwiseAvx512Vnni;

extern const Int4GemmKernel kInt4GemmPortable;
extern const Int4GemmKernel kInt4GemmNeon;
extern const Int4GemmKernel kInt4GemmNeonDot;
extern const Int4GemmKernel kInt4GemmAvx2;

extern const DynamicRangeKernel kDynamicRangePortable;
extern const DynamicRangeKernel kDynamicRangeAvx2;

extern const RescaleKernel kRescalePortable;
extern const RescaleKernel kRescaleNeon;
extern const RescaleKernel kRescaleAvx2;
extern const RescaleKernel kRescaleAvx512;

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_INT8_TABLE_ROWS_H_
