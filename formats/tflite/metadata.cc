#include "formats/tflite/metadata.h"

#include <algorithm>
#include <cmath>

#include "schema/tflite/metadata_generated.h"

namespace weebill::formats::tflite {
namespace {

constexpr int kMaxChannels = 64;

graph::Constant FindMetadata(const File& file) {
  if (file.model().metadata() == nullptr) return {};
  for (const fb::Metadata* entry : *file.model().metadata()) {
    if (TextOf(entry->name()) == "TFLITE_METADATA") {
      return file.Buffer(entry->buffer()).value_or(graph::Constant());
    }
  }
  return {};
}

void ReadOptionsInto(const fb::NormalizationOptions& options,
                     graph::Port& port) {
  const int channels = SizeOf(options.mean());
  if (channels > kMaxChannels || SizeOf(options.deviation()) != channels)
    return;
  std::vector<float> mean = ToVector(options.mean());
  std::vector<float> deviation = ToVector(options.deviation());
  for (int i = 0; i < channels; ++i) {
    if (!std::isfinite(mean[i]) || !std::isnormal(deviation[i])) return;
  }
  port.mean = std::move(mean);
  port.deviation = std::move(deviation);
}

}  // namespace

void ReadNormalization(const File& file, std::span<DeclaredInput> inputs) {
  const graph::Constant aligned = AlignFlatbuffer(FindMetadata(file));
  if (aligned.bytes == 0) return;
  flatbuffers::Verifier verifier(aligned.as<uint8_t>().data(), aligned.bytes);
  if (!fb::VerifyModelMetadataBuffer(verifier)) return;
  const auto* subgraphs =
      fb::GetModelMetadata(aligned.data.get())->subgraph_metadata();
  if (SizeOf(subgraphs) == 0) return;

  const auto* tensors = subgraphs->Get(0)->input_tensor_metadata();
  const size_t count = std::min<size_t>(SizeOf(tensors), inputs.size());
  for (size_t i = 0; i < count; ++i) {
    if (tensors->Get(i)->process_units() == nullptr) continue;
    for (const fb::ProcessUnit* unit : *tensors->Get(i)->process_units()) {
      if (const auto* options = unit->options_as_NormalizationOptions()) {
        ReadOptionsInto(*options, inputs[i].port);
      }
    }
  }
}

}  // namespace weebill::formats::tflite
