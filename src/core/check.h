// Argument checks. Each error reads "operation: argument is value; allowed: what".
#pragma once

#include <cstddef>
#include <initializer_list>
#include <sstream>
#include <string>
#include <string_view>

#include "core/layout.h"
#include "keenpoint/error.h"
#include "keenpoint/image.h"
#include "keenpoint/limits.h"

namespace keenpoint {

template <typename... Parts>
std::string concat(const Parts&... parts) {
  std::ostringstream text;
  text.imbue(std::locale::classic());
  text.precision(12);
  (text << ... << parts);
  return text.str();
}

class Check {
 public:
  using Name = std::string_view;
  using Types = std::initializer_list<PixelType>;

  explicit Check(Name operation) : operation_(operation) {}

  template <typename Error = InvalidArgument, typename Value>
  [[noreturn]] void refuse(Name name, const Value& value, std::string_view allowed) const {
    throw Error(concat(operation_, ": ", name, " is ", value, "; allowed: ", allowed));
  }

  // These also refuse NaN.
  void range(Name name, double value, double lowest, double highest) const;
  void number(Name name, double value) const;

  void one_of(Name name, int value, std::initializer_list<int> allowed) const;

  // `last` is the enumeration's last value.
  template <typename Enum>
  void choice(Name name, Enum value, Enum last) const {
    range(name, static_cast<int>(value), 0, static_cast<int>(last));
  }

  void shape(Name name, Shape shape) const;
  void same_shape(Name name, Shape shape, Shape expected) const;
  void type(Name name, PixelType type) const;
  // The view is not null and is within the limits.
  void view(Name name, const ImageView& view) const;
  // And it has one of these types and channel counts.
  void image(Name name, const ImageView& view, Types types,
             std::initializer_list<int> channels = {1}) const;
  // What the filters and the classical detectors take.
  void picture(Name name, const ImageView& view) const;
  void output(Name name, const ImageView& view, PixelType type, Shape shape) const;

  template <typename T>
  void array(Name name, ArrayView<T> values, std::size_t size) const {
    if (values.size > 0 || size > 0) array(name, values.data, alignof(T), values.size, size);
  }

  // The caller's points, in an equal share for each image.
  template <typename T>
  void points(Name name, ArrayView<T> values, std::size_t batch) const {
    if (values.size % batch != 0 || values.size > kMaxGivenPoints) {
      refuse(concat(name, ".size"), values.size,
             concat("a multiple of the batch, ", batch, ", up to ", kMaxGivenPoints));
    }
    array(name, values, values.size);
  }

  void apart(Name name, const Footprint& output, Name other_name, const Footprint& other) const;

  // A call that returns one result takes one image.
  void single(Name name, const ImageView& view) const;

 private:
  void array(Name name, Address data, std::size_t alignment, std::size_t size,
             std::size_t expected) const;

  Name operation_;
};

}  // namespace keenpoint
