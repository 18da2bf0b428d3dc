// Weebill's side of `race.py`, which describes the protocol.
//
//   race_worker MODEL THREADS run|run-dynamic|resize [NAME=SHAPE[:VALUE]]...

#include <algorithm>
#include <chrono>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <iostream>
#include <random>
#include <span>
#include <sstream>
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

struct Input {
  weebill::ElementType type;
  std::vector<int64_t> shape;
  std::vector<int64_t> storage;
};

// As `race_sets.Case` describes it. The bytes of random floats also serve as
// random integers.
Input MakeInput(const TensorInfo& info, std::span<char*> given) {
  Input input = {info.type};
  for (const weebill::Dimension& dimension : info.shape) {
    input.shape.push_back(dimension.is_dynamic() ? 1 : dimension.size);
  }
  std::string value;
  for (const std::string text : given) {
    if (!text.starts_with(info.name + "=")) continue;
    std::istringstream stream(text.substr(info.name.size() + 1));
    for (int64_t& extent : input.shape) {
      stream >> extent;
      if (stream.peek() == 'x') stream.get();
    }
    if (stream.get() == ':') stream >> value;
  }
  const int64_t count = Shape(input.shape).element_count();
  input.storage.assign(count, value.empty() ? 0 : std::stoll(value));
  if (!value.empty() || info.type == weebill::ElementType::kInt64) return input;
  std::mt19937 random(0);
  std::uniform_real_distribution<float> uniform(-1, 1);
  std::vector<float> noise(count);
  for (float& number : noise) number = uniform(random);
  std::memcpy(input.storage.data(), noise.data(), count * sizeof(float));
  return input;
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
  if (argc < 4) return 2;
  const std::string path = argv[1];
  const std::string task = argv[3];

  std::vector<Input> inputs;
  weebill::LoadOptions options;
  const Model stored = Take(Model::Load(path));
  for (const TensorInfo& info : stored.inputs()) {
    inputs.push_back(MakeInput(info, {argv + 4, argv + argc}));
    // An ONNX model keeps its dynamic dimensions, as it does in ONNX Runtime.
    if (path.ends_with(".onnx")) continue;
    std::vector<int64_t>& pinned = options.shapes[info.name];
    pinned = inputs.back().shape;
    if (task != "run") std::fill_n(pinned.begin(), 3, weebill::kDynamic);
  }
  Executor executor =
      Take(Take(Model::Load(path, options))
               .NewExecutor({.threads = static_cast<int>(
                                 std::strtol(argv[2], nullptr, 10))}));

  // Each turn takes 32 pixels off an image's sides, or 4 tokens off a text.
  const auto set_inputs = [&](int64_t turn) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      const Input& input = inputs[i];
      std::vector<int64_t> shape = input.shape;
      if (shape.size() == 4) {
        shape[1] -= 32 * turn;
        shape[2] -= 32 * turn;
      } else if (shape.size() == 2) {
        shape[1] -= 4 * turn;
      }
      Check(executor.SetInput(static_cast<int>(i),
                              {input.type, shape, input.storage.data(),
                               input.storage.size() * sizeof(int64_t)}));
    }
  };
  set_inputs(0);
  Check(executor.Run());
  int turn = 0;
  const std::function<void()> run = [&] { Check(executor.Run()); };
  const std::function<void()> resize = [&] {
    set_inputs(++turn % 4);
    Check(executor.BindShapes());
  };

  std::cout << "ready\n" << std::flush;
  for (double budget = 0; std::cin >> budget;) {
    std::cout << MedianSeconds(task == "resize" ? resize : run, budget) << "\n"
              << std::flush;
  }
}
