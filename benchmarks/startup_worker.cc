// Weebill's side of `startup.py`. Prints the seconds of a load and a first run,
// and the bytes of resident memory that they add.
//
//   startup_worker MODEL THREADS TOKENS [CACHE_DIR]

#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <vector>

#include "weebill/model.h"

namespace {

int64_t ResidentBytes() {
  int64_t size = 0;
  int64_t resident = 0;
  std::ifstream("/proc/self/statm") >> size >> resident;
  return resident * sysconf(_SC_PAGESIZE);
}

int Fail(const weebill::Status& status) {
  std::cerr << status.message() << "\n";
  return 1;
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 4) return 2;
  const auto threads = static_cast<int>(std::strtol(argv[2], nullptr, 10));
  const int64_t tokens = std::strtol(argv[3], nullptr, 10);
  // The same inputs as the peers get.
  const std::vector<float> pixels(1 << 20, 0.5F);
  const std::vector<int64_t> ones(tokens, 1);
  std::vector<int64_t> words(tokens);
  for (int64_t i = 0; i < tokens; ++i) words[i] = 1000 + 211 * i;

  const int64_t resident = ResidentBytes();
  const auto start = std::chrono::steady_clock::now();
  const auto model = weebill::Model::Load(
      argv[1], {.threads = threads, .cache_dir = argc > 4 ? argv[4] : ""});
  if (!model) return Fail(model.status());
  if (!model->cache_status().ok()) return Fail(model->cache_status());
  auto executor = model->NewExecutor({.threads = threads});
  if (!executor) return Fail(executor.status());
  for (size_t i = 0; i < model->inputs().size(); ++i) {
    const weebill::TensorInfo& input = model->inputs()[i];
    std::vector<int64_t> shape;
    shape.reserve(input.shape.size());
    for (const weebill::Dimension& dimension : input.shape) {
      const int64_t chosen = shape.empty() ? 1 : tokens;
      shape.push_back(dimension.is_dynamic() ? chosen : dimension.size);
    }
    const weebill::Status status = executor->SetInput(
        i, input.type == weebill::ElementType::kInt64
               ? weebill::TensorView(input.type, shape,
                                     (i == 0 ? words : ones).data(),
                                     tokens * sizeof(int64_t))
               : weebill::TensorView(input.type, shape, pixels.data(),
                                     pixels.size() * sizeof(float)));
    if (!status.ok()) return Fail(status);
  }
  if (const weebill::Status ran = executor->Run(); !ran.ok()) return Fail(ran);
  const std::chrono::duration<double> seconds =
      std::chrono::steady_clock::now() - start;
  std::cout << seconds.count() << " " << ResidentBytes() - resident << "\n";
}
