#include "formats/tflite/metadata/zip.h"

#include <algorithm>
#include <cstdint>

namespace weebill::formats::tflite {
namespace {

// The fixed parts of the three kinds of record.
constexpr uint64_t kZipEndBytes = 22;
constexpr uint64_t kZipEntryBytes = 46;
constexpr uint64_t kZipMemberBytes = 30;
constexpr uint64_t kLongestZipComment = 65535;

// Both take what lies past the end as missing.
std::string_view ZipPart(std::string_view bytes, uint64_t at,
                         uint64_t size = UINT64_MAX) {
  return at > bytes.size() ? std::string_view() : bytes.substr(at, size);
}

uint64_t ZipNumber(std::string_view record, uint64_t at, uint64_t size) {
  uint64_t number = 0;
  int shift = 0;
  for (const char byte : ZipPart(record, at, size)) {
    number |= uint64_t{static_cast<uint8_t>(byte)} << shift;
    shift += 8;
  }
  return number;
}

std::string_view StoredMember(std::string_view archive,
                              std::string_view entry) {
  const std::string_view member = ZipPart(archive, ZipNumber(entry, 42, 4));
  const bool compressed = ZipNumber(entry, 10, 2) != 0;
  if (compressed || !member.starts_with("PK\3\4")) return {};
  return ZipPart(
      member,
      kZipMemberBytes + ZipNumber(member, 26, 2) + ZipNumber(member, 28, 2),
      ZipNumber(entry, 24, 4));
}

}  // namespace

std::string_view FindInZip(std::string_view bytes, std::string_view name) {
  const size_t tail =
      bytes.size() -
      std::min<size_t>(bytes.size(), kZipEndBytes + kLongestZipComment);
  const size_t found = bytes.substr(tail).rfind("PK\5\6");
  if (found == std::string_view::npos) return {};
  const uint64_t end = tail + found;
  const uint64_t directory_bytes = ZipNumber(bytes, end + 12, 4);
  const uint64_t directory_offset = ZipNumber(bytes, end + 16, 4);
  if (directory_bytes + directory_offset > end) return {};
  // Offsets count from the start of the file, or else from that of the archive.
  const std::string_view archive =
      bytes.substr(end - directory_bytes - directory_offset);
  std::string_view entry = archive.substr(directory_offset, directory_bytes);
  while (entry.starts_with("PK\1\2")) {
    const uint64_t name_bytes = ZipNumber(entry, 28, 2);
    if (ZipPart(entry, kZipEntryBytes, name_bytes) == name) {
      return StoredMember(archive, entry);
    }
    entry =
        ZipPart(entry, kZipEntryBytes + name_bytes + ZipNumber(entry, 30, 2) +
                           ZipNumber(entry, 32, 2));
  }
  return {};
}

}  // namespace weebill::formats::tflite
