#include <algorithm>
#include <optional>

#include "runner/data/npy.h"
#include "runner/error.h"
#include "tests/fuzz/targets/harness.h"
#include "tests/fuzz/targets/targets.h"

namespace weebill::fuzz {

bool FuzzNpy(std::string_view file) {
  std::optional<runner::Array> array;
  try {
    array = runner::ParseNpy(file, "input");
    runner::Narrowed(*array, ElementType::kFloat32, "input");
    runner::Narrowed(*array, ElementType::kInt32, "input");
  } catch (const runner::Failure&) {
    if (!array) return true;
  }
  const runner::Array again = runner::ParseNpy(runner::ToNpy(*array), "copy");
  Require(again.type() == array->type() &&
              again.extents() == array->extents() &&
              std::ranges::equal(again.bytes(), array->bytes()),
          "an array is read as it was written");
  return true;
}

}  // namespace weebill::fuzz
