#ifndef WEEBILL_EXAMPLES_SEARCH_EMBEDDER_H_
#define WEEBILL_EXAMPLES_SEARCH_EMBEDDER_H_

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "weebill/executor.h"
#include "weebill/model.h"
#include "weebill/tensor_list.h"

namespace search {

// Of length 1, so that the dot product of two is their cosine.
using Embedding = std::vector<float>;

// Runs a BERT-like encoder. Its functions throw what Weebill reports.
class Embedder {
 public:
  Embedder(const std::string& model_file, int threads);

  // One batch, in which each sample has its own length. Nothing is padded.
  std::vector<Embedding> Embed(std::span<const std::vector<int64_t>> samples);

 private:
  weebill::Model model_;
  weebill::Executor executor_;
  // Kept, so that later batches use the same memory.
  std::vector<weebill::TensorList> inputs_;
  std::vector<weebill::TensorList> outputs_;
};

}  // namespace search

#endif  // WEEBILL_EXAMPLES_SEARCH_EMBEDDER_H_
