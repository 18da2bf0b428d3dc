#include "formats/onnx/file/wire.h"

#include <cstring>
#include <protozero/exception.hpp>
#include <protozero/pbf_reader.hpp>
#include <protozero/varint.hpp>

#include "graph/status.h"

namespace weebill::formats::onnx {
namespace {

absl::Status DamagedMessage(const char* cause) {
  return graph::Invalid("the ONNX file is truncated or damaged (", cause, ")");
}

Field TakeField(protozero::pbf_reader& reader) {
  Field field = {reader.tag()};
  if (reader.has_wire_type(protozero::pbf_wire_type::varint)) {
    field.integer = reader.get_int64();
    field.is_varint = true;
  } else if (reader.has_wire_type(protozero::pbf_wire_type::length_delimited)) {
    const protozero::data_view view = reader.get_view();
    field.bytes = {view.data(), view.size()};
  } else {
    const protozero::data_view rest = reader.data();
    reader.skip();
    field.bytes = {rest.data(), rest.size() - reader.length()};
  }
  return field;
}

}  // namespace

absl::Status Field::AppendTo(std::vector<int64_t>& integers) const {
  if (is_varint) integers.push_back(integer);
  try {
    const char* end = bytes.data() + bytes.size();
    for (const char* next = bytes.data(); next != end;) {
      integers.push_back(
          static_cast<int64_t>(protozero::decode_varint(&next, end)));
    }
  } catch (const protozero::exception&) {
    return DamagedMessage("a list of integers is malformed");
  }
  return absl::OkStatus();
}

absl::Status Field::AppendTo(std::vector<float>& reals) const {
  if (is_varint || bytes.size() % sizeof(float) != 0) {
    return DamagedMessage("a list of floats is malformed");
  }
  if (bytes.empty()) return absl::OkStatus();
  const size_t before = reals.size();
  reals.resize(before + bytes.size() / sizeof(float));
  std::memcpy(&reals[before], bytes.data(), bytes.size());
  return absl::OkStatus();
}

absl::Status ForEachField(std::string_view message,
                          absl::FunctionRef<absl::Status(const Field&)> visit) {
  try {
    protozero::pbf_reader reader(message.data(), message.size());
    while (reader.next()) WEEBILL_RETURN_IF_ERROR(visit(TakeField(reader)));
  } catch (const protozero::end_of_buffer_exception&) {
    return DamagedMessage("a field runs past the end");
  } catch (const protozero::exception&) {
    return DamagedMessage("a field is malformed");
  }
  return absl::OkStatus();
}

}  // namespace weebill::formats::onnx
