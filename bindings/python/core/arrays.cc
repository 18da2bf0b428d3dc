#include "bindings/python/core/arrays.h"

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

#include "bindings/python/core/objects.h"

namespace weebill::python {
namespace {

// All before int4, which is for weights only.
constexpr int kArrayTypeCount = static_cast<int>(ElementType::kInt4);

// References that are never given back, and so outlast the interpreter.
struct NumPy {
  nb::handle ndarray;
  nb::handle empty;
  nb::handle dtype;
  std::array<nb::handle, kArrayTypeCount> dtypes;
  std::array<const char*, kArrayTypeCount> type_names;
};

const NumPy& ImportNumPy() {
  // The GIL guards it. An initialiser would hold a lock while the import lets
  // go of the GIL, and so could deadlock.
  static constinit NumPy numpy = {};
  if (numpy.ndarray.is_valid()) return numpy;
  const nb::module_ module = nb::module_::import_("numpy");
  const auto keep = [](nb::object object) { return object.release(); };
  NumPy loaded = {keep(module.attr("ndarray")), keep(module.attr("empty")),
                  keep(module.attr("dtype"))};
  for (int i = 0; i < kArrayTypeCount; ++i) {
    loaded.type_names[i] = ElementTypeName(static_cast<ElementType>(i));
    loaded.dtypes[i] = keep(loaded.dtype(loaded.type_names[i]));
  }
  return numpy = loaded;
}

TensorView ViewOf(const ArrayLayout& layout, ElementType type) {
  // One more than the most, which makes a shape that the engine refuses.
  std::array<int64_t, Shape::kMaxRank + 1> extents;
  const size_t rank = std::min<size_t>(layout->ndim, extents.size());
  std::copy_n(layout->shape, rank, extents.begin());
  return {type, std::span<const int64_t>(extents.data(), rank), layout->buf,
          static_cast<size_t>(layout->len)};
}

std::optional<TensorView> ViewInPlace(nb::handle value, ElementType type) {
  if (!value.type().is(ImportNumPy().ndarray) ||
      !value.attr("dtype").is(ToDtype(type))) {
    return std::nullopt;
  }
  const ArrayLayout layout(value);
  if (!PyBuffer_IsContiguous(layout.get(), 'C') ||
      reinterpret_cast<uintptr_t>(layout->buf) % ElementSize(type) != 0) {
    return std::nullopt;
  }
  return ViewOf(layout, type);
}

}  // namespace

ArrayLayout::ArrayLayout(nb::handle array) {
  if (PyObject_GetBuffer(array.ptr(), &buffer_, PyBUF_STRIDES) != 0) {
    nb::raise_python_error();
  }
}

HeldTensor ParseTensor(nb::handle value, std::optional<ElementType> type,
                       const char* kind, std::string_view name) {
  if (type) {
    if (const std::optional<TensorView> view = ViewInPlace(value, *type)) {
      return {nb::borrow(value), *view};
    }
  }
  const nb::object array = FromPackage("_arrays", "as_tensor")(
      value, type ? ToDtype(*type) : nb::handle(Py_None), kind, ToStr(name));
  return {array, ViewOf(ArrayLayout(array),
                        type ? *type : ParseElementType(array.attr("dtype")))};
}

ElementType ParseElementType(nb::handle value) {
  const NumPy& numpy = ImportNumPy();
  return static_cast<ElementType>(ParseChoice(
      numpy.dtype(value).attr("name"), "an element type", numpy.type_names));
}

nb::handle ToDtype(ElementType type) {
  return ImportNumPy().dtypes.at(static_cast<size_t>(type));
}

nb::object ToArray(const TensorView& tensor) {
  nb::object array =
      ImportNumPy().empty(ToTuple(tensor.shape()), ToDtype(tensor.type()));
  const ArrayLayout layout(array);
  std::copy_n(static_cast<const std::byte*>(tensor.data()), layout->len,
              static_cast<std::byte*>(layout->buf));
  return array;
}

}  // namespace weebill::python
