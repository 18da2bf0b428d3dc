#include "formats/read_model.h"

#include <string_view>

#include "formats/tflite/read_tflite.h"
#include "graph/status.h"

namespace weebill::formats {
namespace {

// What people are likely to pass by mistake.
struct ForeignFormat {
  size_t offset;
  std::string_view magic;
  std::string_view description;
};

constexpr ForeignFormat kForeignFormats[] = {
    {4, "TOSA", "a TOSA graph"},
    {0, "PK\x03\x04", "a zip archive, as .task and .keras files are"},
    {0, "\x89HDF", "an HDF5 file"},
    {0, "GGUF", "a GGUF file"},
    {0, "\x1f\x8b", "a gzip archive"},
    {0, "version https://git-lfs", "a Git LFS pointer"},
    {0, "\x08", "a protocol buffer, as ONNX models are"},
};

bool HasMagic(std::string_view bytes, size_t offset, std::string_view magic) {
  return bytes.size() >= offset && bytes.substr(offset).starts_with(magic);
}

}  // namespace

absl::StatusOr<graph::Module> ReadModel(const graph::Constant& file,
                                        const ReadOptions& options) {
  if (file.bytes == 0) return graph::Invalid("the model file is empty");
  const std::string_view bytes(file.as<char>().data(), file.bytes);
  if (HasMagic(bytes, 4, "TFL3")) return tflite::ReadTflite(file, options);

  if (bytes.size() < 8) {
    return graph::Invalid("the file is truncated or not a model: it has only ",
                          bytes.size(), " bytes");
  }
  for (const ForeignFormat& format : kForeignFormats) {
    if (HasMagic(bytes, format.offset, format.magic)) {
      return graph::Unsupported(
          "the file is not a TFLite model: it looks like ", format.description);
    }
  }
  return graph::Invalid(
      "the file is not a TFLite model: it lacks the identifier TFL3");
}

}  // namespace weebill::formats
