#include "formats/native/writer/list_writer.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "formats/errors.h"
#include "formats/native/attributes.h"
#include "formats/native/control.h"
#include "formats/native/operator_list.h"
#include "graph/polynomial.h"
#include "ops/control/dim_values.h"

namespace weebill::formats::native {
namespace {

template <typename T>
std::string BytesOf(const std::vector<T>& list) {
  return {reinterpret_cast<const char*>(list.data()), list.size() * sizeof(T)};
}

fb::DimKind FunctionOf(graph::Atom::Kind kind) {
  switch (kind) {
    case graph::Atom::Kind::kFloorDiv:
      return fb::DimKind::kFloorDivide;
    case graph::Atom::Kind::kMin:
      return fb::DimKind::kMinimum;
    case graph::Atom::Kind::kMax:
      return fb::DimKind::kMaximum;
    default:
      return fb::DimKind::kBroadcast;
  }
}

absl::StatusOr<std::vector<uint8_t>> AttributesOf(const graph::Node& node) {
  if (IsControlOperator(node.op->name())) return std::vector<uint8_t>();
  const StoredOperator* op = FindStoredOperator(node.op->name());
  const ops::Epilogue* epilogue = ops::OpOf(node).epilogue();
  if (op == nullptr || (epilogue != nullptr && !epilogue->stages.empty())) {
    return graph::Unsupported(
        Describe(node), ": a .wbm file cannot hold this operator, which is ",
        op == nullptr ? "not in formats/native/operator_list.cc" : "fused");
  }
  if (op->write == nullptr) return std::vector<uint8_t>();
  flatbuffers::FlatBufferBuilder nested;
  nested.Finish(op->write(node, nested));
  return std::vector(nested.GetBufferPointer(),
                     nested.GetBufferPointer() + nested.GetSize());
}

}  // namespace

template <typename T, typename Write>
uint32_t ListWriter::Intern(List<T>& list, std::string key,
                            const Write& write) {
  const auto [found, is_new] =
      list.indices.try_emplace(std::move(key), list.tables.size());
  if (is_new) list.tables.push_back(write());
  return found->second;
}

uint32_t ListWriter::AddExpression(fb::DimKind kind, int64_t a, int64_t b) {
  return Intern(dims_, Joined({static_cast<int>(kind), " ", a, " ", b}),
                [&] { return fb::CreateDim(out_, kind, a, b); });
}

uint32_t ListWriter::AddAtom(const graph::Atom& atom) {
  if (atom.kind == graph::Atom::Kind::kSymbol) {
    if (atom.bounds.min < 0) negative_symbols_[atom.symbol] = true;
    return AddExpression(fb::DimKind::kSymbol, atom.symbol);
  }
  uint32_t result = AddDim(atom.arguments[0]);
  for (const graph::Dim& argument : std::span(atom.arguments).subspan(1)) {
    result = AddExpression(FunctionOf(atom.kind), result, AddDim(argument));
  }
  return result;
}

uint32_t ListWriter::AddDim(const graph::Dim& dim) {
  if (dim.is_static()) return AddExpression(fb::DimKind::kNumber, dim.value());
  const auto join = [&](std::optional<uint32_t>& all, fb::DimKind kind,
                        uint32_t next) {
    all = all ? AddExpression(kind, *all, next) : next;
  };
  std::optional<uint32_t> sum;
  for (const graph::Term& term : graph::DimAlgebra::PolynomialOf(dim)->terms) {
    std::optional<uint32_t> product;
    if (term.coefficient != 1 || term.factors.empty()) {
      product = AddDim(term.coefficient);
    }
    for (const auto& factor : term.factors) {
      join(product, fb::DimKind::kMultiply, AddAtom(*factor));
    }
    join(sum, fb::DimKind::kAdd, *product);
  }
  return *sum;
}

std::vector<uint32_t> ListWriter::AddDims(std::span<const graph::Dim> dims) {
  std::vector<uint32_t> indices;
  indices.reserve(dims.size());
  for (const graph::Dim& dim : dims) indices.push_back(AddDim(dim));
  return indices;
}

uint32_t ListWriter::AddEncoding(const graph::Encoding& encoding) {
  graph::Quantization kept;
  if (encoding.quantized()) kept = *encoding.quantization;
  if (kept.scales.size() == 1) kept.axis = 0;
  std::string key = Joined({static_cast<int>(encoding.element), " ", kept.axis,
                            " ", kept.block_size, " ", BytesOf(kept.scales),
                            BytesOf(kept.zero_points)});
  return Intern(encodings_, std::move(key), [&] {
    if (std::ranges::count(kept.zero_points, 0) == kept.scales.size()) {
      kept.zero_points.clear();
    }
    const auto scales = WriteList(out_, kept.scales);
    return fb::CreateEncoding(out_, encoding.element, scales,
                              WriteList(out_, kept.zero_points), kept.axis,
                              kept.block_size);
  });
}

uint32_t ListWriter::AddType(const graph::TensorType& type) {
  const uint32_t encoding = AddEncoding(type);
  const std::vector<uint32_t> shape = AddDims(type.shape);
  return Intern(types_, Joined({encoding, " ", BytesOf(shape)}), [&] {
    return fb::CreateType(out_, encoding, WriteList(out_, shape));
  });
}

absl::StatusOr<uint32_t> ListWriter::AddOperator(const graph::Node& node) {
  if (const auto* read = ops::As<ops::ReadDims>(node)) {
    for (const graph::SymbolId symbol : node.binds) {
      if (read->may_be_negative) negative_symbols_[symbol] = true;
    }
  }
  WEEBILL_ASSIGN_OR_RETURN(const std::vector<uint8_t> bytes,
                           AttributesOf(node));
  const std::string name(node.op->name());
  return Intern(operators_, name + " " + BytesOf(bytes), [&] {
    const auto text = out_.CreateSharedString(name);
    if (!bytes.empty()) {
      out_.ForceVectorAlignment(bytes.size(), 1, kAttributeAlignment);
    }
    return fb::CreateOperator(out_, text, WriteList(out_, bytes));
  });
}

ListWriter::Lists ListWriter::Finish(
    const std::vector<graph::SymbolInfo>& symbols) {
  std::vector<flatbuffers::Offset<fb::Symbol>> tables;
  tables.reserve(symbols.size());
  for (size_t i = 0; i < symbols.size(); ++i) {
    tables.push_back(fb::CreateSymbol(out_, out_.CreateString(symbols[i].name),
                                      symbols[i].typical,
                                      negative_symbols_[i]));
  }
  return {WriteList(out_, tables), WriteList(out_, dims_.tables),
          WriteList(out_, encodings_.tables), WriteList(out_, types_.tables),
          WriteList(out_, operators_.tables)};
}

}  // namespace weebill::formats::native
