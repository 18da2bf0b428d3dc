// One libFuzzer program for all targets. scripts/fuzz calls it.
//
//   WEEBILL_FUZZ_TARGET   names the target.
//   WEEBILL_FUZZ_MUTANTS  if set, so many mutants of each input run after it.
//                         They depend on that input alone, so that a pass over
//                         the seeds tries the same files every time.

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "tests/fuzz/mutation/mutate.h"
#include "tests/fuzz/targets/harness.h"
#include "tests/fuzz/targets/targets.h"

extern "C" size_t LLVMFuzzerMutate(uint8_t* data, size_t size, size_t capacity);

namespace weebill::fuzz {
namespace {

struct Target {
  std::string_view name;
  bool (*run)(std::string_view input);
  const Codec* codec = nullptr;
  std::string (*mutate)(std::string_view input, Dice& dice) = MutateBytes;
};

constexpr Target kTargets[] = {
    {"tflite", FuzzModel, &kTfliteCodec},
    {"onnx", FuzzModel, &kOnnxCodec},
    {"tosa", FuzzModel, &kTosaCodec},
    {"wbm", FuzzModel, &kWbmCodec},
    {"npy", FuzzNpy},
    {"calls", FuzzCalls, nullptr, MutateCalls},
    {"picture", FuzzPicture},
};

const Target* target = nullptr;
int mutants = 0;

void ReadEnvironment() {
  const char* name = std::getenv("WEEBILL_FUZZ_TARGET");
  target = std::ranges::find(kTargets, name ? name : "", &Target::name);
  Require(target != std::end(kTargets), "WEEBILL_FUZZ_TARGET names a target");
  if (const char* count = std::getenv("WEEBILL_FUZZ_MUTANTS")) {
    mutants = static_cast<int>(std::strtol(count, nullptr, 10));
  }
}

std::string Mutate(std::string_view input, std::string_view donor, Dice& dice) {
  return target->codec != nullptr && !dice.OneIn(20)
             ? MutateStructure(*target->codec, input, donor, dice)
             : target->mutate(input, dice);
}

void RunMutants(std::string_view input) {
  Dice dice(std::hash<std::string_view>()(input));
  for (int i = 0; i < mutants; ++i) {
    const std::string mutant = Mutate(input, input, dice);
    // Memory of just its size, so that a read past the end is seen.
    const std::vector<char> exact(mutant.begin(), mutant.end());
    target->run({exact.data(), exact.size()});
  }
}

std::string_view AsText(const uint8_t* data, size_t size) {
  return {reinterpret_cast<const char*>(data), size};
}

}  // namespace

extern "C" int LLVMFuzzerInitialize(int*, char***) {
  ReadEnvironment();
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const bool keep = target->run(AsText(data, size));
  RunMutants(AsText(data, size));
  return keep ? 0 : -1;
}

extern "C" size_t LLVMFuzzerCustomCrossOver(const uint8_t* data, size_t size,
                                            const uint8_t* donor,
                                            size_t donor_size, uint8_t* result,
                                            size_t capacity, unsigned seed) {
  Dice dice(seed);
  return Mutate(AsText(data, size), AsText(donor, donor_size), dice)
      .copy(reinterpret_cast<char*>(result), capacity);
}

extern "C" size_t LLVMFuzzerCustomMutator(uint8_t* data, size_t size,
                                          size_t capacity, unsigned seed) {
  if (target->run == FuzzNpy) return LLVMFuzzerMutate(data, size, capacity);
  return LLVMFuzzerCustomCrossOver(data, size, data, size, data, capacity,
                                   seed);
}

}  // namespace weebill::fuzz
