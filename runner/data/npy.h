#ifndef WEEBILL_RUNNER_DATA_NPY_H_
#define WEEBILL_RUNNER_DATA_NPY_H_

#include <string>
#include <string_view>

#include "runner/data/array.h"

namespace weebill::runner {

bool IsNpy(std::string_view bytes);

// Takes either byte order and either order of axes. `path` is for messages.
Array ParseNpy(std::string_view bytes, const std::string& path);

std::string ToNpy(const Array& array);

}  // namespace weebill::runner

#endif  // WEEBILL_RUNNER_DATA_NPY_H_
