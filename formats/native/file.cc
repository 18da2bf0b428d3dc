#include "formats/native/file.h"

#include <algorithm>
#include <cstring>

namespace weebill::formats::native {
namespace {

constexpr uint64_t kLeastBudget = uint64_t{1} << 26;
constexpr uint64_t kBudgetPerTableByte = 16;

absl::StatusOr<Header> ReadHeader(const graph::Constant& file) {
  Header header;
  if (file.bytes < sizeof header) {
    return graph::Invalid("the .wbm file is truncated: it has only ",
                          file.bytes, " bytes");
  }
  std::memcpy(&header, file.data.get(), sizeof header);
  if (header.version > kFormatVersion) {
    return graph::Unsupported(
        "the file needs version ", header.version,
        " of the .wbm format, but this release of Weebill reads up to version ",
        kFormatVersion, "; use a newer release, or convert the model again");
  }
  if (header.file_bytes > file.bytes) {
    return graph::Invalid("the .wbm file is truncated: it has ", file.bytes,
                          " of its ", header.file_bytes, " bytes");
  }
  if (header.version == 0 || header.table_bytes < sizeof header ||
      header.table_bytes > header.file_bytes ||
      header.table_bytes % kDataAlignment != 0) {
    return graph::Invalid("the .wbm file's header is damaged");
  }
  return header;
}

}  // namespace

absl::StatusOr<File> File::Open(const graph::Constant& bytes) {
  WEEBILL_ASSIGN_OR_RETURN(const Header header, ReadHeader(bytes));
  File file;
  file.tables_ = AlignFlatbuffer({bytes.data, header.table_bytes});
  file.data_ = {{bytes.data, bytes.as<std::byte>().data() + header.table_bytes},
                header.file_bytes - header.table_bytes};
  file.budget_ = kLeastBudget + kBudgetPerTableByte * header.table_bytes;

  constexpr int kMaxDepth = 8;
  // A table takes at least four bytes, and so does the offset to it.
  flatbuffers::Verifier verifier(file.tables_.as<uint8_t>().data(),
                                 file.tables_.bytes, kMaxDepth,
                                 header.table_bytes / 8);
  if (!fb::VerifyModelBuffer(verifier)) {
    return graph::Invalid(
        "the .wbm file is damaged: its tables are not a valid flatbuffer");
  }
  return file;
}

absl::StatusOr<graph::Constant> File::Data(uint64_t offset,
                                           uint64_t bytes) const {
  if (offset > data_.bytes || bytes > data_.bytes - offset) {
    return graph::Invalid(bytes, " bytes at offset ", offset,
                          " pass the end of the file's data, at ", data_.bytes);
  }
  return graph::Constant{{data_.data, data_.as<std::byte>().data() + offset},
                         bytes};
}

bool File::Charge(size_t bytes) {
  budget_ -= std::min<uint64_t>(bytes, budget_);
  return !overdrawn();
}

}  // namespace weebill::formats::native
