#ifndef WEEBILL_OPS_OPERATOR_H_
#define WEEBILL_OPS_OPERATOR_H_

// An operator is a plain struct:
//
//   struct Softmax {
//     static constexpr std::string_view kName = "Softmax";
//     schema::SoftmaxT attrs;
//     absl::StatusOr<TensorTypes> Infer(InferContext& in) const;
//     KernelOr Prepare(const PrepareContext& in) const;
//   };
//
// `Infer` refuses all that `Prepare` and the kernel cannot handle. The struct
// may also have any of these:
//
//   // Passes may fold elementwise nodes into it. Their operands follow its own
//   // inputs, which are filled up to this number with `kNoValue`.
//   Epilogue epilogue;
//   static constexpr int kOwnInputs = 3;
//
//   // It only moves the elements of this many leading inputs (or `kAllInputs`)
//   // to its output, so it works on `Dim`s as it does on numbers.
//   static constexpr int kMovedInputs = 1;
//
//   // Its result, where `KnownElements` of the inputs are enough to give it.
//   std::optional<Dims> Evaluate(const NodeView& in) const;
//
//   // The engine runs it, so it has no `Prepare`, and is never folded.
//   static constexpr bool kRunByEngine = true;

#include <limits>
#include <memory>
#include <optional>
#include <string_view>
#include <utility>

#include "graph/infer_context.h"
#include "ops/epilogue.h"
#include "ops/kernel.h"
#include "ops/prepare_context.h"

namespace weebill::ops {

using graph::Constant;
using graph::Dim;
using graph::Dims;
using graph::InferContext;
using graph::NodeView;
using graph::Shape;
using graph::TensorType;
using graph::TensorTypes;

using KernelOr = absl::StatusOr<std::unique_ptr<Kernel>>;

inline constexpr int kAllInputs = std::numeric_limits<int>::max();

// Any such struct, as a node holds it.
class Op : public graph::Operator {
 public:
  virtual KernelOr Prepare(const PrepareContext& in) const = 0;
  virtual std::optional<Dims> Evaluate(const NodeView& in) const = 0;
  virtual int moved_inputs() const = 0;
  virtual bool run_by_engine() const = 0;

  // Null if the operator takes none.
  virtual const Epilogue* epilogue() const = 0;
  virtual int own_inputs() const = 0;
  virtual std::shared_ptr<const Op> WithEpilogue(Epilogue epilogue) const = 0;

  // The same address for all operators of one type.
  virtual const void* type_tag() const = 0;
};

template <typename T>
class OpHolder final : public Op {
 public:
  explicit OpHolder(T value) : value_(std::move(value)) {}

  const T& value() const { return value_; }

  std::string_view name() const override { return T::kName; }
  const void* type_tag() const override { return &T::kName; }

  absl::StatusOr<TensorTypes> Infer(InferContext& in) const override {
    if constexpr (kTakesEpilogue) {
      if (!value_.epilogue.stages.empty()) {
        in.set_input_count(T::kOwnInputs);
        WEEBILL_ASSIGN_OR_RETURN(TensorTypes types, value_.Infer(in));
        types[0] = {value_.epilogue.stages.back().result, types[0].shape};
        return types;
      }
    }
    return value_.Infer(in);
  }

  KernelOr Prepare(const PrepareContext& in) const override {
    if constexpr (kRunByEngine) {
      return std::unique_ptr<Kernel>();
    } else {
      return value_.Prepare(in);
    }
  }

  std::optional<Dims> Evaluate(const NodeView& in) const override {
    if constexpr (requires { value_.Evaluate(in); }) return value_.Evaluate(in);
    return std::nullopt;
  }

  int moved_inputs() const override {
    if constexpr (requires { T::kMovedInputs; }) return T::kMovedInputs;
    return 0;
  }

  bool run_by_engine() const override { return kRunByEngine; }

  const Epilogue* epilogue() const override {
    if constexpr (kTakesEpilogue) return &value_.epilogue;
    return nullptr;
  }

  int own_inputs() const override {
    if constexpr (kTakesEpilogue) return T::kOwnInputs;
    return kAllInputs;
  }

  std::shared_ptr<const Op> WithEpilogue(Epilogue epilogue) const override {
    if constexpr (kTakesEpilogue) {
      T fused = value_;
      fused.epilogue = std::move(epilogue);
      return std::make_shared<OpHolder>(std::move(fused));
    }
    return nullptr;
  }

 private:
  static constexpr bool kTakesEpilogue = requires(T op) { op.epilogue; };
  static constexpr bool kRunByEngine = requires { T::kRunByEngine; };

  T value_;
};

template <typename T>
std::shared_ptr<const Op> MakeOp(T value) {
  return std::make_shared<OpHolder<T>>(std::move(value));
}

inline const Op& OpOf(const graph::Node& node) {
  return static_cast<const Op&>(*node.op);
}

// The operator if it is a `T`, else null.
template <typename T>
const T* As(const Op* op) {
  if (op == nullptr || op->type_tag() != &T::kName) return nullptr;
  return &static_cast<const OpHolder<T>*>(op)->value();
}
template <typename T>
const T* As(const graph::Node& node) {
  if (OpOf(node).type_tag() != &T::kName) return nullptr;
  return &static_cast<const OpHolder<T>&>(*node.op).value();
}

}  // namespace weebill::ops

#endif  // WEEBILL_OPS_OPERATOR_H_
