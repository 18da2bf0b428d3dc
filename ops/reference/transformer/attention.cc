#include "ops/reference/transformer/attention.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace weebill::ops::reference {
namespace {

constexpr float kHiddenScore = -std::numeric_limits<float>::infinity();

// The work of one query.
struct AttendingRow {
  int64_t At(const HeadLayout& layout, int64_t row, int64_t column) const {
    return layout.IndexOf(batch, head, row) + column * layout.column_stride;
  }

  // In float, because a huge bias must swallow the product as it would in a
  // tensor of scores.
  float Score(int64_t key) const {
    if (key >= shape.visible + query) return kHiddenScore;
    double product = 0;
    for (int64_t i = 0; i < shape.depth; ++i) {
      product += double{in.query[At(shape.query, query, i)]} *
                 in.key[At(shape.key, key, i)];
    }
    const float bias = in.bias ? in.bias[At(shape.bias, query, key)] : 0;
    if (in.mask != nullptr && in.mask[At(shape.mask, query, key)] == 0) {
      return attrs.masked_score + (attrs.bias_before_mask ? 0 : bias);
    }
    return static_cast<float>(product * attrs.scale) + bias;
  }

  void Attend(double* weights) const {
    double largest = kHiddenScore;
    for (int64_t key = 0; key < shape.keys; ++key) {
      weights[key] = Score(key);
      largest = std::max(largest, weights[key]);
    }
    double total = 0;
    for (int64_t key = 0; key < shape.keys; ++key) {
      weights[key] = std::exp(weights[key] - largest);
      total += weights[key];
    }
    const bool zeroes = attrs.nan_to_zero && std::isnan(total);
    for (int64_t i = 0; i < shape.value_depth; ++i) {
      double sum = 0;
      for (int64_t key = 0; key < shape.keys; ++key) {
        sum += (zeroes ? 0 : weights[key] / total) *
               in.value[At(shape.value, key, i)];
      }
      in.output[At(shape.output, query, i)] = static_cast<float>(sum);
    }
  }

  const schema::AttentionT& attrs;
  const AttentionShape& shape;
  const AttentionOperands& in;
  int64_t batch;
  int64_t head;
  int64_t query;
};

}  // namespace

void Attention(const schema::AttentionT& attrs, const AttentionShape& shape,
               const AttentionOperands& operands, double* weights,
               Watch watch) {
  for (int64_t batch = 0; batch < shape.batch; ++batch) {
    for (int64_t head = 0; head < shape.heads; ++head) {
      for (int64_t query = 0; query < shape.queries; ++query) {
        if (watch.MustStop(shape.keys * (shape.depth + shape.value_depth + 16)))
          return;
        AttendingRow{attrs, shape, operands, batch, head, query}.Attend(
            weights);
      }
    }
  }
}

}  // namespace weebill::ops::reference
