#include "runner/data/npy.h"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cstring>

#include "runner/error.h"
#include "runner/text.h"

namespace weebill::runner {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::string_view kMagic = "\x93NUMPY";
constexpr size_t kVersionBytes = 2;
constexpr size_t kDataAlignment = 64;

struct TypeCode {
  ElementType type;
  std::string_view code;
};
constexpr TypeCode kTypeCodes[] = {
    {ElementType::kFloat32, "f4"},   {ElementType::kFloat16, "f2"},
    {ElementType::kFloat64, "f8"},   {ElementType::kInt8, "i1"},
    {ElementType::kUint8, "u1"},     {ElementType::kInt16, "i2"},
    {ElementType::kUint16, "u2"},    {ElementType::kInt32, "i4"},
    {ElementType::kUint32, "u4"},    {ElementType::kInt64, "i8"},
    {ElementType::kUint64, "u8"},    {ElementType::kBool, "b1"},
    {ElementType::kComplex64, "c8"},
};

// Removes the first bytes, and returns them.
std::string_view Take(std::string_view& bytes, size_t count, const char* part) {
  if (bytes.size() < count) {
    throw Failure(Cat("truncated: its ", part, " needs ", count, " bytes, and ",
                      bytes.size(), " are left"));
  }
  const std::string_view taken = bytes.substr(0, count);
  bytes.remove_prefix(count);
  return taken;
}

std::string_view TakeHeader(std::string_view& bytes) {
  if (!IsNpy(bytes)) throw Failure("not a .npy file, as numpy.save writes");
  bytes.remove_prefix(kMagic.size());
  const int version = Take(bytes, kVersionBytes, "header")[0];
  if (version < 1 || version > 3) {
    throw Failure(Cat("its .npy version is ", version, ", not 1, 2 or 3"));
  }
  uint32_t length = 0;
  const std::string_view field = Take(bytes, version == 1 ? 2 : 4, "header");
  std::memcpy(&length, field.data(), field.size());
  return Take(bytes, length, "header");
}

// The header is a Python dict. This gives what follows a key in it.
std::string_view ValueAfter(std::string_view header, const char* key) {
  const size_t colon = header.find(':', header.find(key));
  const size_t start = header.find_first_not_of(": ", colon);
  if (start == std::string_view::npos) {
    throw Failure(Cat("its header has no '", key, "'"));
  }
  return header.substr(start);
}

ElementType ParseType(std::string_view description) {
  const size_t start = description.find_first_not_of("<>|=");
  for (const auto& [type, code] : kTypeCodes) {
    if (start <= 1 && description.substr(start) == code) return type;
  }
  const auto name = [](const TypeCode& row) {
    return ElementTypeName(row.type);
  };
  throw Failure(Cat("its element type ", Quoted(description.substr(0, 32)),
                    " is none of ", Join(kTypeCodes, name)));
}

std::vector<int64_t> ParseExtents(std::string_view tuple) {
  constexpr char kDamaged[] = "its shape is not a tuple of sizes";
  if (!tuple.starts_with('(')) throw Failure(kDamaged);
  std::vector<int64_t> extents;
  // Python 2 wrote an L after each number.
  for (size_t at = 1;
       (at = tuple.find_first_not_of("L, ", at)) < tuple.size();) {
    if (tuple[at] == ')') return extents;
    int64_t& extent = extents.emplace_back(-1);
    at = std::from_chars(&tuple[at], tuple.data() + tuple.size(), extent).ptr -
         tuple.data();
    if (extent < 0) break;
  }
  throw Failure(kDamaged);
}

// Copies elements whose first axis varies fastest.
void CopyFromFortranOrder(std::string_view source, Array& array) {
  const std::vector<int64_t>& extents = array.extents();
  const size_t element_bytes = ElementSize(array.type());
  const size_t count = array.bytes().size() / element_bytes;
  for (size_t i = 0; i < count; ++i) {
    size_t rest = i;
    size_t target = 0;
    for (const int64_t extent : extents) {
      target = target * extent + rest % extent;
      rest /= extent;
    }
    std::memcpy(&array.bytes()[target * element_bytes],
                &source[i * element_bytes], element_bytes);
  }
}

void SwapByteOrder(Array& array) {
  if (array.size() == 0) return;
  const std::span<char> bytes = array.bytes();
  const size_t number_bytes = bytes.size() / array.size();
  for (size_t at = 0; at < bytes.size(); at += number_bytes) {
    std::ranges::reverse(bytes.subspan(at, number_bytes));
  }
}

Array Parse(std::string_view bytes) {
  const std::string_view header = TakeHeader(bytes);
  const std::string_view quoted = ValueAfter(header, "descr");
  const std::string_view description =
      quoted.substr(1, quoted.find(quoted[0], 1) - 1);
  const ElementType type = ParseType(description);
  const std::vector<int64_t> extents =
      ParseExtents(ValueAfter(header, "shape"));
  const std::string_view data = Take(bytes, ArrayBytes(type, extents), "data");
  if (!bytes.empty()) {
    throw Failure(Cat(bytes.size(), " bytes follow its one array"));
  }

  Array array(type, extents);
  if (ValueAfter(header, "fortran_order").starts_with("True")) {
    CopyFromFortranOrder(data, array);
  } else {
    std::ranges::copy(data, array.bytes().begin());
  }
  if (description.starts_with('>')) SwapByteOrder(array);
  if (type == ElementType::kBool) {
    for (char& byte : array.bytes()) byte = byte != 0 ? 1 : 0;
  }
  return array;
}

}  // namespace

bool IsNpy(std::string_view bytes) { return bytes.starts_with(kMagic); }

Array ParseNpy(std::string_view bytes, const std::string& path) {
  try {
    return Parse(bytes);
  } catch (const Failure& failure) {
    throw Failure(Cat(path, ": ", failure.what()));
  }
}

std::string ToNpy(const Array& array) {
  const auto* row =
      std::ranges::find(kTypeCodes, array.type(), &TypeCode::type);
  if (row == std::end(kTypeCodes)) {
    throw Failure(Cat(".npy cannot hold ", ElementTypeName(array.type())));
  }
  const auto with_comma = [](int64_t extent) { return Cat(extent, ","); };
  std::string header =
      Cat("{'descr': '", ElementSize(array.type()) == 1 ? '|' : '<', row->code,
          "', 'fortran_order': False, 'shape': (",
          Join(array.extents(), with_comma, " "), "), }");
  const size_t used =
      kMagic.size() + kVersionBytes + sizeof(uint16_t) + header.size() + 1;
  header.append((kDataAlignment - used % kDataAlignment) % kDataAlignment, ' ');
  header += '\n';

  std::string file(kMagic);
  file += {1, 0, static_cast<char>(header.size() % 256),
           static_cast<char>(header.size() / 256)};
  file += header;
  file.append(array.bytes().begin(), array.bytes().end());
  return file;
}

}  // namespace weebill::runner
