#include "formats/tosa/windows.h"

namespace weebill::formats::tosa {

WindowLists ListsOf(const Operator& op) {
  switch (op.code()) {
    case fb::Op::AVG_POOL2D: {
      const auto& pool = op.attribute<fb::AveragePool>();
      return {pool.pad(), pool.stride(), nullptr, pool.kernel()};
    }
    case fb::Op::MAX_POOL2D: {
      const auto& pool = op.attribute<fb::MaxPool>();
      return {pool.pad(), pool.stride(), nullptr, pool.kernel()};
    }
    case fb::Op::TRANSPOSE_CONV2D: {
      const auto& conv = op.attribute<fb::TransposeConvolution>();
      return {conv.out_pad(), conv.stride()};
    }
    default: {
      const auto& conv = op.attribute<fb::Convolution>();
      return {conv.pad(), conv.stride(), conv.dilation()};
    }
  }
}

bool IsPool(const Operator& op) {
  return op.code() == fb::Op::AVG_POOL2D || op.code() == fb::Op::MAX_POOL2D;
}

schema::Window WindowOf(const Operator& op, int axis) {
  const WindowLists lists = ListsOf(op);
  return {lists.stride->Get(axis),
          lists.dilation == nullptr ? 1 : lists.dilation->Get(axis),
          schema::Padding::kExplicit, lists.pad->Get(2 * axis),
          lists.pad->Get(2 * axis + 1)};
}

int TapsOf(const Operator& op, int axis) {
  if (IsPool(op)) return ListsOf(op).kernel->Get(axis);
  const int first = op.code() == fb::Op::DEPTHWISE_CONV2D ? 0 : 1;
  return static_cast<int>(op.input(1).shape[first + axis]);
}

schema::PoolT PoolOf(const Operator& op, schema::PoolFunction function) {
  return {.function = function,
          .height = WindowOf(op, 0),
          .width = WindowOf(op, 1),
          .filter_height = TapsOf(op, 0),
          .filter_width = TapsOf(op, 1)};
}

ResizeAxis ResizeAxisOf(const Operator& op, int axis) {
  const int64_t pair = int64_t{2} * axis;
  return {op.input(1).Integer(pair), op.input(1).Integer(pair + 1),
          op.input(2).Integer(axis), op.input(3).Integer(axis)};
}

}  // namespace weebill::formats::tosa
