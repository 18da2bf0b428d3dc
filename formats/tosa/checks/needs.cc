#include "formats/tosa/checks/needs.h"

#include <iterator>

namespace weebill::formats::tosa {

std::vector<std::string> NamesOf(Needs needs) {
  static constexpr const char* kNamesByBit[] = {
      "PRO-INT", "PRO-FP",    "EXT-CONTROLFLOW", "EXT-DOUBLEROUND",
      "EXT-FFT", "EXT-INT16", "EXT-VARIABLE"};
  std::vector<std::string> names;
  if ((needs & (kProInt | kProFp)) == 0)
    names.emplace_back("PRO-INT or PRO-FP");
  for (size_t bit = 0; bit < std::size(kNamesByBit); ++bit) {
    if ((needs >> bit & 1) != 0) names.emplace_back(kNamesByBit[bit]);
  }
  return names;
}

}  // namespace weebill::formats::tosa
