#include "formats/tflite/metadata/metadata.h"

#include <algorithm>
#include <cmath>

#include "formats/tflite/metadata/zip.h"
#include "schema/tflite/metadata_generated.h"

namespace weebill::formats::tflite {
namespace {

constexpr int kMaxChannels = 64;
// Of all outputs together.
constexpr size_t kMaxLabelBytes = size_t{16} << 20;
constexpr int kMaxLabelledOutputs = 64;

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

// Null if it is missing or damaged.
const fb::SubGraphMetadata* MainSubgraphIn(const graph::Constant& aligned) {
  if (aligned.bytes == 0) return nullptr;
  flatbuffers::Verifier verifier(aligned.as<uint8_t>().data(), aligned.bytes);
  if (!fb::VerifyModelMetadataBuffer(verifier)) return nullptr;
  const auto* subgraphs =
      fb::GetModelMetadata(aligned.data.get())->subgraph_metadata();
  return SizeOf(subgraphs) == 0 ? nullptr : subgraphs->Get(0);
}

// The first list is the default language's.
std::string_view LabelsOf(const File& file, const fb::TensorMetadata& tensor) {
  for (int i = 0; i < SizeOf(tensor.associated_files()); ++i) {
    const fb::AssociatedFile& list = *tensor.associated_files()->Get(i);
    if (list.type() == fb::AssociatedFileType::TENSOR_AXIS_LABELS ||
        list.type() == fb::AssociatedFileType::TENSOR_VALUE_LABELS) {
      return FindInZip(file.bytes(), TextOf(list.name()));
    }
  }
  return {};
}

}  // namespace

void ReadLabels(const File& file, std::span<const int> tensors,
                std::span<graph::Port> ports) {
  const graph::Constant aligned = AlignFlatbuffer(FindMetadata(file));
  const fb::SubGraphMetadata* main = MainSubgraphIn(aligned);
  if (main == nullptr) return;
  const auto* described = main->output_tensor_metadata();
  const auto* outputs = (*file.Subgraph(0))->outputs();
  const int count =
      std::min({SizeOf(described), SizeOf(outputs), kMaxLabelledOutputs});
  size_t room = kMaxLabelBytes;
  for (int i = 0; i < count; ++i) {
    const std::string_view labels = LabelsOf(file, *described->Get(i));
    const auto found = std::ranges::find(tensors, outputs->Get(i));
    if (found == tensors.end() || labels.size() > room) continue;
    room -= labels.size();
    ports[found - tensors.begin()].labels = labels;
  }
}

void ReadNormalization(const File& file, std::span<DeclaredInput> inputs) {
  const graph::Constant aligned = AlignFlatbuffer(FindMetadata(file));
  const fb::SubGraphMetadata* main = MainSubgraphIn(aligned);
  if (main == nullptr) return;
  const auto* tensors = main->input_tensor_metadata();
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
