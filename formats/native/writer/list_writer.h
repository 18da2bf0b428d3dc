#ifndef WEEBILL_FORMATS_NATIVE_WRITER_LIST_WRITER_H_
#define WEEBILL_FORMATS_NATIVE_WRITER_LIST_WRITER_H_

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "formats/native/header.h"
#include "graph/module.h"

namespace weebill::graph {
struct Atom;
}

namespace weebill::formats::native {

// Writes the lists that a file's graphs share, with each item once, and gives
// their indices.
class ListWriter {
 public:
  ListWriter(flatbuffers::FlatBufferBuilder& out, size_t symbol_count)
      : out_(out), negative_symbols_(symbol_count) {}

  uint32_t AddDim(const graph::Dim& dim);
  std::vector<uint32_t> AddDims(std::span<const graph::Dim> dims);
  uint32_t AddEncoding(const graph::Encoding& encoding);
  uint32_t AddType(const graph::TensorType& type);
  absl::StatusOr<uint32_t> AddOperator(const graph::Node& node);

  // The members of the root table that hold these lists.
  struct Lists {
    template <typename T>
    using Of = flatbuffers::Offset<flatbuffers::Vector<flatbuffers::Offset<T>>>;

    Of<fb::Symbol> symbols;
    Of<fb::Dim> dims;
    Of<fb::Encoding> encodings;
    Of<fb::Type> types;
    Of<fb::Operator> operators;
  };
  Lists Finish(const std::vector<graph::SymbolInfo>& symbols);

 private:
  // Tables, and their indices by a key that stands for their contents.
  template <typename T>
  struct List {
    std::vector<flatbuffers::Offset<T>> tables;
    std::map<std::string, uint32_t> indices;
  };

  template <typename T, typename Write>
  static uint32_t Intern(List<T>& list, std::string key, const Write& write);

  uint32_t AddExpression(fb::DimKind kind, int64_t a, int64_t b = 0);
  uint32_t AddAtom(const graph::Atom& atom);

  flatbuffers::FlatBufferBuilder& out_;
  List<fb::Dim> dims_;
  List<fb::Encoding> encodings_;
  List<fb::Type> types_;
  List<fb::Operator> operators_;
  std::vector<bool> negative_symbols_;
};

// An empty list is left out.
template <typename T>
flatbuffers::Offset<flatbuffers::Vector<T>> WriteList(
    flatbuffers::FlatBufferBuilder& out, const std::vector<T>& list) {
  return list.empty() ? 0 : out.CreateVector(list);
}

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_WRITER_LIST_WRITER_H_
