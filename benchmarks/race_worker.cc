// Weebill's side of `race.py`, which describes the protocol.
//
//   race_worker MODEL THREADS run|run-dynamic|resize

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <iostream>
#include <random>
#include <string>
#include <vector>

#include "weebill/model.h"

namespace {

using weebill::Executor;
using weebill::Model;
using weebill::Shape;
using weebill::TensorInfo;

void Check(const weebill::Status& status) {
  if (status.ok()) return;
  std::cerr << status.message() << "\n";
  std::exit(1);
}

template <typename T>
T Take(weebill::Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

// The input's shape, with 1 for what is dynamic, as the peers choose.
std::vector<int64_t> StoredShape(const TensorInfo& input) {
  std::vector<int64_t> shape;
  shape.reserve(input.shape.size());
  for (const weebill::Dimension& dimension : input.shape) {
    shape.push_back(dimension.is_dynamic() ? 1 : dimension.size);
  }
  return shape;
}

// Floats in -1..1, whose bytes also serve as random integers.
std::vector<float> Noise(size_t count) {
  std::mt19937 random(0);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> values(count);
  for (float& value : values) value = uniform(random);
  return values;
}

double MedianSeconds(const std::function<void()>& work, double budget) {
  using Clock = std::chrono::steady_clock;
  std::vector<double> times;
  work();
  double spent = 0;
  while (spent < budget || times.size() < 3) {
    const Clock::time_point start = Clock::now();
    work();
    times.push_back(
        std::chrono::duration<double>(Clock::now() - start).count());
    spent += times.back();
  }
  std::sort(times.begin(), times.end());
  return times[times.size() / 2];
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const std::string path = argv[1];
  const std::string task = argv[3];

  // The speed sets take one image each.
  const TensorInfo input = Take(Model::Load(path)).inputs()[0];
  const std::vector<int64_t> shape = StoredShape(input);
  weebill::LoadOptions options;
  options.shapes[input.name] = shape;
  if (task != "run")
    std::fill_n(options.shapes[input.name].begin(), 3, weebill::kDynamic);
  Executor executor =
      Take(Take(Model::Load(path, options))
               .NewExecutor({.threads = static_cast<int>(
                                 std::strtol(argv[2], nullptr, 10))}));

  const std::vector<float> pixels = Noise(Shape(shape).element_count());
  const auto set_input = [&](const Shape& extents) {
    Check(executor.SetInput(0, {input.type, extents, pixels.data(),
                                pixels.size() * sizeof(float)}));
  };
  set_input(shape);
  Check(executor.Run());
  int turn = 0;
  const std::function<void()> run = [&] { Check(executor.Run()); };
  const std::function<void()> resize = [&] {
    const int64_t less = 32 * (++turn % 4);
    set_input({1, shape[1] - less, shape[2] - less, shape[3]});
    Check(executor.BindShapes());
  };

  std::cout << "ready\n" << std::flush;
  for (double budget = 0; std::cin >> budget;) {
    std::cout << MedianSeconds(task == "resize" ? resize : run, budget) << "\n"
              << std::flush;
  }
}
