#ifndef WEEBILL_FORMATS_VOLUMES_H_
#define WEEBILL_FORMATS_VOLUMES_H_

// Convolutions over volumes [batch, depth, height, width, channels].
//
// `conv` has the windows of the height and the width. `inputs` are the volumes,
// a filter of the static shape [outputs, height, width, depth, inputs / groups]
// and perhaps a bias.

#include "formats/arithmetic.h"
#include "ops/product/conv.h"
#include "ops/product/transpose_conv.h"

namespace weebill::formats {

Term AddVolumeConv(ops::GraphBuilder& builder, const ops::Conv& conv,
                   const schema::Window& depth, graph::ValueIds inputs,
                   ops::NodeArgs args = {});

// Dims: the output's depth, height and width.
Term AddVolumeConv(ops::GraphBuilder& builder, const ops::TransposeConv& conv,
                   const schema::Window& depth, graph::ValueIds inputs,
                   ops::NodeArgs args);

}  // namespace weebill::formats

#endif  // WEEBILL_FORMATS_VOLUMES_H_
