#ifndef WEEBILL_BINDINGS_PYTHON_CORE_ARRAYS_H_
#define WEEBILL_BINDINGS_PYTHON_CORE_ARRAYS_H_

// Tensors, to and from NumPy. It is imported on first use, so that the
// `weebill` command does without it.

#include <nanobind/nanobind.h>

#include <optional>
#include <string_view>

#include "weebill/tensor.h"

namespace weebill::python {

// The address, extents and strides of an array.
class ArrayLayout {
 public:
  explicit ArrayLayout(nanobind::handle array);
  ArrayLayout(const ArrayLayout&) = delete;
  ArrayLayout& operator=(const ArrayLayout&) = delete;
  ~ArrayLayout() { PyBuffer_Release(&buffer_); }

  const Py_buffer* get() const { return &buffer_; }
  const Py_buffer* operator->() const { return &buffer_; }

 private:
  Py_buffer buffer_;
};

// A view, and the array that keeps its memory alive.
struct HeldTensor {
  nanobind::object array;
  TensorView view;
};

// Uses an array where it lies if the engine can, and otherwise a copy. Without
// a type, the value keeps its own. An error speaks of "`kind` '`name`'".
HeldTensor ParseTensor(nanobind::handle value, std::optional<ElementType> type,
                       const char* kind, std::string_view name);

// From anything that `numpy.dtype` takes.
ElementType ParseElementType(nanobind::handle value);
nanobind::handle ToDtype(ElementType type);

// A new array that owns its memory.
nanobind::object ToArray(const TensorView& tensor);

}  // namespace weebill::python

#endif  // WEEBILL_BINDINGS_PYTHON_CORE_ARRAYS_H_
