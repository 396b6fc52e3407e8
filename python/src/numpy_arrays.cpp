#include "numpy_arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_22_API_VERSION
#define NPY_TARGET_VERSION NPY_1_22_API_VERSION
#include <numpy/arrayobject.h>

#include <algorithm>
#include <array>
#include <utility>

namespace keenpoint::python {
namespace {

// In the order of PixelType. NumPy has no bfloat16, so no result is of that type.
constexpr std::array<int, kPixelTypeCount> kTypeNumbers{
    NPY_UINT8,   NPY_UINT16,  NPY_INT16,   NPY_UINT32, NPY_INT32,
    NPY_FLOAT32, NPY_FLOAT64, NPY_FLOAT16, NPY_NOTYPE, NPY_INT64};

PyArrayObject* as_numpy(nb::handle object) {
  return reinterpret_cast<PyArrayObject*>(object.ptr());
}

Dtype::Kind kind_of(int number) {
  if (PyTypeNum_ISUNSIGNED(number)) return Dtype::Kind::unsigned_int;
  if (PyTypeNum_ISSIGNED(number)) return Dtype::Kind::signed_int;
  if (PyTypeNum_ISFLOAT(number)) return Dtype::Kind::floating;
  if (PyTypeNum_ISCOMPLEX(number)) return Dtype::Kind::complex;
  if (PyTypeNum_ISBOOL(number)) return Dtype::Kind::boolean;
  return PyTypeNum_ISOBJECT(number) ? Dtype::Kind::object : Dtype::Kind::other;
}

}  // namespace

void load_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

bool is_numpy_array(nb::handle object) { return PyArray_Check(object.ptr()) != 0; }

void read_numpy_array(nb::handle source, Array& array) {
  PyArrayObject* const own = as_numpy(source);
  const auto bytes = static_cast<std::size_t>(PyArray_ITEMSIZE(own));
  array.data = {PyArray_DATA(own)};
  array.is_writable = PyArray_ISWRITEABLE(own) != 0 && source.is(array.object);
  array.dtype = {kind_of(PyArray_TYPE(own)), bytes, bytes > 1 && PyArray_ISBYTESWAPPED(own)};
  array.set_axes(PyArray_NDIM(own));
  for (int axis = 0; axis < array.axes; ++axis) {
    array.shape[axis] = PyArray_DIM(own, axis);
    array.strides[axis] = PyArray_STRIDE(own, axis);
  }
  // NumPy gives an axis of one element any stride.
  if (PyArray_IS_C_CONTIGUOUS(own) != 0) array.set_packed_strides();
}

std::pair<nb::object, void*> make_numpy_array(std::span<const std::size_t> extents, PixelType type,
                                              bool zeroed) {
  std::array<npy_intp, Array::kMaxAxes> sides{};
  std::ranges::copy(extents, sides.begin());
  const auto axes = static_cast<int>(extents.size());
  const int number = kTypeNumbers[std::to_underlying(type)];
  nb::object made = nb::steal(zeroed ? PyArray_ZEROS(axes, sides.data(), number, 0)
                                     : PyArray_SimpleNew(axes, sides.data(), number));
  if (!made.is_valid()) throw nb::python_error();
  void* const address = PyArray_DATA(as_numpy(made));
  return {std::move(made), address};
}

}  // namespace keenpoint::python
