// Finds the passages in a folder that are nearest in meaning to a question.

#include <CLI/CLI.hpp>
#include <algorithm>
#include <iomanip>
#include <iostream>
#include <numeric>
#include <stdexcept>
#include <string>
#include <thread>
#include <utility>
#include <vector>

#include "embedder.h"
#include "passages.h"
#include "text_file.h"
#include "tokenizer.h"

namespace search {
namespace {

constexpr size_t kBatchSize = 32;
constexpr size_t kLongestQuestion = 510;

struct Options {
  std::string vocabulary;
  std::string model;
  std::string path;
  std::string question;
  size_t top = 3;
  int threads =
      std::clamp(static_cast<int>(std::thread::hardware_concurrency()), 1, 8);
};

std::vector<int64_t> QuestionIds(const std::string& question,
                                 const Tokenizer& tokenizer) {
  const std::vector<Token> tokens = tokenizer.Encode(question);
  if (tokens.empty() || tokens.size() > kLongestQuestion) {
    throw std::runtime_error(
        "the question has " + std::to_string(tokens.size()) +
        " tokens, but must have 1 to " + std::to_string(kLongestQuestion));
  }
  std::vector<int64_t> ids = {tokenizer.start_id()};
  for (const Token& token : tokens) ids.push_back(token.id);
  ids.push_back(tokenizer.end_id());
  return ids;
}

std::vector<float> Similarities(const Embedding& question,
                                const std::vector<Passage>& passages,
                                Embedder& embedder) {
  std::vector<float> similarities;
  std::vector<std::vector<int64_t>> batch;
  for (const Passage& passage : passages) {
    batch.push_back(passage.ids);
    if (batch.size() < kBatchSize && &passage != &passages.back()) continue;
    for (const Embedding& embedding : embedder.Embed(batch)) {
      similarities.push_back(std::transform_reduce(
          question.begin(), question.end(), embedding.begin(), 0.0F));
    }
    batch.clear();
  }
  return similarities;
}

void Ask(const Options& options) {
  const Tokenizer tokenizer(ReadText(options.vocabulary));
  const std::vector<int64_t> question[] = {
      QuestionIds(options.question, tokenizer)};
  Embedder embedder(options.model, options.threads);
  const std::vector<Passage> passages = ReadPassages(options.path, tokenizer);
  if (passages.empty()) throw std::runtime_error(options.path + " has no text");
  std::cerr << "Reading " << passages.size() << " passages\n";
  const std::vector<float> similarities =
      Similarities(embedder.Embed(question)[0], passages, embedder);

  std::vector<size_t> order(passages.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {},
                    [&](size_t i) { return std::pair(-similarities[i], i); });
  order.resize(std::min(order.size(), options.top));
  for (const size_t i : order) {
    std::cout << std::fixed << std::setprecision(3) << similarities[i] << "  "
              << OnOneLine(passages[i].file.string()) << ":" << passages[i].line
              << "\n       " << OnOneLine(passages[i].text) << "\n";
  }
}

void PrintTokens(const Options& options) {
  const Tokenizer tokenizer(ReadText(options.vocabulary));
  for (const Token& token : tokenizer.Encode(ReadText(options.path))) {
    std::cout << token.id << "\n";
  }
}

int Main(int argc, char** argv) {
  Options options;
  CLI::App app("Semantic search over a folder of text files");
  app.require_subcommand(1);
  CLI::App* ask =
      app.add_subcommand("ask", "Show the passages nearest to a question");
  CLI::App* tokens = app.add_subcommand("tokens", "Print a file's token ids");
  for (CLI::App* command : {ask, tokens}) {
    command
        ->add_option("--vocabulary", options.vocabulary,
                     "The model's vocab.txt")
        ->required();
  }
  ask->add_option("--model", options.model, "A sentence encoder")->required();
  ask->add_option("--top", options.top, "How many passages to show")
      ->check(CLI::PositiveNumber);
  ask->add_option("--threads", options.threads)->check(CLI::Range(1, 256));
  ask->add_option("question", options.question)->required();
  ask->add_option("folder", options.path)
      ->required()
      ->check(CLI::ExistingDirectory);
  tokens->add_option("file", options.path)->required();
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  (ask->parsed() ? Ask : PrintTokens)(options);
  return 0;
}

}  // namespace
}  // namespace search

int main(int argc, char** argv) {
  try {
    return search::Main(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "weebill_search: " << search::OnOneLine(error.what()) << "\n";
    return 1;
  }
}
