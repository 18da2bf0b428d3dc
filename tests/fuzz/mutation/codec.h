#ifndef WEEBILL_TESTS_FUZZ_MUTATION_CODEC_H_
#define WEEBILL_TESTS_FUZZ_MUTATION_CODEC_H_

#include <string>
#include <string_view>

#include "tests/fuzz/mutation/part.h"

namespace weebill::fuzz {

// Takes a format's files apart, and puts them together.
struct Codec {
  // Throws if the file is too damaged for that.
  Part (*parse)(std::string_view file);
  std::string (*write)(const Part& root);
};

extern const Codec kOnnxCodec;
extern const Codec kTfliteCodec;
extern const Codec kTosaCodec;
extern const Codec kWbmCodec;

}  // namespace weebill::fuzz

#endif  // WEEBILL_TESTS_FUZZ_MUTATION_CODEC_H_
