#ifndef WEEBILL_FORMATS_TFLITE_METADATA_H_
#define WEEBILL_FORMATS_TFLITE_METADATA_H_

#include <span>

#include "formats/ports.h"
#include "formats/tflite/file.h"

namespace weebill::formats::tflite {

// Fills in the mean and deviation of the main subgraph's inputs. Metadata is
// advice that a model runs without, so what is damaged counts as missing.
void ReadNormalization(const File& file, std::span<DeclaredInput> inputs);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_METADATA_H_
