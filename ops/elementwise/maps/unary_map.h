#ifndef WEEBILL_OPS_ELEMENTWISE_MAPS_UNARY_MAP_H_
#define WEEBILL_OPS_ELEMENTWISE_MAPS_UNARY_MAP_H_

#include <memory>
#include <optional>

#include "ops/kernels/elementwise/unary.h"
#include "ops/tensor.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops {

// A unary function between two encodings that have at most one scale each,
// ready to run on rows. Nodes and epilogues both use it, and so agree exactly.
class UnaryMap {
 public:
  UnaryMap(const schema::UnaryT& attrs, const Encoding& input,
           const Encoding& result, Isa isa);
  UnaryMap(const std::array<uint8_t, ByteTable::kSize>& entries, Isa isa);

  // False if it runs the reference loop.
  bool tuned() const { return microkernel_ != nullptr || is_table(); }
  bool is_table() const { return table_ != nullptr; }
  const char* isa_name() const { return kernels_->name; }

  // Makes this table do the work of the table `next` as well.
  void Append(const UnaryMap& next);

  void Run(const UnaryRows& rows) const;

 private:
  void ChooseMicrokernel();
  void RunReference(const UnaryRows& rows) const;

  const UnaryKernels* kernels_;
  schema::UnaryT attrs_;
  Encoding input_;
  Encoding result_;
  UnaryMicrokernel microkernel_ = nullptr;
  std::shared_ptr<const ByteTable> table_;
};

// 0 to 255, from which a function makes its table in place.
std::array<uint8_t, ByteTable::kSize> AllBytes();

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_MAPS_UNARY_MAP_H_
