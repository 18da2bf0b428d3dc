#ifndef WEEBILL_ISA_H_
#define WEEBILL_ISA_H_

#include <optional>
#include <string_view>
#include <vector>

namespace weebill {

// Instruction sets. Within an architecture, each includes those before it.
enum class Isa {
  kReference,  // Plain loops on the unfused graph: slow, and for checking.
  kPortable,   // The tuned path in standard C++.
  kNeon,
  kNeonDot,
  kNeonI8mm,
  kAvx2,
  kAvx512,
  kAvx512Vnni,
};

// Such as "neon-dot".
const char* IsaName(Isa isa);
std::optional<Isa> ParseIsa(std::string_view name);

std::vector<Isa> AllIsas();
// Those that this CPU runs, the richest last.
std::vector<Isa> AvailableIsas();

}  // namespace weebill

#endif  // WEEBILL_ISA_H_
