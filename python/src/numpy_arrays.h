// NumPy's arrays through its C interface. Its buffer protocol and `numpy.empty` would take longer
// than the work on a small image.
#pragma once

#include <span>
#include <utility>

#include "array.h"

namespace keenpoint::python {

// Imports NumPy. This comes before the others.
void load_numpy();

bool is_numpy_array(nb::handle object);

// Fills in what the array knows of itself.
void read_numpy_array(nb::handle source, Array& array);

// With the address of its values.
std::pair<nb::object, void*> make_numpy_array(std::span<const std::size_t> extents, PixelType type,
                                              bool zeroed);

}  // namespace keenpoint::python
