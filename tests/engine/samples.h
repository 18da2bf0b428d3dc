#ifndef WEEBILL_TESTS_ENGINE_SAMPLES_H_
#define WEEBILL_TESTS_ENGINE_SAMPLES_H_

// Small models of our own, by their paths from the project's root.

#include <cstdint>
#include <vector>

#include "tests/support/graph_test.h"

namespace weebill::test {

// A variable, an If, a While that grows, and a size from data.
inline constexpr char kControlSample[] =
    "tests/formats/native/version1/control.wbm";
// Its batch, height and width are dynamic.
inline constexpr char kProductsSample[] =
    "tests/formats/native/version1/products.wbm";

// A variable, an If, a While, and constants that fold.
inline constexpr char kTosaSample[] = "tests/formats/tosa/sample/control.tosa";

inline constexpr char kLoopSample[] =
    "tests/formats/tflite/keras_exports/gru_f32.tflite";
inline constexpr char kDecoderSample[] =
    "tests/formats/onnx/decoder/decoder.onnx";

inline constexpr const char* kSamples[] = {
    kControlSample,
    kProductsSample,
    kTosaSample,
    kDecoderSample,
    "tests/formats/tflite/keras_exports/attention_int8.tflite",
    kLoopSample,
    "models/fashion_f32.tflite",
};

// Seeded floats, and integers that are 0. Each dynamic extent is `extent`.
std::vector<Array> InputsFor(const Model& model, int64_t extent);

}  // namespace weebill::test

#endif  // WEEBILL_TESTS_ENGINE_SAMPLES_H_
