#ifndef WEEBILL_OPS_KERNELS_PEAK_H_
#define WEEBILL_OPS_KERNELS_PEAK_H_

namespace weebill::ops {

// The multiply-adds in a second of this core's best instruction for the type,
// on registers alone. Each takes about 20 ms, and is 0 on an unknown CPU.
double MeasureFloatPeak();
double MeasureInt8Peak();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_PEAK_H_
