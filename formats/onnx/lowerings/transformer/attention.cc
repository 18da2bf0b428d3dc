// Attention is lowered to plain operators, in the form that the passes fuse.
// What they cannot fuse, such as a soft cap, stays as it is.

#include <algorithm>
#include <limits>
#include <optional>
#include <vector>

#include "formats/onnx/families.h"
#include "formats/onnx/lowerings/math/formula.h"
#include "ops/product/matmul.h"
#include "ops/reduce/softmax.h"

namespace weebill::formats::onnx {
namespace {

constexpr double kHiddenScore = -std::numeric_limits<double>::infinity();

// From [batch, length, heads * depth] to [batch, heads, length, depth].
Expr SplitHeads(Expr x, const Dim& heads) {
  if (x.rank() != 3) return x;
  const Dim depth = FloorDiv(x.extent(2), heads);
  return x.Reshape({x.extent(0), x.extent(1), heads, depth}).SwapAxes(1, 2);
}

Expr JoinHeads(Expr x) {
  return x.SwapAxes(1, 2).Reshape(
      {x.extent(0), x.extent(2), x.extent(1) * x.extent(3)});
}

// Repeats each head until there are `heads`.
Expr RepeatHeads(Expr x, const Dim& heads) {
  if (x.extent(1) == heads) return x;
  Shape shape =
      MakeDims({x.extent(0), x.extent(1), 1, x.extent(2), x.extent(3)});
  const Expr single = x.Reshape(shape);
  shape[2] = FloorDiv(heads, shape[1]);
  return single.Broadcast(shape).Reshape({shape[0], heads, shape[3], shape[4]});
}

class AttentionLowering {
 public:
  explicit AttentionLowering(LowerContext& op) : op_(op), f_(op) {}

  absl::Status Lower() {
    WEEBILL_RETURN_IF_ERROR(ReadOptions());
    const Expr query = Heads(kQuery, "q_num_heads");
    const Expr key = WithPast(Heads(kKey, "kv_num_heads"), kPastKey);
    const Expr value = WithPast(Heads(kValue, "kv_num_heads"), kPastValue);
    WEEBILL_RETURN_IF_ERROR(f_.SetOutput(key, 1));
    WEEBILL_RETURN_IF_ERROR(f_.SetOutput(value, 2));
    const Dim heads = query.extent(1);
    const Expr scores = Scaled(
        MatrixProduct(query, RepeatHeads(key, heads), true), query.extent(3));
    const Expr capped =
        softcap_ > 0
            ? (scores / softcap_).Apply(schema::UnaryFunction::kTanh) * softcap_
            : scores;
    const Expr masked = Masked(capped);
    Expr weights = f_.Add(ops::Softmax{}, {masked});
    if (masked.id() != capped.id()) {
      // A query that sees no key gives zeros.
      weights = Where(weights.Apply(schema::BinaryFunction::kNotEqual, weights),
                      weights.Like(0), weights);
    }
    WEEBILL_RETURN_IF_ERROR(ExpectOneMeaning(masked.id() != capped.id()));
    const Expr stages[] = {scores, capped, masked, weights};
    WEEBILL_RETURN_IF_ERROR(f_.SetOutput(stages[stage_], 3));
    const Expr result =
        MatrixProduct(weights.Cast(value.element()), RepeatHeads(value, heads));
    return f_.SetOutput(op_.rank(kQuery) == 3 ? JoinHeads(result) : result);
  }

 private:
  enum Input { kQuery, kKey, kValue, kMask, kPastKey, kPastValue, kLengths };

  absl::Status ReadOptions() {
    WEEBILL_RETURN_IF_ERROR(op_.ExpectRank(kQuery, 3, 4));
    for (const int input : {kKey, kValue}) {
      WEEBILL_RETURN_IF_ERROR(op_.ExpectRank(input, op_.rank(kQuery)));
    }
    if (op_.has_input(kMask))
      WEEBILL_RETURN_IF_ERROR(op_.ExpectRank(kMask, 1, 4));
    if (op_.has_input(kPastKey) || op_.has_input(kPastValue)) {
      WEEBILL_RETURN_IF_ERROR(op_.ExpectRank(kPastKey, 4));
      WEEBILL_RETURN_IF_ERROR(op_.ExpectRank(kPastValue, 4));
      if (op_.has_input(kLengths)) {
        return Invalid("nonpad_kv_seqlen cannot be used with past_key");
      }
    }
    causal_ = op_.Flag("is_causal");
    softcap_ = op_.Float("softcap");
    stage_ = op_.Int("qk_matmul_output_mode");
    op_.Ignore("softmax_precision");
    if (op_.opset() >= 25) {
      left_ = op_.Int("left_window_size", -1);
      right_ = op_.Int("right_window_size", -1);
    }
    if (stage_ < 0 || stage_ > 3) {
      return Invalid("qk_matmul_output_mode is ", stage_,
                     ", but must be 0 to 3");
    }
    if (left_ < -1 || right_ < -1) {
      return Invalid("the window sizes are ", left_, " and ", right_,
                     ", but must be at least -1");
    }
    return absl::OkStatus();
  }

  // ONNX 1.21 caps the scores after it adds the mask, and numbers the stages in
  // that order. Later releases cap first, in the same opsets.
  absl::Status ExpectOneMeaning(bool masks) const {
    const bool caps = softcap_ > 0;
    const bool adds =
        op_.has_input(kMask) && op_.element(kMask) != ElementType::kBool;
    const bool shows =
        op_.needs_output(3) &&
        (stage_ == 1 ? caps || masks : stage_ == 2 && caps && masks);
    if (op_.opset() >= 25 || (!shows && !(caps && adds)))
      return absl::OkStatus();
    return Unsupported(
        shows ? "this qk_matmul_output_mode" : "softcap with a float mask",
        " needs opset 25: releases of ONNX disagree on what it means in opset ",
        op_.opset());
  }

  Expr Heads(int input, std::string_view attribute) {
    const Expr x = f_.input(input);
    const int64_t heads = op_.Int(attribute);
    if (x.rank() == 3) {
      f_.RequireAtLeast(heads, 1, attribute);
    } else if (heads != 0) {
      f_.RequireEqual(heads, x.extent(1), attribute);
    }
    return SplitHeads(x, heads);
  }

  Expr WithPast(Expr x, int past) {
    return op_.has_input(past) ? Join({f_.input(past), x}, 2) : x;
  }

  Expr Scaled(Expr scores, const Dim& depth) {
    if (op_.has_attribute("scale")) return scores * op_.Float("scale");
    return scores * scores.LikeSize(depth).Apply(schema::UnaryFunction::kRsqrt);
  }

  // A mask may be shorter than the keys, and hides the rest.
  Expr FullMask(const Dim& keys) {
    const Expr mask = f_.input(kMask);
    if (op_.opset() < 24 || mask.extent(-1) == keys) return mask;
    f_.RequireAtLeast(keys, mask.extent(-1), "the number of keys");
    Shape rest = mask.shape();
    rest.back() = keys - rest.back();
    const bool is_bool = mask.element() == ElementType::kBool;
    return Join({mask, mask.Like(is_bool ? 0 : kHiddenScore).Broadcast(rest)},
                mask.rank() - 1);
  }

  Expr Masked(Expr scores) {
    std::optional<Expr> visible;
    const auto allow = [&](Expr condition) {
      visible = visible
                    ? visible->Apply(schema::BinaryFunction::kAnd, condition)
                    : condition;
    };
    const Dim queries = scores.extent(2);
    if (op_.has_input(kMask)) {
      const Expr mask = FullMask(scores.extent(3));
      if (mask.element() == ElementType::kBool) {
        allow(mask);
      } else {
        scores = scores + mask.Cast(scores.element());
      }
    }
    const Expr keys = f_.Count(scores.extent(3));
    Expr past = f_.Size(op_.has_input(kPastKey) ? op_.shape(kPastKey)[2] : 0);
    if (op_.has_input(kLengths)) {
      const Expr lengths =
          f_.input(kLengths).Reshape({scores.extent(0), 1, 1, 1});
      allow(Less(keys, lengths));
      past = lengths - f_.Size(queries);
    }
    const Expr places = f_.Count(queries, ElementType::kInt64, 1) + past;
    const auto reach = [&](int64_t size) {
      return f_.Size(std::min(size, graph::kMaxElements));
    };
    if (causal_) allow(LessEqual(keys, places));
    if (left_ >= 0) allow(LessEqual(places - reach(left_), keys));
    if (right_ >= 0) allow(LessEqual(keys, places + reach(right_)));
    return visible ? Where(*visible, scores, scores.Like(kHiddenScore))
                   : scores;
  }

  LowerContext& op_;
  Formula f_;
  bool causal_ = false;
  float softcap_ = 0;
  int64_t stage_ = 0;  // Of the scores that output 3 shows.
  int64_t left_ = -1;
  int64_t right_ = -1;
};

absl::Status LowerAttention(LowerContext& op) {
  return AttentionLowering(op).Lower();
}

absl::Status LowerRotaryEmbedding(LowerContext& op) {
  WEEBILL_RETURN_IF_ERROR(op.ExpectRank(0, 3, 4));
  Formula f(op);
  const bool joined = op.rank(0) == 3;
  const bool interleaved = op.Flag("interleaved");
  const int64_t heads = op.Int("num_heads");
  Expr x = f.input(0);
  if (joined) {
    f.RequireAtLeast(heads, 1, "num_heads");
    x = x.Reshape(
        {x.extent(0), x.extent(1), heads, FloorDiv(x.extent(2), heads)});
  }
  const int64_t asked = op.Int("rotary_embedding_dim");
  const Dim width = asked == 0 ? x.extent(3) : asked;
  const Dim half = FloorDiv(width, 2);
  f.RequireEqual(width, half * 2, "the rotated width, which must be even,");
  const auto table = [&](int input) {
    f.Require(op.ExpectRank(input, op.has_input(3) ? 2 : 3));
    if (op.has_input(3)) f.Require(op.ExpectRank(3, 2));
    const Expr rows =
        op.has_input(3) ? f.input(input).Gather(f.input(3)) : f.input(input);
    f.RequireEqual(rows.extent(2), half, "the width of the cache");
    return joined ? rows.Reshape({rows.extent(0), rows.extent(1), 1, half})
                  : rows.Reshape({rows.extent(0), 1, rows.extent(1), half});
  };
  const Expr cos = table(1);
  const Expr sin = table(2);
  const int step = interleaved ? 2 : 1;
  const Expr real = x.Slice(3, 0, half, step);
  const Expr imaginary = x.Slice(3, interleaved ? 1 : half, half, step);
  std::vector<Expr> parts = {real * cos - imaginary * sin,
                             real * sin + imaginary * cos};
  if (interleaved) {
    parts = {Join({parts[0].AddAxis(), parts[1].AddAxis()}, 4)
                 .Reshape({x.extent(0), x.extent(1), x.extent(2), width})};
  }
  if (width != x.extent(3))
    parts.push_back(x.Slice(3, width, x.extent(3) - width));
  return f.SetOutput(Join(parts, 3).Reshape(op.shape(0)));
}

absl::Status LowerFusedMatMul(LowerContext& op) {
  Formula f(op);
  const auto operand = [&](int input, bool moves_rows) {
    f.Require(op.ExpectRank(input, moves_rows ? 3 : 2, graph::kMaxRank));
    if (!moves_rows || !f.ok()) return f.input(input);
    // The rows come first, before the batch.
    return f.input(input).MoveAxis(0, op.rank(input) - 2);
  };
  const Expr a = operand(0, op.Flag("transBatchA"));
  const Expr b = operand(1, op.Flag("transBatchB"));
  const Expr product = f.Add(ops::MatMul{{.transpose_a = op.Flag("transA"),
                                          .transpose_b = op.Flag("transB")}},
                             {a, b});
  const float alpha = op.Float("alpha", 1);
  return f.SetOutput(alpha == 1 ? product : product * alpha);
}

constexpr std::string_view kAttentionAttributes =
    "is_causal kv_num_heads left_window_size q_num_heads qk_matmul_output_mode "
    "right_window_size scale softcap softmax_precision";

constexpr Lowering kAttentionRows[] = {
    {"Attention", LowerAttention, {23, 23}, {3, 3, 4}, kAttentionAttributes},
    {"Attention",
     LowerAttention,
     {24},
     {3, 4, 4},
     kAttentionAttributes,
     "Before opset 25, `softcap` cannot have a float mask, nor the fourth "
     "output "
     "a mode on which releases of ONNX disagree."},
    {"RotaryEmbedding",
     LowerRotaryEmbedding,
     {23},
     {3, 1},
     "interleaved num_heads rotary_embedding_dim"},
    {"com.microsoft.FusedMatMul",
     LowerFusedMatMul,
     {1, 1},
     {2},
     "alpha transA transB transBatchA transBatchB",
     "Both operands need two axes or more."},
};

}  // namespace

std::span<const Lowering> AttentionLowerings() { return kAttentionRows; }

}  // namespace weebill::formats::onnx
