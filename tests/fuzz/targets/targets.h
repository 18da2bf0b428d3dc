#ifndef WEEBILL_TESTS_FUZZ_TARGETS_TARGETS_H_
#define WEEBILL_TESTS_FUZZ_TARGETS_TARGETS_H_

// Each target takes any bytes, and aborts if the library breaks a promise. It
// returns whether the input is worth mutating further.

#include <string>
#include <string_view>

#include "tests/fuzz/mutation/dice.h"

namespace weebill::fuzz {

// Loads a model of any format, and runs it on the reference or a tuned path.
bool FuzzModel(std::string_view input);

bool FuzzNpy(std::string_view file);

// The input is a model, and then a list of calls to make on it. A bare model
// draws its own.
bool FuzzCalls(std::string_view input);
// Changes the calls, or gives some to a bare model.
std::string MutateCalls(std::string_view input, Dice& dice);

// The input is the seed of a frame, its options and a model's input.
bool FuzzPicture(std::string_view input);

}  // namespace weebill::fuzz

#endif  // WEEBILL_TESTS_FUZZ_TARGETS_TARGETS_H_
