// A Python array whose memory is lent for the length of a call.
#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <array>
#include <span>
#include <string>

#include "core/check.h"
#include "dtype.h"
#include "keenpoint/image.h"

namespace keenpoint::python {

namespace nb = nanobind;

// For a static: the reference is never given back.
inline nb::handle attribute_of(const char* module, const char* name) {
  return nb::object(nb::module_::import_(module).attr(name)).release();
}

// An object of _frameworks.py with its methods looked up.
struct Framework {
  nb::object lend;
  nb::object make;
  nb::object finish;
  nb::object pack;
  bool is_numpy;
  bool is_native;

  // Null for an object that is not an array.
  static const Framework* of(nb::handle object);
};

// It is made and destroyed with the GIL held. Its fields can be read without.
class Array {
 public:
  static constexpr int kMaxAxes = 4;

  // `argument` is its name, for errors.
  Array(const Check& checker, const char* argument, nb::handle array);

  // A new array of this one's kind, on its device.
  [[nodiscard]] Array make(std::span<const std::size_t> extents, PixelType type,
                           bool zeroed = false) const;
  // What the caller gets for an array that this one has made.
  [[nodiscard]] nb::object finish(const Array& made) const;

  // This array or, unless it is so already, a copy on its device with adjacent values of `type`.
  [[nodiscard]] Array packed(PixelType type) &&;

  [[nodiscard]] std::size_t size() const;
  [[nodiscard]] std::size_t bytes() const { return size() * dtype.bytes; }
  [[nodiscard]] std::string shape_text() const;

  // For what reads an array.
  void set_axes(std::size_t count);
  void set_packed_strides();

  Check check;
  const char* name;
  nb::object object;
  const Framework* framework;
  MutableAddress data;
  void* stream = nullptr;
  bool is_writable = false;
  Dtype dtype;
  int axes = 0;
  std::array<std::size_t, kMaxAxes> shape{};
  std::array<std::ptrdiff_t, kMaxAxes> strides{};

 private:
  // For an array that `like` has just made, which need not be asked about itself.
  Array(const Array& like, nb::object array, void* address, std::span<const std::size_t> extents,
        PixelType type);

  [[nodiscard]] bool is_packed(PixelType type) const;
  void read_capsule(nb::handle lent);

  nb::object lent_;
  nb::ndarray<nb::ro> tensor_;
};

// For a library that cannot make a writable array: one that it can take through DLPack.
nb::object allocate(const nb::tuple& shape, const std::string& dtype, nb::handle like, bool zeroed);

}  // namespace keenpoint::python
