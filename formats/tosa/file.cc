#include "formats/tosa/file.h"

#include <utility>
#include <vector>

#include "formats/tosa/order.h"

namespace weebill::formats::tosa {
namespace {

using Strings = flatbuffers::Vector<flatbuffers::Offset<flatbuffers::String>>;
using TensorsByName = graph::HashMap<std::string_view, Tensor*>;

template <typename Root>
absl::Status Verify(std::span<const uint8_t> tables) {
  constexpr int kMaxDepth = 16;
  // A table takes at least four bytes, and so does the offset to it.
  flatbuffers::Verifier verifier(tables.data(), tables.size(), kMaxDepth,
                                 static_cast<uint32_t>(tables.size() / 2));
  if (verifier.VerifyBuffer<Root>(fb::GraphIdentifier())) {
    return absl::OkStatus();
  }
  return Invalid("the TOSA file is truncated or damaged: its ", tables.size(),
                 " bytes are not a valid flatbuffer");
}

absl::Status WrongVersion(const fb::Version& version, std::string_view advice) {
  return Unsupported("the file has TOSA version ", version.major_number(), ".",
                     version.minor_number(), ".", version.patch_number(),
                     ", but must have 1.0", advice);
}

// The version comes first, since other versions have other tables.
absl::Status VerifyFile(std::span<const uint8_t> tables) {
  WEEBILL_RETURN_IF_ERROR(Verify<fb::Stamp>(tables));
  const fb::Version& version =
      *flatbuffers::GetRoot<fb::Stamp>(tables.data())->version();
  if (version.major_number() != 1 || version.minor_number() < 0 ||
      version.minor_number() > 1) {
    return WrongVersion(version,
                        "; convert the model again with current tools");
  }
  WEEBILL_RETURN_IF_ERROR(Verify<fb::Graph>(tables));
  // Arm's tools stamp 1.1 by default, and it only adds to 1.0. But its early
  // drafts, which do not name their writer, numbered the types differently.
  if (version.minor_number() == 1 &&
      fb::GetGraph(tables.data())->writer_version() == nullptr) {
    return WrongVersion(version, "; it is from an early draft of 1.1");
  }
  return absl::OkStatus();
}

absl::Status Resolve(const Strings* names, const TensorsByName& tensors,
                     PartBudget& budget, std::vector<const Tensor*>& resolved) {
  for (int i = 0; i < SizeOf(names); ++i) {
    const std::string_view name = TextOf(names->Get(i));
    WEEBILL_RETURN_IF_ERROR(budget.Charge(sizeof(void*) + name.size()));
    const auto found = tensors.find(name);
    if (found == tensors.end()) {
      return Invalid("there is no tensor named '", name, "'");
    }
    resolved.push_back(found->second);
  }
  return absl::OkStatus();
}

}  // namespace

File::File(const graph::Constant& bytes)
    : bytes_(bytes), tables_(AlignFlatbuffer(bytes)), budget_(tables_.bytes) {}

absl::StatusOr<File> File::Open(const graph::Constant& bytes) {
  File file(bytes);
  WEEBILL_RETURN_IF_ERROR(VerifyFile(file.tables_.as<uint8_t>()));
  WEEBILL_RETURN_IF_ERROR(file.ListBlocks());
  return file;
}

absl::Status File::ListBlocks() {
  const auto* regions = fb::GetGraph(tables_.data.get())->regions();
  // Regions first, so that their names win.
  for (const bool by_region : {true, false}) {
    for (int r = 0; r < SizeOf(regions); ++r) {
      const fb::Region& region = *regions->Get(r);
      for (int b = 0; b < SizeOf(region.blocks()); ++b) {
        const fb::Block* block = region.blocks()->Get(b);
        const std::string_view name =
            TextOf(by_region ? region.name() : block->name());
        WEEBILL_RETURN_IF_ERROR(
            budget_.Charge(sizeof(std::string_view) + name.size()));
        const auto [entry, added] = blocks_.emplace(name, block);
        if (!by_region || entry->second == nullptr) continue;
        // In a region, the block that has its name need not be the first.
        if (TextOf(block->name()) == name) entry->second = block;
        // Arm's translator names regions by source line, so they can collide.
        if (b == 0 && !added) entry->second = nullptr;
      }
    }
  }
  return absl::OkStatus();
}

absl::StatusOr<const fb::Block*> File::FindBlock(std::string_view name) const {
  const auto found = blocks_.find(name);
  if (found == blocks_.end()) {
    return Invalid("there is no region or block named '", name, "'");
  }
  if (found->second == nullptr) {
    return Invalid("several regions are named '", name, "'");
  }
  return found->second;
}

graph::Constant File::Inside(const flatbuffers::Vector<uint8_t>* data) const {
  if (SizeOf(data) == 0) return {};
  return {{tables_.data, data->Data()}, data->size()};
}

absl::Status File::ReadTensors(const fb::Block& table, Block& block) {
  for (int i = 0; i < SizeOf(table.tensors()); ++i) {
    const fb::Tensor& declared = *table.tensors()->Get(i);
    WEEBILL_RETURN_IF_ERROR(
        budget_.Charge(sizeof(Tensor) + SizeOf(declared.name()) +
                       SizeOf(declared.variable_name()) +
                       SizeOf(declared.shape()) * sizeof(int64_t)));
    Tensor& tensor = block.tensors.emplace_back(
        Tensor{TextOf(declared.name()), declared.type()});
    if (declared.shape() != nullptr) {
      tensor.shape.assign(declared.shape()->begin(), declared.shape()->end());
    }
    // Like a dynamic extent, this is refused where it is used.
    if (declared.is_unranked()) tensor.shape = {-1};
    tensor.data = Inside(declared.data());
    if (tensor.data.bytes == 0 && declared.offset() > 1) {
      const uint64_t offset = declared.offset();
      if (offset > bytes_.bytes || declared.size() > bytes_.bytes - offset) {
        return Invalid("the file is truncated or damaged: the data of '",
                       tensor.name, "' pass its end, at ", bytes_.bytes);
      }
      tensor.data = {{bytes_.data, bytes_.as<uint8_t>().data() + offset},
                     static_cast<size_t>(declared.size())};
    }
    if (tensor.type == DType::SHAPE && tensor.shape.empty()) tensor.shape = {0};
    if (declared.variable()) {
      tensor.variable = TextOf(declared.variable_name());
      if (tensor.variable.empty()) tensor.variable = tensor.name;
    }
  }
  for (int i = 0; i < SizeOf(table.shapes()); ++i) {
    const fb::Shape& declared = *table.shapes()->Get(i);
    WEEBILL_RETURN_IF_ERROR(
        budget_.Charge(sizeof(Tensor) + SizeOf(declared.name())));
    block.tensors.push_back({TextOf(declared.name()),
                             DType::SHAPE,
                             {declared.rank()},
                             Inside(declared.data())});
  }
  return absl::OkStatus();
}

absl::StatusOr<Block> File::ReadBlock(const fb::Block& table) {
  Block block = {TextOf(table.name())};
  WEEBILL_RETURN_IF_ERROR(ReadTensors(table, block));
  TensorsByName tensors;
  for (Tensor& tensor : block.tensors) {
    if (!tensors.emplace(tensor.name, &tensor).second) {
      return Invalid("two tensors are named '", tensor.name, "'");
    }
  }
  WEEBILL_RETURN_IF_ERROR(
      Resolve(table.inputs(), tensors, budget_, block.inputs));
  WEEBILL_RETURN_IF_ERROR(
      Resolve(table.outputs(), tensors, budget_, block.outputs));
  for (int i = 0; i < SizeOf(table.operators()); ++i) {
    WEEBILL_RETURN_IF_ERROR(budget_.Charge(sizeof(Operator)));
    Operator op = {table.operators()->Get(i)};
    // It only declares a variable, as the variable's tensor does already.
    if (op.code() == fb::Op::VARIABLE) continue;
    absl::Status resolved =
        Resolve(op.table->outputs(), tensors, budget_, op.outputs);
    resolved.Update(Resolve(op.table->inputs(), tensors, budget_, op.inputs));
    WEEBILL_RETURN_IF_ERROR(Blame(op, resolved));
    if (IsConstant(op) && op.outputs.size() == 1) {
      tensors[op.output().name]->constant = op.output().variable.empty();
    }
    block.operators.push_back(std::move(op));
  }
  WEEBILL_RETURN_IF_ERROR(OrderOperators(block));
  return block;
}

}  // namespace weebill::formats::tosa
