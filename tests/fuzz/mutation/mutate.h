#ifndef WEEBILL_TESTS_FUZZ_MUTATION_MUTATE_H_
#define WEEBILL_TESTS_FUZZ_MUTATION_MUTATE_H_

#include <string>
#include <string_view>

#include "tests/fuzz/mutation/codec.h"
#include "tests/fuzz/mutation/dice.h"

namespace weebill::fuzz {

// Changes a few numbers, names or lists in a file, and may graft in parts of
// `donor`, which may be the same file. An index or a name is often taken from
// elsewhere, which makes cycles, tensors written twice and recursive calls.
std::string MutateStructure(const Codec& codec, std::string_view file,
                            std::string_view donor, Dice& dice);

// Overwrites a few bytes, or cuts the file short.
std::string MutateBytes(std::string_view file, Dice& dice);

}  // namespace weebill::fuzz

#endif  // WEEBILL_TESTS_FUZZ_MUTATION_MUTATE_H_
