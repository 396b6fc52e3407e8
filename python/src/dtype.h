// The type of an array's values, which need not be a pixel type.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "keenpoint/image.h"

namespace keenpoint::python {

struct Dtype {
  enum class Kind { unsigned_int, signed_int, floating, bfloat, complex, boolean, object, other };

  Kind kind = Kind::other;
  std::size_t bytes = 0;
  bool is_swapped = false;

  static Dtype of(PixelType type);
  [[nodiscard]] std::optional<PixelType> pixel_type() const;
  [[nodiscard]] bool is_real() const { return kind <= Kind::bfloat; }
  // As NumPy has it.
  [[nodiscard]] std::string name() const;

  friend bool operator==(const Dtype&, const Dtype&) = default;
};

// The name is a pixel type's.
PixelType pixel_type_named(std::string_view name);

}  // namespace keenpoint::python
