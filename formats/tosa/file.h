#ifndef WEEBILL_FORMATS_TOSA_FILE_H_
#define WEEBILL_FORMATS_TOSA_FILE_H_

#include <string_view>

#include "formats/flatbuffer.h"
#include "formats/tosa/block.h"
#include "graph/hash_map.h"

namespace weebill::formats::tosa {

// A verified flatbuffer of a version that we read. The blocks that it gives
// point into it.
class File {
 public:
  static absl::StatusOr<File> Open(const graph::Constant& bytes);

  // The first block of the region with this name, or else the block with it.
  absl::StatusOr<const fb::Block*> FindBlock(std::string_view name) const;

  // Resolves names and orders the operators. It checks that each tensor is
  // written once, and nothing of what the operators mean.
  absl::StatusOr<Block> ReadBlock(const fb::Block& table);

  absl::Status Charge(size_t bytes) { return budget_.Charge(bytes); }

 private:
  explicit File(const graph::Constant& bytes);

  absl::Status ListBlocks();
  absl::Status ReadTensors(const fb::Block& table, Block& block);
  graph::Constant Inside(const flatbuffers::Vector<uint8_t>* data) const;

  graph::Constant bytes_;
  graph::Constant tables_;
  PartBudget budget_;
  // Null for a name that several regions have.
  graph::HashMap<std::string_view, const fb::Block*> blocks_;
};

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_FILE_H_
