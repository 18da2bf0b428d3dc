#ifndef WEEBILL_FORMATS_ONNX_OPERATOR_TABLE_H_
#define WEEBILL_FORMATS_ONNX_OPERATOR_TABLE_H_

#include <span>
#include <string_view>
#include <vector>

#include "formats/onnx/lowering.h"

namespace weebill::formats::onnx {

struct Family {
  DocText title;
  std::span<const Lowering> lowerings;
};

std::span<const Family> Families();

// The rows with this name, of which an unknown operator has none.
std::vector<const Lowering*> FindLowerings(std::string_view name);

}  // namespace weebill::formats::onnx

#endif  // WEEBILL_FORMATS_ONNX_OPERATOR_TABLE_H_
