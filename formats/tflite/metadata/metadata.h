#ifndef WEEBILL_FORMATS_TFLITE_METADATA_METADATA_H_
#define WEEBILL_FORMATS_TFLITE_METADATA_METADATA_H_

#include <span>

#include "formats/ports.h"
#include "formats/tflite/file.h"

namespace weebill::formats::tflite {

// Fills in the mean and deviation of the main subgraph's inputs. Metadata is
// advice that a model runs without, so what is damaged counts as missing.
void ReadNormalization(const File& file, std::span<DeclaredInput> inputs);

// Fills in the labels of those `tensors` that are outputs of the main subgraph,
// from the zip archive at the end of the file.
void ReadLabels(const File& file, std::span<const int> tensors,
                std::span<graph::Port> ports);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_METADATA_METADATA_H_
