#ifndef WEEBILL_OPS_REFERENCE_QUANTIZED_DYNAMIC_QUANTIZE_H_
#define WEEBILL_OPS_REFERENCE_QUANTIZED_DYNAMIC_QUANTIZE_H_

#include <cstdint>

namespace weebill::ops::reference {

// How one row is stored: round(real * factor + zero_point), with ties away from
// zero. It then stands for `scale * (stored - zero_point)`.
struct RowQuantization {
  float scale;
  float factor;
  int32_t zero_point;
};

// For values from `min` to `max`, a range that includes zero. A symmetric row
// uses -127 to 127, and any other all of int8.
RowQuantization QuantizationFor(float min, float max, bool symmetric);

// Widens `min` and `max` to take in the values. NaN is passed over.
void ExtendRange(const float* values, int64_t count, float& min, float& max);

// ONNX's rule, which has no use for the factor: a value is stored as
// round(real / scale) + zero_point, with ties to even.
RowQuantization DividingQuantizationFor(float min, float max);
void QuantizeByDivision(const float* values, int64_t count,
                        RowQuantization quantization, int8_t* output);

// NaN takes no part in the range, and is stored as -128.
RowQuantization QuantizeRow(const float* values, int64_t count, bool symmetric,
                            int8_t* output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_QUANTIZED_DYNAMIC_QUANTIZE_H_
