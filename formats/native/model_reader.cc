#include "formats/native/model_reader.h"

#include <algorithm>
#include <cstring>
#include <optional>
#include <string>

#include "formats/errors.h"
#include "formats/native/attributes.h"
#include "formats/native/control.h"
#include "formats/native/operator_list.h"
#include "ops/elementwise/binary.h"
#include "ops/elementwise/unary.h"
#include "ops/left_out.h"
#include "ops/product/stored_weights.h"
#include "ops/reference/elementwise/convert.h"

namespace weebill::formats::native {
namespace {

using graph::Dim;
using graph::ElementType;
using graph::Invalid;

// Messages spell a symbol many times over.
constexpr size_t kLongestSymbolName = 200;

template <typename T>
absl::StatusOr<T> CopyAt(const std::vector<T>& list, int64_t index,
                         std::string_view kind) {
  WEEBILL_RETURN_IF_ERROR(CheckIndex(index, list.size(), kind));
  return list[index];
}

Dim ApplyFunction(fb::DimKind kind, const Dim& a, const Dim& b) {
  switch (kind) {
    case fb::DimKind::kAdd:
      return a + b;
    case fb::DimKind::kMultiply:
      return a * b;
    case fb::DimKind::kFloorDivide:
      return FloorDiv(a, b);
    case fb::DimKind::kMinimum:
      return Min(a, b);
    case fb::DimKind::kMaximum:
      return Max(a, b);
    default:
      return Broadcast(a, b);
  }
}

// The schema's name for an elementwise operator's function, or null.
const char* FunctionOf(const graph::Operator& read) {
  const auto* op = static_cast<const ops::Op*>(&read);
  if (const auto* unary = ops::As<ops::Unary>(op))
    return schema::EnumNameUnaryFunction(unary->attrs.function);
  const auto* binary = ops::As<ops::Binary>(op);
  return binary != nullptr
             ? schema::EnumNameBinaryFunction(binary->attrs.function)
             : nullptr;
}

// Takes a name such as "kAdd".
absl::Status CheckKept(const char* kind, const char* name) {
  if (ops::kKeepsAll || name == nullptr || ops::Keeps(name))
    return absl::OkStatus();
  return ops::LeftOut(kind, name + 1);
}

absl::StatusOr<std::shared_ptr<const graph::Operator>> ReadOperator(
    std::string_view name, std::span<const uint8_t> attributes) {
  const StoredOperator* op = FindStoredOperator(name);
  if (op == nullptr && !IsControlOperator(name)) {
    return graph::Unsupported("version ", kFormatVersion,
                              " of the .wbm format has no such operator");
  }
  if (!ops::Keeps(name)) return ops::LeftOut("this operator");
  if (op == nullptr) return nullptr;
  WEEBILL_RETURN_IF_ERROR(CheckAttributes(*op, attributes));
  std::shared_ptr<const graph::Operator> read = op->read(attributes.data());
  WEEBILL_RETURN_IF_ERROR(CheckKept("the function ", FunctionOf(*read)));
  return read;
}

void Widen(const graph::Constant& halves, void* floats) {
  const graph::Encoding from = {ElementType::kFloat16};
  const graph::Encoding to = {ElementType::kFloat32};
  const int64_t shape[] = {std::ssize(halves.as<uint16_t>())};
  ops::reference::Convert({const_cast<void*>(halves.data.get()), shape, &from},
                          {floats, shape, &to});
}

}  // namespace

absl::Status ModelReader::ReadLists(const Pins& pins) {
  const fb::Model& model = file_.model();
  graph::Module& module = builder_.module();
  for (int i = 0; i < SizeOf(model.symbols()); ++i) {
    const fb::Symbol& symbol = *model.symbols()->Get(i);
    module.symbols.push_back(
        {std::string(TextOf(symbol.name()).substr(0, kLongestSymbolName)),
         std::clamp<int64_t>(symbol.typical(), 0, INT32_MAX)});
  }
  scopes_ = SymbolScopes(module.symbols.size());
  graphs_taken_.resize(SizeOf(model.graphs()));
  WEEBILL_RETURN_IF_ERROR(ReadDims(pins));
  WEEBILL_RETURN_IF_ERROR(ReadEncodings());
  WEEBILL_RETURN_IF_ERROR(ReadTypes());
  for (int i = 0; i < SizeOf(model.variables()); ++i) {
    const fb::Value& variable = *model.variables()->Get(i);
    WEEBILL_ASSIGN_OR_RETURN(graph::TensorType type, TypeAt(variable.type()));
    if (type.element == ElementType::kInt4) {
      return Invalid("a variable cannot be of type int4");
    }
    builder_.AddVariable(file_.Text(variable.name()), std::move(type));
  }
  return ReadOperators();
}

absl::Status ModelReader::ReadDims(const Pins& pins) {
  const auto& symbols = builder_.module().symbols;
  for (int i = 0; i < SizeOf(file_.model().dims()); ++i) {
    const fb::Dim& table = *file_.model().dims()->Get(i);
    WEEBILL_RETURN_IF_ERROR(CheckEnum(table.kind(), "kind of dim"));
    Dim dim = table.a();
    if (table.kind() == fb::DimKind::kSymbol) {
      WEEBILL_RETURN_IF_ERROR(CheckIndex(table.a(), symbols.size(), "symbol"));
      const auto id = static_cast<graph::SymbolId>(table.a());
      dim = pins.contains(id)
                ? Dim(pins.at(id))
                : Dim::Symbol(id, symbols[id].name, MayBeNegative(id));
    } else if (table.kind() != fb::DimKind::kNumber) {
      WEEBILL_ASSIGN_OR_RETURN(const Dim a, DimAt(table.a()));
      WEEBILL_ASSIGN_OR_RETURN(const Dim b, DimAt(table.b()));
      dim = ApplyFunction(table.kind(), a, b);
    }
    if (!dim.valid()) {
      return graph::TooLarge("a size overflows, or its expression is too long");
    }
    dims_.push_back(std::move(dim));
  }
  return absl::OkStatus();
}

absl::Status ModelReader::ReadEncodings() {
  for (int i = 0; i < SizeOf(file_.model().encodings()); ++i) {
    const fb::Encoding& table = *file_.model().encodings()->Get(i);
    WEEBILL_RETURN_IF_ERROR(CheckEnum(table.element(), "element type"));
    WEEBILL_RETURN_IF_ERROR(
        CheckKept("the type ", schema::EnumNameElementType(table.element())));
    graph::Encoding& encoding =
        encodings_.emplace_back(graph::Encoding{table.element()});
    const std::span scales = file_.List(table.scales());
    if (scales.empty()) continue;
    const std::span zero_points = file_.List(table.zero_points());
    auto quantization = std::make_shared<graph::Quantization>(
        graph::Quantization{{scales.begin(), scales.end()},
                            {zero_points.begin(), zero_points.end()}});
    if (zero_points.empty()) quantization->zero_points.resize(scales.size());
    encoding.quantization = quantization;
    // The numbers are checked now, and the axis once there is a shape.
    // Until then, each block counts as one element.
    quantization->block_size = table.block_size() == 0 ? 0 : 1;
    WEEBILL_RETURN_IF_ERROR(graph::Validate({encoding, {std::ssize(scales)}}));
    quantization->axis = table.axis();
    quantization->block_size = table.block_size();
  }
  return absl::OkStatus();
}

absl::Status ModelReader::ReadTypes() {
  types_.reserve(SizeOf(file_.model().types()));
  for (int i = 0; i < SizeOf(file_.model().types()); ++i) {
    const fb::Type& table = *file_.model().types()->Get(i);
    WEEBILL_ASSIGN_OR_RETURN(graph::Encoding encoding,
                             EncodingAt(table.encoding()));
    WEEBILL_ASSIGN_OR_RETURN(graph::Shape shape, DimsAt(table.shape()));
    WEEBILL_RETURN_IF_ERROR(
        CheckType(types_.emplace_back(std::move(encoding), std::move(shape))));
  }
  return absl::OkStatus();
}

absl::Status ModelReader::ReadOperators() {
  for (int i = 0; i < SizeOf(file_.model().operators()); ++i) {
    const fb::Operator& table = *file_.model().operators()->Get(i);
    const std::string_view name = TextOf(table.name());
    auto op = ReadOperator(name, file_.List(table.attributes()));
    if (!op.ok()) {
      return InNamed(op.status(), "operator", name);
    }
    operators_.push_back(*std::move(op));
  }
  return absl::OkStatus();
}

absl::StatusOr<Dim> ModelReader::DimAt(int64_t index) const {
  return CopyAt(dims_, index, "dim");
}

absl::StatusOr<graph::Dims> ModelReader::DimsAt(
    const flatbuffers::Vector<uint32_t>* indices) {
  const std::span list = file_.List(indices);
  graph::Dims dims;
  dims.reserve(list.size());
  for (const uint32_t index : list) {
    WEEBILL_RETURN_IF_ERROR(CheckIndex(index, dims_.size(), "dim"));
    dims.push_back(dims_[index]);
  }
  return dims;
}

absl::StatusOr<graph::Encoding> ModelReader::EncodingAt(int64_t index) const {
  return CopyAt(encodings_, index, "encoding");
}

absl::StatusOr<graph::TensorType> ModelReader::TypeAt(int64_t index) const {
  return CopyAt(types_, index, "type");
}

absl::StatusOr<std::shared_ptr<const graph::Operator>> ModelReader::OperatorAt(
    int64_t index) const {
  return CopyAt(operators_, index, "operator");
}

absl::StatusOr<const fb::Graph*> ModelReader::TakeGraph(int64_t index) {
  WEEBILL_RETURN_IF_ERROR(CheckIndex(index, graphs_taken_.size(), "graph"));
  if (graphs_taken_[index]) return Invalid("graph ", index, " is used twice");
  graphs_taken_[index] = true;
  return file_.model().graphs()->Get(index);
}

absl::StatusOr<std::vector<graph::SymbolId>> ModelReader::SymbolsAt(
    const flatbuffers::Vector<uint32_t>* indices) {
  std::vector<graph::SymbolId> symbols;
  for (const uint32_t index : file_.List(indices)) {
    WEEBILL_RETURN_IF_ERROR(
        CheckIndex(index, builder_.module().symbols.size(), "symbol"));
    symbols.push_back(static_cast<graph::SymbolId>(index));
  }
  return symbols;
}

bool ModelReader::MayBeNegative(graph::SymbolId symbol) const {
  return file_.model().symbols()->Get(symbol)->may_be_negative();
}

absl::Status ModelReader::CheckType(const graph::TensorType& type) {
  if (type.quantized() && !file_.Charge(type.quantization->scales.size())) {
    return graph::TooLarge("there are too many scales");
  }
  return Validate(type);
}

absl::StatusOr<graph::Value> ModelReader::ReadConstant(
    const fb::Constant& table) {
  graph::Value value = {file_.Text(table.name())};
  WEEBILL_ASSIGN_OR_RETURN(value.type, TypeAt(table.type()));
  absl::StatusOr<graph::Constant> data = ReadData(table, value.type);
  if (!data.ok()) {
    return InNamed(data.status(), "constant", value.name);
  }
  data->layout = table.layout();
  value.constant = *std::move(data);
  return value;
}

absl::StatusOr<graph::Constant> ModelReader::ReadData(
    const fb::Constant& table, const graph::TensorType& type) {
  WEEBILL_RETURN_IF_ERROR(CheckEnum(table.layout(), "layout"));
  const std::optional<size_t> bytes =
      graph::IsStatic(type.shape) ? ops::StoredBytes(type, table.layout())
                                  : std::nullopt;
  const std::string_view layout =
      std::string_view(EnumNameLayout(table.layout())).substr(1);
  if (!bytes || (table.narrowed() && type.element != ElementType::kFloat32)) {
    return Invalid(ToString(type), " cannot be stored as ", layout,
                   table.narrowed() ? " in float16" : "");
  }
  const size_t stored = table.narrowed() ? *bytes / 2 : *bytes;
  if (table.bytes() != stored) {
    return Invalid(ToString(type), " as ", layout, " takes ", stored,
                   " bytes, but it has ", table.bytes());
  }
  WEEBILL_ASSIGN_OR_RETURN(graph::Constant data,
                           file_.Data(table.offset(), stored));
  // Integer panels end in sums of 4 bytes.
  const size_t alignment = table.layout() == graph::Layout::kRowMajor
                               ? graph::ElementSize(type.element)
                               : sizeof(int32_t);
  if (reinterpret_cast<uintptr_t>(data.data.get()) % alignment != 0) {
    const void* source = data.data.get();
    WEEBILL_ASSIGN_OR_RETURN(data, builder_.NewConstant(stored, [&](void* to) {
      std::memcpy(to, source, stored);
    }));
  }
  if (!table.narrowed()) return data;
  graph::Constant& wide = widened_[{table.offset(), stored}];
  if (wide.data == nullptr) {
    WEEBILL_ASSIGN_OR_RETURN(
        wide, builder_.NewConstant(*bytes, [&](void* to) { Widen(data, to); }));
  }
  return wide;
}

}  // namespace weebill::formats::native
