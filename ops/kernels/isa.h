#ifndef WEEBILL_OPS_KERNELS_ISA_H_
#define WEEBILL_OPS_KERNELS_ISA_H_

#include <span>

namespace weebill::ops {

// Instruction sets. Within an architecture, each includes those before it.
enum class Isa {
  kReference,  // Plain loops on the graph as it was read.
  kPortable,   // The tuned path in standard C++.
  kNeon,
  kNeonDot,
  kNeonI8mm,
  kAvx2,
  kAvx512,
  kAvx512Vnni,
};

inline constexpr Isa kAllIsas[] = {Isa::kReference, Isa::kPortable,  Isa::kNeon,
                                   Isa::kNeonDot,   Isa::kNeonI8mm,  Isa::kAvx2,
                                   Isa::kAvx512,    Isa::kAvx512Vnni};

// The name that `--isa` takes.
const char* IsaName(Isa isa);

// Whether code written for `needed` runs wherever `available` does.
bool IsaIncludes(Isa available, Isa needed);

// The richest instruction set that this CPU and its operating system run.
Isa BestIsa();

inline bool CpuRuns(Isa isa) { return IsaIncludes(BestIsa(), isa); }

// The first row that runs under `isa`, from a table that lists its best rows
// first and ends with a portable one.
template <typename Row>
const Row& ChooseRow(std::span<const Row> table, Isa isa) {
  for (const Row& row : table) {
    if (IsaIncludes(isa, row.isa)) return row;
  }
  return table.back();
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_KERNELS_ISA_H_
