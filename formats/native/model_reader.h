#ifndef WEEBILL_FORMATS_NATIVE_MODEL_READER_H_
#define WEEBILL_FORMATS_NATIVE_MODEL_READER_H_

#include <cstdint>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "formats/native/file.h"
#include "formats/native/symbol_scopes.h"
#include "ops/graph_builder.h"

namespace weebill::formats::native {

// Extents that the app has chosen for symbols of the inputs.
using Pins = std::map<int64_t, int64_t>;

// What the graphs of a file share: its lists, each checked as it is read.
class ModelReader {
 public:
  ModelReader(File& file, const ops::BuildLimits& limits)
      : file_(file), builder_(limits) {}

  absl::Status ReadLists(const Pins& pins);

  File& file() { return file_; }
  ops::ModuleBuilder& builder() { return builder_; }

  // These check the index, but not that symbols have values.
  absl::StatusOr<graph::Dim> DimAt(int64_t index) const;
  absl::StatusOr<graph::Dims> DimsAt(
      const flatbuffers::Vector<uint32_t>* indices);
  absl::StatusOr<graph::Encoding> EncodingAt(int64_t index) const;
  absl::StatusOr<graph::TensorType> TypeAt(int64_t index) const;
  // Null for an operator of ops/control/.
  absl::StatusOr<std::shared_ptr<const graph::Operator>> OperatorAt(
      int64_t index) const;
  // Fails if the graph was taken before.
  absl::StatusOr<const fb::Graph*> TakeGraph(int64_t index);

  absl::StatusOr<graph::Value> ReadConstant(const fb::Constant& table);
  // As `graph::Validate`, and charges for the scales that it visits.
  absl::Status CheckType(const graph::TensorType& type);

  absl::StatusOr<std::vector<graph::SymbolId>> SymbolsAt(
      const flatbuffers::Vector<uint32_t>* indices);
  bool MayBeNegative(graph::SymbolId symbol) const;
  SymbolScopes& scopes() { return scopes_; }

 private:
  absl::Status ReadDims(const Pins& pins);
  absl::Status ReadEncodings();
  absl::Status ReadTypes();
  absl::Status ReadOperators();
  absl::StatusOr<graph::Constant> ReadData(const fb::Constant& table,
                                           const graph::TensorType& type);

  File& file_;
  ops::ModuleBuilder builder_;
  graph::Dims dims_;
  std::vector<graph::Encoding> encodings_;
  graph::TensorTypes types_;
  std::vector<std::shared_ptr<const graph::Operator>> operators_;
  std::vector<bool> graphs_taken_;
  SymbolScopes scopes_;
  // Widened constants, by offset and size, so that they stay shared.
  std::map<std::pair<uint64_t, uint64_t>, graph::Constant> widened_;
};

}  // namespace weebill::formats::native

#endif  // WEEBILL_FORMATS_NATIVE_MODEL_READER_H_
