#ifndef WEEBILL_BINDINGS_PYTHON_CORE_OPTIONS_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_OPTIONS_H_

// The engine's options, from the keyword arguments that the package passes on.

#include <nanobind/nanobind.h>

#include <vector>

#include "weebill/buffer_policy.h"
#include "weebill/executor.h"
#include "weebill/model.h"
#include "weebill/picture.h"

namespace weebill::python {

struct HeldLoadOptions {
  LoadOptions options;
  // The memory of `options.constants`.
  std::vector<nanobind::object> arrays;
};

HeldLoadOptions ParseLoadOptions(const nanobind::kwargs& arguments);
ExecutorOptions ParseExecutorOptions(const nanobind::kwargs& arguments);
PictureOptions ParsePictureOptions(const nanobind::kwargs& arguments);

BufferPolicy ParseBufferPolicy(nanobind::handle policy);
InputShapes ParseInputShapes(nanobind::handle shapes);

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_OPTIONS_H_
