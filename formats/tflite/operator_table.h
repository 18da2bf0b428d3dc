#ifndef WEEBILL_FORMATS_TFLITE_OPERATOR_TABLE_H_
#define WEEBILL_FORMATS_TFLITE_OPERATOR_TABLE_H_

#include <span>
#include <string_view>

#include "formats/tflite/lowering.h"
#include "ops/custom/custom.h"

namespace weebill::formats::tflite {

struct Family {
  DocText title;
  std::span<const Lowering> lowerings;
};

std::span<const Family> Families();

// Null for an operator that is not supported.
const Lowering* FindLowering(const OperatorId& id);
// The same, but an operator that the app has registered comes before ours.
const Lowering* FindLowering(const OperatorId& id,
                             const ops::CustomRegistry* registry);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_OPERATOR_TABLE_H_
