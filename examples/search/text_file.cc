#include "text_file.h"

#include <unicode/ucnv.h>
#include <unicode/unistr.h>

#include <cstdint>
#include <fstream>
#include <optional>
#include <stdexcept>
#include <string_view>

namespace search {
namespace {

constexpr uintmax_t kLargestFile = 64 << 20;

std::optional<std::string> Decode(const std::string& bytes) {
  UErrorCode status = U_ZERO_ERROR;
  const auto size = static_cast<int32_t>(bytes.size());
  int32_t mark = 0;
  const char* encoding =
      ucnv_detectUnicodeSignature(bytes.data(), size, &mark, &status);
  const icu::LocalUConverterPointer converter(
      ucnv_open(encoding != nullptr ? encoding : "UTF-8", &status));
  ucnv_setToUCallBack(converter.getAlias(), UCNV_TO_U_CALLBACK_STOP, nullptr,
                      nullptr, nullptr, &status);
  const icu::UnicodeString letters(bytes.data() + mark, size - mark,
                                   converter.getAlias(), status);
  if (U_FAILURE(status)) return std::nullopt;
  std::string text;
  return letters.toUTF8String(text);
}

std::string WithPlainLineEnds(std::string_view text) {
  std::string plain;
  char last = 0;
  for (const char next : text) {
    if (next != '\n' || last != '\r') plain += next == '\r' ? '\n' : next;
    last = next;
  }
  return plain;
}

}  // namespace

std::string ReadText(const std::filesystem::path& path) {
  const uintmax_t size = std::filesystem::file_size(path);
  if (size > kLargestFile) {
    throw std::runtime_error(path.string() + " is larger than 64 MiB");
  }
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary)
           .read(bytes.data(), std::ssize(bytes))) {
    throw std::runtime_error("cannot read " + path.string());
  }
  const std::optional<std::string> text = Decode(bytes);
  if (!text || text->find('\0') != std::string::npos) {
    throw std::runtime_error(
        path.string() + " is not text in UTF-8, nor has it a byte order mark");
  }
  return WithPlainLineEnds(*text);
}

}  // namespace search
