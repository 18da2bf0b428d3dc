#ifndef WEEBILL_TESTS_FUZZ_TARGETS_MADE_UP_PICTURE_H_
#define WEEBILL_TESTS_FUZZ_TARGETS_MADE_UP_PICTURE_H_

#include <array>
#include <vector>

#include "tests/fuzz/mutation/dice.h"
#include "weebill/picture.h"

namespace weebill::fuzz {

// A small frame and options for it, which are mostly valid.
struct MadeUpPicture {
  explicit MadeUpPicture(Dice& dice);
  MadeUpPicture(const MadeUpPicture&) = delete;

  Picture picture;
  PictureOptions options;
  std::array<std::vector<char>, 3> planes;
};

}  // namespace weebill::fuzz

#endif  // WEEBILL_TESTS_FUZZ_TARGETS_MADE_UP_PICTURE_H_
