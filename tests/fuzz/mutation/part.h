#ifndef WEEBILL_TESTS_FUZZ_MUTATION_PART_H_
#define WEEBILL_TESTS_FUZZ_MUTATION_PART_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <vector>

namespace weebill::fuzz {

// A file of any format as a tree. However the tree is changed, it can be
// written with sound offsets and lengths, so a reader gets past its parser.
struct Part {
  enum Form : uint8_t {
    kNumber,
    kStruct,   // Numbers, of a fixed count.
    kNumbers,  // Those that are one byte wide may hold numbers of any type.
    kText,
    kList,
    kRecord,
    kNested,  // A record that is stored as a file of its own.
  };

  Form form = kRecord;
  // Of its field, in the record that holds it.
  int number = 0;
  // The same for a field in all records of a type, and in all files.
  uint32_t role = 0;
  // A field that a file leaves out is kept, so that it can be put in.
  bool present = true;
  int width = 1;
  bool is_float = false;
  std::string bytes;
  std::vector<Part> parts;
};

// The role of the items of a list.
inline uint32_t ItemRole(const Part& list) { return ~list.role; }

template <typename T>
std::string BytesOf(const T& value) {
  return {reinterpret_cast<const char*>(&value), sizeof value};
}

// Throws `std::out_of_range` unless all of them are there.
inline std::string_view Within(std::string_view bytes, size_t at, size_t size) {
  if (size > 0) static_cast<void>(bytes.substr(at).at(size - 1));
  return bytes.substr(at, size);
}

template <typename T>
T ValueAt(std::string_view bytes, size_t at) {
  T value;
  Within(bytes, at, sizeof value)
      .copy(reinterpret_cast<char*>(&value), sizeof value);
  return value;
}

}  // namespace weebill::fuzz

#endif  // WEEBILL_TESTS_FUZZ_MUTATION_PART_H_
