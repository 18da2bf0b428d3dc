#ifndef WEEBILL_BINDINGS_PYTHON_CORE_CUSTOM_OPERATOR_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_CUSTOM_OPERATOR_H_

#include <nanobind/nanobind.h>

#include "weebill/custom_operator.h"

namespace weebill::python {

// An operator that calls a `weebill.CustomOperator`. The package's `Model`
// holds the reference, where the garbage collector can see it.
CustomOperator BorrowCustomOperator(nanobind::handle op);

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_CUSTOM_OPERATOR_H_
