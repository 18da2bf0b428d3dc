#ifndef WEEBILL_OPS_REFERENCE_SIGNAL_SPECTRUM_H_
#define WEEBILL_OPS_REFERENCE_SIGNAL_SPECTRUM_H_

#include <complex>

#include "ops/reference/watch.h"
#include "ops/tensor.h"
#include "schema/ops/signal_generated.h"

namespace weebill::ops::reference {

// `room` holds one whole plane of the input's last two axes.
void RealFft(const Tensor& input, std::complex<double>* room,
             const Tensor& output, Watch watch = {});

// How many numbers `room` must hold, for transforms of `length`.
int64_t FourierRoom(int64_t length);
void Fourier(const Tensor& input, std::complex<double>* room,
             const Tensor& output, Watch watch = {});

void ComplexPart(schema::ComplexFunction function, const Tensor& input,
                 const Tensor& output);

}  // namespace weebill::ops::reference

#endif  // WEEBILL_OPS_REFERENCE_SIGNAL_SPECTRUM_H_
