#include "formats/tflite/operator_table.h"

#include "formats/tflite/lowerings/registered.h"

namespace weebill::formats::tflite {

std::span<const Family> Families() {
  static const Family kFamilies[] = {
      {"Convolutions and matrix products", ProductLowerings()},
      {"Elementwise functions", ElementwiseLowerings()},
      {"Pooling and resizing", ImageLowerings()},
      {"Pooling with indices", IndexedPoolLowerings()},
      {"Reductions", ReduceLowerings()},
      {"Joining, padding and repeating", JoiningLowerings()},
      {"Slicing", SlicingLowerings()},
      {"Blocks of images", SpaceLowerings()},
      {"Reading and making indices", IndexingLowerings()},
      {"Writing by index", ScatterLowerings()},
      {"Spectra", SignalLowerings()},
      {"Detection", DetectionLowerings()},
      {"StableHLO windows", StablehloMovementLowerings()},
      {"Shapes", ShapeLowerings()},
      {"Bits", BitLowerings()},
      {"Random numbers", RandomLowerings()},
      {"Recurrent layers", RecurrentLowerings()},
      {"Control flow and variables", ControlLowerings()},
  };
  return kFamilies;
}

const Lowering* FindLowering(const OperatorId& id) {
  for (const Family& family : Families()) {
    for (const Lowering& row : family.lowerings) {
      if (row.id.builtin == id.builtin && row.id.custom == id.custom) {
        return &row;
      }
    }
  }
  return nullptr;
}

const Lowering* FindLowering(const OperatorId& id,
                             const ops::CustomRegistry* registry) {
  return ops::IsRegistered(registry, id.custom) ? &kRegisteredRow
                                                : FindLowering(id);
}

}  // namespace weebill::formats::tflite
