#include "weebill/isa.h"

#include "ops/kernels/isa.h"

namespace weebill {

static_assert(static_cast<int>(Isa::kAvx512Vnni) ==
              static_cast<int>(ops::Isa::kAvx512Vnni));

const char* IsaName(Isa isa) {
  const bool known = isa >= Isa::kReference && isa <= Isa::kAvx512Vnni;
  return known ? ops::IsaName(static_cast<ops::Isa>(isa)) : "unknown";
}

std::optional<Isa> ParseIsa(std::string_view name) {
  for (const ops::Isa isa : ops::kAllIsas) {
    if (name == ops::IsaName(isa)) return static_cast<Isa>(isa);
  }
  return std::nullopt;
}

std::vector<Isa> AllIsas() {
  std::vector<Isa> isas;
  for (const ops::Isa isa : ops::kAllIsas)
    isas.push_back(static_cast<Isa>(isa));
  return isas;
}

std::vector<Isa> AvailableIsas() {
  std::vector<Isa> isas = AllIsas();
  std::erase_if(
      isas, [](Isa isa) { return !ops::CpuRuns(static_cast<ops::Isa>(isa)); });
  return isas;
}

}  // namespace weebill
