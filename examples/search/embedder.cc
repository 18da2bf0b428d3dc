#include "embedder.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <stdexcept>
#include <utility>

namespace search {
namespace {

void Check(const weebill::Status& status) {
  if (!status.ok()) throw std::runtime_error(status.message());
}

template <typename T>
T Checked(weebill::Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

void FillInput(const std::string& name, const std::vector<int64_t>& ids,
               int64_t* input) {
  if (name == "input_ids") {
    std::ranges::copy(ids, input);
  } else if (name == "attention_mask" || name == "token_type_ids") {
    std::fill_n(input, ids.size(), name == "attention_mask" ? 1 : 0);
  } else {
    throw std::runtime_error("the model has an input '" + name +
                             "', which a BERT encoder does not");
  }
}

// The direction of the mean of the tokens' states.
Embedding Pool(const weebill::TensorView& states) {
  const std::span<const float> values = states.elements<float>();
  if (states.shape().rank() != 3 || values.empty()) {
    throw std::runtime_error("the model's output is " +
                             states.shape().ToString() +
                             ", but must be floats [1, tokens, width]");
  }
  Embedding sum(states.shape()[2]);
  for (size_t i = 0; i < values.size(); ++i) sum[i % sum.size()] += values[i];
  const float length =
      std::sqrt(std::inner_product(sum.begin(), sum.end(), sum.begin(), 0.0F));
  if (!std::isnormal(length)) {
    throw std::runtime_error("the model's output is zero, or not finite");
  }
  for (float& value : sum) value /= length;
  return sum;
}

}  // namespace

Embedder::Embedder(const std::string& model_file, int threads)
    : model_(Checked(weebill::Model::Load(model_file))),
      executor_(Checked(model_.NewExecutor({.threads = threads}))),
      inputs_(model_.inputs().size()) {}

std::vector<Embedding> Embedder::Embed(
    std::span<const std::vector<int64_t>> samples) {
  std::vector<weebill::Shape> shapes;
  for (const auto& ids : samples) shapes.push_back({1, std::ssize(ids)});
  std::vector<const weebill::TensorList*> lists;
  for (size_t input = 0; input < inputs_.size(); ++input) {
    weebill::TensorList& list = inputs_[input];
    Check(list.Resize(weebill::ElementType::kInt64, shapes));
    for (size_t i = 0; i < samples.size(); ++i) {
      FillInput(model_.inputs()[input].name, samples[i],
                static_cast<int64_t*>(list.mutable_data(i)));
    }
    lists.push_back(&list);
  }
  Check(executor_.Run(lists, outputs_));
  std::vector<Embedding> embeddings(samples.size());
  for (size_t i = 0; i < samples.size(); ++i)
    embeddings[i] = Pool(outputs_.at(0)[i]);
  return embeddings;
}

}  // namespace search
