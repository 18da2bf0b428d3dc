// The protocol buffer wire format, with the fields of ONNX that Weebill reads.

#include <algorithm>
#include <stdexcept>
#include <string>
#include <vector>

#include "protozero/pbf_reader.hpp"
#include "protozero/pbf_writer.hpp"
#include "tests/fuzz/mutation/codec.h"

namespace weebill::fuzz {
namespace {

enum class Proto : uint8_t {
  kInteger,
  kFloat,
  kText,
  kBytes,  // Packed numbers too.
  // The rest are messages.
  kModel,
  kOpset,
  kFunction,
  kGraph,
  kNode,
  kAttribute,
  kTensor,
  kSparseTensor,
  kValueInfo,
  kType,
  kTensorType,
  kShape,
  kDimension,
};

struct ProtoField {
  Proto message;
  int number;
  Proto type;
  bool repeated = false;
};

std::vector<ProtoField> OnnxFields() {
  using enum Proto;
  constexpr bool kMany = true;
  // clang-format off
  return {
      {kModel, 1, kInteger}, {kModel, 7, kGraph}, {kModel, 8, kOpset, kMany},
      {kModel, 25, kFunction, kMany},
      {kOpset, 1, kText}, {kOpset, 2, kInteger},
      {kFunction, 1, kText}, {kFunction, 4, kText, kMany},
      {kFunction, 5, kText, kMany}, {kFunction, 6, kText, kMany},
      {kFunction, 7, kNode, kMany}, {kFunction, 9, kOpset, kMany},
      {kFunction, 10, kText}, {kFunction, 11, kAttribute, kMany},
      {kGraph, 1, kNode, kMany}, {kGraph, 5, kTensor, kMany},
      {kGraph, 11, kValueInfo, kMany}, {kGraph, 12, kValueInfo, kMany},
      {kGraph, 15, kSparseTensor, kMany},
      {kNode, 1, kText, kMany}, {kNode, 2, kText, kMany}, {kNode, 4, kText},
      {kNode, 5, kAttribute, kMany}, {kNode, 7, kText},
      {kAttribute, 1, kText}, {kAttribute, 2, kFloat},
      {kAttribute, 3, kInteger}, {kAttribute, 4, kText},
      {kAttribute, 5, kTensor}, {kAttribute, 6, kGraph},
      {kAttribute, 7, kFloat, kMany}, {kAttribute, 8, kInteger, kMany},
      {kAttribute, 9, kText, kMany}, {kAttribute, 20, kInteger},
      {kAttribute, 21, kText}, {kAttribute, 22, kSparseTensor},
      {kTensor, 1, kInteger, kMany}, {kTensor, 2, kInteger},
      {kTensor, 4, kBytes}, {kTensor, 5, kBytes}, {kTensor, 7, kBytes},
      {kTensor, 8, kText}, {kTensor, 9, kBytes}, {kTensor, 10, kBytes},
      {kTensor, 11, kBytes},
      {kSparseTensor, 1, kTensor}, {kSparseTensor, 2, kTensor},
      {kSparseTensor, 3, kInteger, kMany},
      {kValueInfo, 1, kText}, {kValueInfo, 2, kType},
      {kType, 1, kTensorType},
      {kTensorType, 1, kInteger}, {kTensorType, 2, kShape},
      {kShape, 1, kDimension, kMany},
      {kDimension, 1, kInteger}, {kDimension, 2, kText}};
  // clang-format on
}

Part EmptyPart(const ProtoField& field) {
  Part part = {.number = field.number,
               .role = static_cast<uint32_t>(field.message) << 8 | field.number,
               .present = false};
  if (field.type <= Proto::kFloat) {
    part.form = field.repeated ? Part::kNumbers : Part::kNumber;
    part.is_float = field.type == Proto::kFloat;
    part.width = part.is_float ? sizeof(float) : sizeof(int64_t);
    part.bytes.resize(field.repeated ? 0 : part.width);
  } else if (field.repeated) {
    part.form = Part::kList;
  } else if (field.type <= Proto::kBytes) {
    part.form = field.type == Proto::kText ? Part::kText : Part::kNumbers;
  }
  return part;
}

std::vector<Part> ParseMessage(std::string_view bytes, Proto type, int depth);

void ParseValue(protozero::pbf_reader& reader, const ProtoField& field,
                int depth, Part& part) {
  using enum protozero::pbf_wire_type;
  const auto expected = field.type == Proto::kInteger ? varint
                        : field.type == Proto::kFloat ? fixed32
                                                      : length_delimited;
  if (reader.wire_type() != expected) return reader.skip();
  part.present = true;
  if (expected != length_delimited) {
    if (!field.repeated) part.bytes.clear();
    part.bytes += expected == varint ? BytesOf(reader.get_int64())
                                     : BytesOf(reader.get_float());
    return;
  }
  Part* item = &part;
  if (field.repeated) {
    item = &part.parts.emplace_back(
        EmptyPart({field.message, field.number, field.type}));
    item->role = ItemRole(part);
    item->present = true;
  }
  if (item->form == Part::kRecord) {
    item->parts = ParseMessage(reader.get_bytes(), field.type, depth + 1);
  } else {
    item->bytes = reader.get_bytes();
  }
}

std::vector<Part> ParseMessage(std::string_view bytes, Proto type, int depth) {
  constexpr int kDeepest = 100;
  if (depth > kDeepest) throw std::length_error("the tree is too deep");
  static const std::vector<ProtoField> all = OnnxFields();
  const auto fields =
      std::ranges::equal_range(all, type, {}, &ProtoField::message);
  std::vector<Part> parts;
  for (const ProtoField& field : fields) parts.push_back(EmptyPart(field));
  for (protozero::pbf_reader reader(bytes.data(), bytes.size());
       reader.next();) {
    const auto field =
        std::ranges::find(fields, reader.tag(), &ProtoField::number);
    if (field == fields.end()) {
      reader.skip();
    } else {
      ParseValue(reader, *field, depth, parts[field - fields.begin()]);
    }
  }
  return parts;
}

std::string WriteMessage(const Part& record);

void WriteValue(const Part& part, protozero::pbf_writer& out) {
  if (!part.present) return;
  if (part.form == Part::kList) {
    for (const Part& item : part.parts) WriteValue(item, out);
  } else if (part.form == Part::kRecord) {
    out.add_message(part.number, WriteMessage(part));
  } else if (part.width == 1) {
    out.add_bytes(part.number, part.bytes);
  } else {
    for (size_t at = 0; at + part.width <= part.bytes.size();
         at += part.width) {
      part.is_float
          ? out.add_float(part.number, ValueAt<float>(part.bytes, at))
          : out.add_int64(part.number, ValueAt<int64_t>(part.bytes, at));
    }
  }
}

std::string WriteMessage(const Part& record) {
  std::string bytes;
  protozero::pbf_writer out(bytes);
  for (const Part& part : record.parts) WriteValue(part, out);
  return bytes;
}

}  // namespace

const Codec kOnnxCodec = {
    [](std::string_view file) {
      return Part{.parts = ParseMessage(file, Proto::kModel, 0)};
    },
    WriteMessage};

}  // namespace weebill::fuzz
