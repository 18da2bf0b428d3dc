#include "formats/tflite/file.h"

#include <algorithm>

#include "formats/errors.h"

namespace weebill::formats::tflite {
namespace {

using graph::Constant;

constexpr uint32_t kSchemaVersion = 3;

}  // namespace

File::File(const Constant& bytes)
    : bytes_(bytes), tables_(AlignFlatbuffer(bytes)), budget_(tables_.bytes) {}

absl::StatusOr<File> File::Open(const Constant& bytes) {
  File file(bytes);
  const std::span<const uint8_t> tables = file.tables_.as<uint8_t>();
  constexpr int kMaxDepth = 16;
  // A table takes at least four bytes, and so does the offset to it.
  const auto max_tables = static_cast<uint32_t>(tables.size() / 2);
  flatbuffers::Verifier verifier(tables.data(), tables.size(), kMaxDepth,
                                 max_tables);
  if (!fb::VerifyModelBuffer(verifier)) {
    return Invalid("the TFLite file is truncated or damaged: its ", bytes.bytes,
                   " bytes are not a valid flatbuffer");
  }
  if (file.model().version() != kSchemaVersion) {
    return Unsupported("the TFLite schema version is ", file.model().version(),
                       ", but must be ", kSchemaVersion);
  }
  return file;
}

absl::StatusOr<const fb::SubGraph*> File::Subgraph(int64_t index) const {
  WEEBILL_RETURN_IF_ERROR(
      CheckIndex(index, SizeOf(model().subgraphs()), "subgraph"));
  return model().subgraphs()->Get(index);
}

absl::StatusOr<Constant> File::Buffer(uint32_t index) const {
  if (index == 0) return Constant();  // It stands for none.
  WEEBILL_RETURN_IF_ERROR(
      CheckIndex(index, SizeOf(model().buffers()), "buffer"));
  const fb::Buffer& buffer = *model().buffers()->Get(index);
  return Data(buffer.data(), buffer.offset(), buffer.size());
}

absl::StatusOr<Constant> File::CustomOptions(const fb::Operator& op) const {
  return Data(op.custom_options(), op.large_custom_options_offset(),
              op.large_custom_options_size());
}

absl::StatusOr<Constant> File::Data(const flatbuffers::Vector<uint8_t>* inside,
                                    uint64_t offset, uint64_t size) const {
  if (SizeOf(inside) > 0) {
    offset = inside->Data() - tables_.as<uint8_t>().data();
    size = inside->size();
  } else if (offset <= 1) {  // Writers use 1 as a placeholder.
    return Constant();
  } else if (offset > bytes_.bytes || size > bytes_.bytes - offset) {
    return Invalid("the file is truncated or damaged: ", size,
                   " bytes at offset ", offset, " pass its end, at ",
                   bytes_.bytes);
  }
  return Constant{{bytes_.data, bytes_.as<uint8_t>().data() + offset},
                  static_cast<size_t>(size)};
}

absl::StatusOr<OperatorId> File::IdOf(const fb::Operator& op) const {
  WEEBILL_RETURN_IF_ERROR(CheckIndex(
      op.opcode_index(), SizeOf(model().operator_codes()), "operator code"));
  const fb::OperatorCode& code =
      *model().operator_codes()->Get(op.opcode_index());
  // Old files have only the first field, and new ones cap it at 127.
  OperatorId id = std::max(static_cast<Builtin>(code.deprecated_builtin_code()),
                           code.builtin_code());
  constexpr size_t kMaxNameLength = 200;
  if (id.builtin == Builtin::CUSTOM) {
    id.custom = TextOf(code.custom_code()).substr(0, kMaxNameLength);
  }
  return id;
}

absl::StatusOr<const fb::Tensor*> TensorAt(const fb::SubGraph& subgraph,
                                           int64_t index) {
  WEEBILL_RETURN_IF_ERROR(
      CheckIndex(index, SizeOf(subgraph.tensors()), "tensor"));
  return subgraph.tensors()->Get(index);
}

std::string OperatorName(const OperatorId& id) {
  if (!id.custom.empty()) return std::string(id.custom);
  const std::string name = fb::EnumNameBuiltinOperator(id.builtin);
  return name.empty() ? Joined({"builtin ", static_cast<int>(id.builtin)})
                      : name;
}

}  // namespace weebill::formats::tflite
