#ifndef WEEBILL_FORMATS_TFLITE_OPERATOR_TABLE_H_
#define WEEBILL_FORMATS_TFLITE_OPERATOR_TABLE_H_

#include <span>
#include <string_view>

#include "formats/tflite/lowering.h"

namespace weebill::formats::tflite {

struct Family {
  std::string_view title;
  std::span<const Lowering> lowerings;
};

std::span<const Family> Families();

// Null for an operator that is not supported.
const Lowering* FindLowering(const OperatorId& id);

}  // namespace weebill::formats::tflite

#endif  // WEEBILL_FORMATS_TFLITE_OPERATOR_TABLE_H_
