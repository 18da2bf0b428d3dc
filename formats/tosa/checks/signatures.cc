#include "formats/tosa/checks/signatures.h"

#include <algorithm>

#include "formats/tosa/checks/conditions.h"

namespace weebill::formats::tosa {
namespace {

constexpr TypeSet kBool = SetOf(DType::BOOL);
constexpr TypeSet kI8 = SetOf(DType::INT8);
constexpr TypeSet kI16 = SetOf(DType::INT16);
constexpr TypeSet kI32 = SetOf(DType::INT32);
constexpr TypeSet kI48 = SetOf(DType::INT48);
constexpr TypeSet kF16 = SetOf(DType::FP16);
constexpr TypeSet kF32 = SetOf(DType::FP32);
constexpr TypeSet kShape = SetOf(DType::SHAPE);
constexpr TypeSet kInts = kI8 | kI16 | kI32;
constexpr TypeSet kFloats = kF16 | kF32;

constexpr OperandRule Ranked(const char* name, int8_t slot, int8_t rank) {
  return {name, slot, rank, rank};
}
constexpr OperandRule ConstantList(const char* name, int8_t slot) {
  return {name, slot, 1, 1, true};
}
constexpr OperandRule ConstantNumber(const char* name, int8_t slot) {
  return {name, slot, 1, 1, true, true};
}

using Operands = OperandRule[];
using Modes = TypeMode[];

// Elementwise operators.

constexpr Operands kOneToOne = {{"input", 0}, {"output", 0}};
constexpr Operands kOneToOther = {{"input", 0}, {"output", 1}};
constexpr Operands kTwoToOne = {{"input1", 0}, {"input2", 0}, {"output", 0}};
constexpr Operands kTwoToOther = {{"input1", 0}, {"input2", 0}, {"output", 1}};
constexpr Operands kMul = {
    {"input1", 0}, {"input2", 0}, ConstantNumber("shift", 2), {"output", 1}};
constexpr Operands kNegate = {{"input", 0},
                              ConstantNumber("input_zp", 0),
                              ConstantNumber("output_zp", 0),
                              {"output", 0}};
constexpr Operands kSelect = {
    {"input1", 1}, {"input2", 0}, {"input3", 0}, {"output", 0}};
constexpr Operands kTable = {
    {"input", 0}, ConstantList("table", 0), {"output", 1}};
constexpr Operands kRescale = {{"input", 0},
                               ConstantList("multiplier", 2),
                               ConstantList("shift", 3),
                               ConstantNumber("input_zp", 0),
                               ConstantNumber("output_zp", 1),
                               {"output", 1}};

constexpr Modes kBools = {{{kBool}, kEitherProfile}};
constexpr Modes kReals = {{{kFloats}, kProFp}};
constexpr Modes kBits = {{{kInts}, kProInt}};
constexpr Modes kLogicalShifts = {{{kInts}, kEitherProfile}};
constexpr Modes kDivisions = {{{kI32}, kEitherProfile}};
constexpr Modes kWords = {{{kI32}, kProInt}};
constexpr Modes kSums = {{{kI32}, kEitherProfile}, {{kFloats}, kProFp}};
constexpr Modes kWordsOrReals = {{{kI32}, kProInt}, {{kFloats}, kProFp}};
constexpr Modes kNumbers = {{{kInts}, kProInt}, {{kFloats}, kProFp}};
constexpr Modes kActivations = {
    {{kI8}, kProInt}, {{kI16}, kExtInt16}, {{kFloats}, kProFp}};
constexpr Modes kComparisons = {{{kI32, kBool}, kProInt},
                                {{kFloats, kBool}, kProFp}};
constexpr Modes kMulModes = {{{kI8 | kI16, kI32, kI8}, kProInt},
                             {{kI32, kI32, kI8}, kEitherProfile},
                             {{kF16, kF16, kI8}, kProFp},
                             {{kF32, kF32, kI8}, kProFp}};
constexpr Modes kSelectModes = {{{kBool, kBool}, kEitherProfile},
                                {{kInts, kBool}, kProInt},
                                {{kFloats, kBool}, kProFp}};
constexpr Modes kTableModes = {{{kI8, kI8}, kProInt},
                               {{kI16, kI32}, kExtInt16}};
constexpr Modes kCastModes = {{{kBool, kInts}, kProInt},
                              {{kInts, kBool | kInts}, kProInt},
                              {{kInts, kFloats}, kProFp},
                              {{kFloats, kInts | kFloats}, kProFp}};
constexpr Modes kRescaleModes = {{{kInts, kInts, kI16 | kI32, kI8}, kProInt},
                                 {{kI48, kInts, kI16 | kI32, kI8}, kExtInt16}};

// Products, images and reductions.

template <int8_t kRank>
constexpr OperandRule kConvolution[] = {
    Ranked("input", 0, kRank),      Ranked("weight", 1, kRank),
    Ranked("bias", 2, 1),           ConstantNumber("input_zp", 0),
    ConstantNumber("weight_zp", 1), Ranked("output", 2, kRank)};
constexpr Operands kMatMul = {
    Ranked("A", 0, 3), Ranked("B", 0, 3), ConstantNumber("A_zp", 0),
    ConstantNumber("B_zp", 0), Ranked("output", 1, 3)};
constexpr Operands kAveragePool = {
    Ranked("input", 0, 4), ConstantNumber("input_zp", 0),
    ConstantNumber("output_zp", 0), Ranked("output", 0, 4)};
constexpr Operands kMaxPool = {Ranked("input", 0, 4), Ranked("output", 0, 4)};
constexpr Operands kResize = {
    Ranked("input", 0, 4), ConstantList("scale", 2), ConstantList("offset", 2),
    ConstantList("border", 2), Ranked("output", 1, 4)};
constexpr Operands kFft = {
    Ranked("input_real", 0, 3), Ranked("input_imag", 0, 3),
    Ranked("output_real", 0, 3), Ranked("output_imag", 0, 3)};
constexpr Operands kRealFft = {Ranked("input_real", 0, 3),
                               Ranked("output_real", 0, 3),
                               Ranked("output_imag", 0, 3)};
constexpr Operands kArgMax = {{"input", 0, 1}, {"output", 1}};
constexpr Operands kWithAxes = {{"input", 0, 1}, {"output", 0, 1}};

constexpr Modes kConvolutionModes = {{{kI8, kI8, kI32, kI32}, kProInt},
                                     {{kI16, kI8, kI48, kI48}, kExtInt16},
                                     {{kF16, kF16, kF16, kFloats}, kProFp},
                                     {{kF32, kF32, kF32, kF32}, kProFp}};
constexpr Modes kMatMulModes = {{{kI8, kI32}, kProInt},
                                {{kI16, kI48}, kExtInt16},
                                {{kF16, kFloats}, kProFp},
                                {{kF32, kF32}, kProFp}};
constexpr Modes kAveragePoolModes = {{{kI8, 0, 0, kI32}, kProInt},
                                     {{kI16, 0, 0, kI32}, kExtInt16},
                                     {{kF16, 0, 0, kFloats}, kProFp},
                                     {{kF32, 0, 0, kF32}, kProFp}};
constexpr Modes kResizeModes = {{{kI8, kI8 | kI32, kShape}, kProInt},
                                {{kI16, kI16 | kI48, kShape}, kExtInt16},
                                {{kF16, kF16, kShape}, kProFp},
                                {{kF32, kF32, kShape}, kProFp}};
constexpr Modes kFftModes = {{{kF32}, kExtFft}};
constexpr Modes kArgMaxModes = {{{kI8, kI32}, kProInt},
                                {{kI16, kI32}, kExtInt16},
                                {{kFloats, kI32}, kProFp}};

// Operators that move data.

constexpr Operands kPad = {{"input", 0, 1},
                           ConstantList("padding", 1),
                           ConstantNumber("pad_const", 0),
                           {"output", 0, 1}};
constexpr Operands kReshape = {
    {"input", 0}, ConstantList("shape", 1), {"output", 0}};
constexpr Operands kSlice = {{"input", 0, 1},
                             ConstantList("start", 1),
                             ConstantList("size", 1),
                             {"output", 0, 1}};
constexpr Operands kTile = {
    {"input", 0, 1}, ConstantList("multiples", 1), {"output", 0, 1}};
constexpr Operands kGather = {Ranked("values", 0, 3), Ranked("indices", 1, 2),
                              Ranked("output", 0, 3)};
constexpr Operands kScatter = {Ranked("values_in", 0, 3),
                               Ranked("indices", 1, 2), Ranked("input", 0, 3),
                               Ranked("values_out", 0, 3)};
constexpr Operands kOutputOnly = {{"output", 0}};

constexpr Modes kMoves = {{{kBool, kShape}, kEitherProfile},
                          {{kInts, kShape}, kProInt},
                          {{kFloats, kShape}, kProFp}};
constexpr Modes kConcatModes = {{{kBool}, kEitherProfile},
                                {{kI8 | kI32}, kProInt},
                                {{kI16}, kExtInt16},
                                {{kFloats}, kProFp}};
constexpr Modes kLookups = {{{kInts, kI32}, kProInt},
                            {{kFloats, kI32}, kProFp}};
constexpr Modes kAnyTensor = {{{kBool | kInts}, kEitherProfile},
                              {{kI48}, kExtInt16},
                              {{kFloats}, kProFp}};
constexpr Modes kShapes = {{{kShape}, kEitherProfile}};

using fb::Op;

constexpr Signature kSignatures[] = {
    {Op::ABS, kOneToOne, kWordsOrReals, CheckSameShape},
    {Op::ADD, kTwoToOne, kSums, CheckBroadcast},
    {Op::ARGMAX, kArgMax, kArgMaxModes, CheckReduction},
    {Op::ARITHMETIC_RIGHT_SHIFT, kTwoToOne, kBits, CheckBroadcast},
    {Op::AVG_POOL2D, kAveragePool, kAveragePoolModes, CheckPool},
    {Op::BITWISE_AND, kTwoToOne, kBits, CheckBroadcast},
    {Op::BITWISE_NOT, kOneToOne, kBits, CheckSameShape},
    {Op::BITWISE_OR, kTwoToOne, kBits, CheckBroadcast},
    {Op::BITWISE_XOR, kTwoToOne, kBits, CheckBroadcast},
    {Op::CAST, kOneToOther, kCastModes, CheckCast},
    {Op::CEIL, kOneToOne, kReals, CheckSameShape},
    {Op::CLAMP, kOneToOne, kActivations, CheckClamp},
    {Op::CLZ, kOneToOne, kWords, CheckSameShape},
    {Op::CONCAT, kWithAxes, kConcatModes, CheckConcat},
    {Op::CONST, kOutputOnly, kAnyTensor},
    {Op::CONST_SHAPE, kOutputOnly, kShapes},
    {Op::CONV2D, kConvolution<4>, kConvolutionModes, CheckConvolution},
    {Op::CONV3D, kConvolution<5>, kConvolutionModes, CheckConvolution},
    {Op::COS, kOneToOne, kReals, CheckSameShape},
    {Op::DEPTHWISE_CONV2D, kConvolution<4>, kConvolutionModes,
     CheckConvolution},
    {Op::EQUAL, kTwoToOther, kComparisons, CheckBroadcast},
    {Op::ERF, kOneToOne, kReals, CheckSameShape},
    {Op::EXP, kOneToOne, kReals, CheckSameShape},
    {Op::FFT2D, kFft, kFftModes, CheckFft, 2},
    {Op::FLOOR, kOneToOne, kReals, CheckSameShape},
    {Op::GATHER, kGather, kLookups, CheckGather},
    {Op::GREATER, kTwoToOther, kComparisons, CheckBroadcast},
    {Op::GREATER_EQUAL, kTwoToOther, kComparisons, CheckBroadcast},
    {Op::IDENTITY, kOneToOne, kAnyTensor, CheckSameShape},
    {Op::INTDIV, kTwoToOne, kDivisions, CheckBroadcast},
    {Op::LOG, kOneToOne, kReals, CheckSameShape},
    {Op::LOGICAL_AND, kTwoToOne, kBools, CheckBroadcast},
    {Op::LOGICAL_LEFT_SHIFT, kTwoToOne, kLogicalShifts, CheckBroadcast},
    {Op::LOGICAL_NOT, kOneToOne, kBools, CheckSameShape},
    {Op::LOGICAL_OR, kTwoToOne, kBools, CheckBroadcast},
    {Op::LOGICAL_RIGHT_SHIFT, kTwoToOne, kLogicalShifts, CheckBroadcast},
    {Op::LOGICAL_XOR, kTwoToOne, kBools, CheckBroadcast},
    {Op::MATMUL, kMatMul, kMatMulModes, CheckMatMul},
    {Op::MAXIMUM, kTwoToOne, kWordsOrReals, CheckBroadcast},
    {Op::MAX_POOL2D, kMaxPool, kActivations, CheckPool},
    {Op::MINIMUM, kTwoToOne, kWordsOrReals, CheckBroadcast},
    {Op::MUL, kMul, kMulModes, CheckBroadcast},
    {Op::NEGATE, kNegate, kNumbers, CheckNegate},
    {Op::PAD, kPad, kMoves, CheckPad},
    {Op::POW, kTwoToOne, kReals, CheckBroadcast},
    {Op::RECIPROCAL, kOneToOne, kReals, CheckSameShape},
    {Op::REDUCE_ALL, kWithAxes, kBools, CheckReduction},
    {Op::REDUCE_ANY, kWithAxes, kBools, CheckReduction},
    {Op::REDUCE_MAX, kWithAxes, kNumbers, CheckReduction},
    {Op::REDUCE_MIN, kWithAxes, kNumbers, CheckReduction},
    {Op::REDUCE_PRODUCT, kWithAxes, kReals, CheckReduction},
    {Op::REDUCE_SUM, kWithAxes, kWordsOrReals, CheckReduction},
    {Op::RESCALE, kRescale, kRescaleModes, CheckRescale},
    {Op::RESHAPE, kReshape, kMoves, CheckReshape},
    {Op::RESIZE, kResize, kResizeModes, CheckResize},
    {Op::REVERSE, kWithAxes, kMoves, CheckReverse},
    {Op::RFFT2D, kRealFft, kFftModes, CheckFft, 2},
    {Op::RSQRT, kOneToOne, kReals, CheckSameShape},
    {Op::SCATTER, kScatter, kLookups, CheckScatter},
    {Op::SELECT, kSelect, kSelectModes, CheckBroadcast},
    {Op::SIGMOID, kOneToOne, kReals, CheckSameShape},
    {Op::SIN, kOneToOne, kReals, CheckSameShape},
    {Op::SLICE, kSlice, kMoves, CheckSlice},
    {Op::SUB, kTwoToOne, kSums, CheckBroadcast},
    {Op::TABLE, kTable, kTableModes, CheckTable},
    {Op::TANH, kOneToOne, kReals, CheckSameShape},
    {Op::TILE, kTile, kMoves, CheckTile},
    {Op::TRANSPOSE, kWithAxes, kMoves, CheckTranspose},
    {Op::TRANSPOSE_CONV2D, kConvolution<4>, kConvolutionModes,
     CheckConvolution},
    {Op::VARIABLE_READ, kOneToOne, kAnyTensor, CheckVariableAccess},
    {Op::VARIABLE_WRITE, kOneToOne, kAnyTensor, CheckVariableAccess},
};

}  // namespace

const Signature* FindSignature(fb::Op code) {
  const auto* found = std::ranges::find(kSignatures, code, &Signature::code);
  return found == std::end(kSignatures) ? nullptr : found;
}

}  // namespace weebill::formats::tosa
