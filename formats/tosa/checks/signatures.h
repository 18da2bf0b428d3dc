#ifndef WEEBILL_FORMATS_TOSA_CHECKS_SIGNATURES_H_
#define WEEBILL_FORMATS_TOSA_CHECKS_SIGNATURES_H_

// What each operator of TOSA 1.0 takes and gives.

#include <array>
#include <cstdint>
#include <span>

#include "formats/tosa/block.h"
#include "formats/tosa/checks/level.h"
#include "formats/tosa/checks/needs.h"

namespace weebill::formats::tosa {

// Bit `type` is set for each type in the set.
using TypeSet = uint16_t;

constexpr TypeSet SetOf(DType type) {
  return type <= DType::SHAPE ? 1 << static_cast<int>(type) : 0;
}

// The operands of an operator that are in one slot have one type.
inline constexpr int kTypeSlots = 4;
// For the convolutions and AVG_POOL2D, this one holds `acc_type`.
inline constexpr int kAccumulatorSlot = 3;

struct OperandRule {
  const char* name;
  int8_t slot;
  int8_t min_rank = 0;
  int8_t max_rank = kLevelRank;
  bool constant = false;  // Unless EXT-DYNAMIC is there, which we lack.
  bool single = false;    // It has one element.
};

// Any type of one slot's set goes with any of another's.
struct TypeMode {
  std::array<TypeSet, kTypeSlots> types;
  Needs needs;
};

struct Signature {
  fb::Op code;
  std::span<const OperandRule> operands;  // The inputs, and then the outputs.
  std::span<const TypeMode> modes;
  // The conditions on shapes, attributes and constants. It may be null. The
  // outputs' extents may still be anything, except for RESHAPE.
  absl::Status (*check)(const Operator& op) = nullptr;
  int8_t outputs = 1;
};

// Null for control flow and CUSTOM, which take lists of any tensors, and for
// what is not in TOSA 1.0.
const Signature* FindSignature(fb::Op code);

}  // namespace weebill::formats::tosa

#endif  // WEEBILL_FORMATS_TOSA_CHECKS_SIGNATURES_H_
