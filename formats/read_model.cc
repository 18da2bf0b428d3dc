#include "formats/read_model.h"

#include <string_view>

#include "formats/native/read_native.h"
#include "formats/onnx/read_onnx.h"
#include "formats/tflite/read_tflite.h"
#include "formats/tosa/read_tosa.h"
#include "graph/status.h"
#include "ops/left_out.h"

namespace weebill::formats {
namespace {

constexpr std::string_view kNoModel =
    "the file is not a TFLite or ONNX model, nor a TOSA graph or a .wbm";

// What people are likely to pass by mistake.
struct ForeignFormat {
  size_t offset;
  std::string_view magic;
  std::string_view description;
};

constexpr ForeignFormat kForeignFormats[] = {
    {0, "PK\x03\x04", "a zip archive, as .task and .keras files are"},
    {0, "\x89HDF", "an HDF5 file"},
    {0, "GGUF", "a GGUF file"},
    {0, "\x1f\x8b", "a gzip archive"},
    {4, "ORTM", "ONNX Runtime's own format"},
    {0, "version https://git-lfs",
     "a Git LFS pointer; `git lfs pull` fetches the model"},
};

bool HasMagic(std::string_view bytes, size_t offset, std::string_view magic) {
  return bytes.size() >= offset && bytes.substr(offset).starts_with(magic);
}

bool IsMarkup(std::string_view bytes) {
  // White space, and the bytes of a byte order mark.
  const size_t start = bytes.find_first_not_of(" \t\r\n\xEF\xBB\xBF");
  return start != std::string_view::npos && bytes[start] == '<';
}

// A protocol buffer has no identifier. This is the first byte of each field
// that a model may start with, of which the first is usual.
bool MayBeOnnx(std::string_view bytes) {
  return bytes.find_first_of("\x08\x12\x1a\x3a\x42") == 0;
}

[[maybe_unused]] absl::Status WithoutReader(const char* kind,
                                            const char* option) {
  return graph::Unsupported("the file looks like ", kind,
                            ", but this build was made with ", option,
                            " off; another build can convert it to a .wbm");
}

}  // namespace

absl::StatusOr<graph::Module> ReadModel(const graph::Constant& file,
                                        const ReadOptions& options) {
  if (file.bytes == 0) return graph::Invalid("the model file is empty");
  const std::string_view bytes(file.as<char>().data(), file.bytes);
  if (native::IsNative(file)) return native::ReadNative(file, options);
  if (!ops::kKeepsAll) return ops::LeftOut("all formats but .wbm");
  if (HasMagic(bytes, 4, "TFL3")) {
#if WEEBILL_TFLITE
    return tflite::ReadTflite(file, options);
#else
    return WithoutReader("a TFLite model", "WEEBILL_TFLITE");
#endif
  }
  if (HasMagic(bytes, 4, "TOSA")) {
#if WEEBILL_TOSA
    return tosa::ReadTosa(file, options);
#else
    return WithoutReader("a TOSA graph", "WEEBILL_TOSA");
#endif
  }

  if (bytes.size() < 8) {
    return graph::Invalid("the file is truncated or not a model: it has only ",
                          bytes.size(), " bytes");
  }
  for (const ForeignFormat& format : kForeignFormats) {
    if (HasMagic(bytes, format.offset, format.magic)) {
      return graph::Unsupported(kNoModel, ": it looks like ",
                                format.description);
    }
  }
  if (IsMarkup(bytes)) {
    return graph::Invalid(kNoModel,
                          ": it looks like an HTML page, saved in place of "
                          "the file that it shows or links to");
  }
  if (!MayBeOnnx(bytes)) return graph::Invalid(kNoModel);
#if WEEBILL_ONNX
  return onnx::ReadOnnx(file, options);
#else
  return WithoutReader("an ONNX model", "WEEBILL_ONNX");
#endif
}

}  // namespace weebill::formats
