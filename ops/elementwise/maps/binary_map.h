#ifndef WEEBILL_OPS_ELEMENTWISE_MAPS_BINARY_MAP_H_
#define WEEBILL_OPS_ELEMENTWISE_MAPS_BINARY_MAP_H_

#include "ops/elementwise/maps/unary_map.h"
#include "ops/kernels/elementwise/binary.h"
#include "ops/tensor.h"
#include "schema/ops/elementwise_generated.h"

namespace weebill::ops {

// A binary function of real numbers, ready to run on rows. Nodes and epilogues
// both use it, and so agree exactly.
class BinaryMap {
 public:
  BinaryMap(schema::BinaryFunction function, const Encoding& a,
            const Encoding& b, const Encoding& result, Isa isa);

  // False if it runs the reference loop.
  bool tuned() const { return microkernel_ != nullptr; }
  const char* isa_name() const { return kernels_->name; }

  // For a tuned function: clamps the result to these stored values.
  void SetClamp(float min, float max);

  // For int8: the table of what it gives when one operand is `scalar`.
  UnaryMap TableFor(const void* scalar, bool scalar_first) const;

  void Run(BinaryRows rows) const;

 private:
  void RunOnWidenedRows(const BinaryRows& rows,
                        BinaryOperand BinaryRows::* narrow) const;
  void RunOnSpreadColumn(const BinaryRows& rows,
                         BinaryOperand BinaryRows::* column) const;
  void RunReference(const BinaryRows& rows) const;

  const BinaryKernels* kernels_;
  schema::BinaryFunction function_;
  Encoding a_;
  Encoding b_;
  Encoding result_;
  int64_t element_size_;
  BinaryMicrokernel microkernel_ = nullptr;
  BinaryParameters parameters_;
};

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_ELEMENTWISE_MAPS_BINARY_MAP_H_
