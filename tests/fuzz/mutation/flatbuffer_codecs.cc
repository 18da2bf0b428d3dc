// All flatbuffer formats, by reflection on their schemas.

#include <algorithm>
#include <stdexcept>
#include <string>
#include <utility>
#include <vector>

#include "flatbuffers/reflection.h"
#include "formats/native/header.h"
#include "memory/mapped_file.h"
#include "tests/fuzz/mutation/codec.h"

namespace weebill::fuzz {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::uoffset_t;
using flatbuffers::voffset_t;
using reflection::BaseType;

// Every file in schema/, compiled into one.
const reflection::Schema& Schemas() {
  static const memory::MappedFile file =
      memory::MapFile(WEEBILL_FUZZ_SCHEMAS).value();
  return *reflection::GetSchema(file.data.get());
}

const reflection::Object* FindTable(const std::string& name) {
  return Schemas().objects()->LookupByKey(("weebill.schema." + name).c_str());
}

const reflection::Object& ObjectOf(const reflection::Type& type) {
  return *Schemas().objects()->Get(type.index());
}

Part NumberPart(Part part, Part::Form form, BaseType type) {
  part.form = form;
  part.width = static_cast<int>(flatbuffers::GetTypeSize(type));
  part.is_float = flatbuffers::IsFloat(type);
  return part;
}

// Checks each offset as it goes, since it is given mutants too.
class FlatbufferParser {
 public:
  explicit FlatbufferParser(std::string_view file)
      : file_(file), budget_(16 * file.size()) {}

  std::vector<Part> Root(const reflection::Object& type) {
    return Fields(type, Follow(0));
  }

 private:
  size_t Follow(size_t at) const { return at + ValueAt<uoffset_t>(file_, at); }

  // Tables may share a part, so a small file could make a huge tree.
  void Spend(size_t bytes) {
    if (bytes > budget_) throw std::length_error("the tree is too large");
    budget_ -= bytes;
  }

  std::string Elements(size_t field, size_t width) {
    if (field == 0) return "";
    const size_t at = Follow(field);
    const size_t size = ValueAt<uoffset_t>(file_, at) * width;
    Spend(size);
    return std::string(Within(file_, at + sizeof(uoffset_t), size));
  }

  // Where a table holds a field, or 0.
  size_t Locate(size_t table, voffset_t slot) const {
    const size_t slots = table - ValueAt<flatbuffers::soffset_t>(file_, table);
    if (slot >= ValueAt<voffset_t>(file_, slots)) return 0;
    const voffset_t offset = ValueAt<voffset_t>(file_, slots + slot);
    return offset == 0 ? 0 : table + offset;
  }

  std::vector<Part> Fields(const reflection::Object& type, size_t table) {
    std::vector<Part> parts;
    Spend(type.fields()->size() + 1);
    const uint32_t role = std::hash<std::string>()(type.name()->str());
    for (const reflection::Field* field : *type.fields()) {
      if (field->deprecated()) continue;
      const size_t at = Locate(table, field->offset());
      parts.push_back(Field(*field, table, at,
                            {.number = field->offset(),
                             .role = role + field->id(),
                             .present = at != 0}));
    }
    if (type.name()->str() == "weebill.schema.native.Operator") {
      OpenAttributes(/*name=*/parts[1].bytes, /*attributes=*/parts[0]);
    }
    return parts;
  }

  static void OpenAttributes(const std::string& name, Part& attributes) {
    const reflection::Object* type = FindTable(name);
    if (type == nullptr || !attributes.present) return;
    attributes.form = Part::kNested;
    attributes.role += std::hash<std::string>()(name);
    attributes.parts = FlatbufferParser(attributes.bytes).Root(*type);
  }

  Part Field(const reflection::Field& field, size_t table, size_t at,
             Part part) {
    const reflection::Type& type = *field.type();
    switch (type.base_type()) {
      case reflection::String:
        part.form = Part::kText;
        part.bytes = Elements(at, 1);
        return part;
      case reflection::Vector:
        return Vector(type, at, std::move(part));
      case reflection::Obj:
        return Object(ObjectOf(type), at, std::move(part));
      case reflection::Union:
        return Union(type, Locate(table, field.offset() - sizeof(voffset_t)),
                     at, std::move(part));
      default:
        part = NumberPart(std::move(part), Part::kNumber, type.base_type());
        part.bytes.resize(part.width);
        if (at != 0) part.bytes = Within(file_, at, part.width);
        return part;
    }
  }

  Part Object(const reflection::Object& type, size_t at, Part part) {
    if (type.is_struct()) {
      part = NumberPart(std::move(part), Part::kStruct, reflection::Int);
      part.bytes.resize(type.bytesize());
      if (at != 0) part.bytes = Within(file_, at, type.bytesize());
    } else if (at != 0) {
      part.parts = Fields(type, Follow(at));
    }
    return part;
  }

  Part Union(const reflection::Type& type, size_t tag_at, size_t at,
             Part part) {
    if (tag_at == 0) return part;
    const auto tag = ValueAt<uint8_t>(file_, tag_at);
    const reflection::EnumVal* member =
        Schemas().enums()->Get(type.index())->values()->LookupByKey(tag);
    if (tag == 0 || member == nullptr) return part;
    part.role += tag << 8;
    return Object(ObjectOf(*member->union_type()), at, std::move(part));
  }

  Part Vector(const reflection::Type& type, size_t at, Part part) {
    if (flatbuffers::IsScalar(type.element())) {
      part = NumberPart(std::move(part), Part::kNumbers, type.element());
      part.bytes = Elements(at, part.width);
      return part;
    }
    part.form = Part::kList;
    const size_t size = Elements(at, sizeof(uoffset_t)).size();
    for (size_t i = 0; i < size; i += sizeof(uoffset_t)) {
      const size_t item_at = Follow(at) + sizeof(uoffset_t) + i;
      Part item = {.role = ItemRole(part)};
      if (type.element() == reflection::String) {
        item.form = Part::kText;
        item.bytes = Elements(item_at, 1);
      } else {
        item.parts = Fields(ObjectOf(type), Follow(item_at));
      }
      part.parts.push_back(std::move(item));
    }
    return part;
  }

  std::string_view file_;
  size_t budget_;
};

std::string WriteFlatbuffer(const Part& root, const char* identifier);
uoffset_t WriteOutOfLine(const Part& part, FlatBufferBuilder& out);

void PushAligned(std::string_view bytes, size_t alignment,
                 FlatBufferBuilder& out) {
  out.PreAlign(bytes.size(), alignment);
  out.PushBytes(reinterpret_cast<const uint8_t*>(bytes.data()), bytes.size());
}

uoffset_t WriteNumbers(std::string_view bytes, int width,
                       FlatBufferBuilder& out) {
  const size_t count = bytes.size() / width;
  out.StartVector(0, 1);
  PushAligned(bytes.substr(0, count * width), sizeof(uint64_t), out);
  return out.EndVector(count);
}

bool IsInline(const Part& part) {
  return part.form == Part::kNumber || part.form == Part::kStruct;
}

uoffset_t WriteTable(const Part& record, FlatBufferBuilder& out) {
  std::vector<flatbuffers::Offset<void>> offsets;
  offsets.reserve(record.parts.size());
  for (const Part& part : record.parts) {
    offsets.emplace_back(
        part.present && !IsInline(part) ? WriteOutOfLine(part, out) : 0);
  }
  const uoffset_t start = out.StartTable();
  for (size_t i = 0; i < offsets.size(); ++i) {
    const Part& part = record.parts[i];
    out.AddOffset(part.number, offsets[i]);
    if (!part.present || !IsInline(part)) continue;
    PushAligned(part.bytes, part.width, out);
    out.TrackField(part.number, out.GetSize());
  }
  return out.EndTable(start);
}

uoffset_t WriteOutOfLine(const Part& part, FlatBufferBuilder& out) {
  if (part.form == Part::kText) return out.CreateString(part.bytes).o;
  if (part.form == Part::kRecord) return WriteTable(part, out);
  if (part.form == Part::kNested) {
    return WriteNumbers(WriteFlatbuffer(part, nullptr), 1, out);
  }
  if (part.form != Part::kList) {
    return WriteNumbers(part.bytes, part.width, out);
  }
  std::vector<flatbuffers::Offset<void>> items;
  for (const Part& item : part.parts) {
    if (item.present) items.emplace_back(WriteOutOfLine(item, out));
  }
  return out.CreateVector(items).o;
}

std::string WriteFlatbuffer(const Part& root, const char* identifier) {
  FlatBufferBuilder out;
  out.TrackMinAlign(sizeof(uint64_t));
  out.Finish(flatbuffers::Offset<void>(WriteTable(root, out)), identifier);
  return {reinterpret_cast<const char*>(out.GetBufferPointer()), out.GetSize()};
}

Part ParseFlatbuffer(std::string_view file, const char* root) {
  return {.parts = FlatbufferParser(file).Root(*FindTable(root))};
}

// The tree has two parts: the tables, and the data that follows them.
Part ParseWbm(std::string_view file) {
  const auto header = ValueAt<formats::native::Header>(file, 0);
  const std::string data(
      file.substr(header.table_bytes, header.file_bytes - header.table_bytes));
  return {.parts = {ParseFlatbuffer(file, "native.Model"),
                    {.form = Part::kNumbers, .role = 1, .bytes = data}}};
}

std::string WriteWbm(const Part& root) {
  using formats::native::kDataAlignment;
  formats::native::Header header;
  constexpr size_t kPrefix = offsetof(formats::native::Header, version);
  std::string file = WriteFlatbuffer(root.parts[0], "WBM1");
  header.root_offset = ValueAt<uoffset_t>(file, 0) + sizeof header - kPrefix;
  file.insert(0, sizeof header - kPrefix, 0);
  file.append(-file.size() % kDataAlignment, 0);
  header.table_bytes = file.size();
  file += root.parts[1].bytes;
  header.file_bytes = file.size();
  return file.replace(0, sizeof header, BytesOf(header));
}

}  // namespace

const Codec kTfliteCodec = {
    [](std::string_view file) { return ParseFlatbuffer(file, "tflite.Model"); },
    [](const Part& root) { return WriteFlatbuffer(root, "TFL3"); }};

const Codec kTosaCodec = {
    [](std::string_view file) { return ParseFlatbuffer(file, "tosa.Graph"); },
    [](const Part& root) { return WriteFlatbuffer(root, "TOSA"); }};

const Codec kWbmCodec = {ParseWbm, WriteWbm};

}  // namespace weebill::fuzz
