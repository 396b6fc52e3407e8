#include "dtype.h"

#include <algorithm>
#include <array>
#include <utility>

#include "core/check.h"

namespace keenpoint::python {
namespace {

using enum Dtype::Kind;

constexpr std::array<Dtype, kPixelTypeCount> kOfPixelTypes{{{unsigned_int, 1},
                                                            {unsigned_int, 2},
                                                            {signed_int, 2},
                                                            {unsigned_int, 4},
                                                            {signed_int, 4},
                                                            {floating, 4},
                                                            {floating, 8},
                                                            {floating, 2},
                                                            {bfloat, 2},
                                                            {signed_int, 8}}};

}  // namespace

Dtype Dtype::of(PixelType type) { return kOfPixelTypes[std::to_underlying(type)]; }

std::optional<PixelType> Dtype::pixel_type() const {
  const auto* found = std::ranges::find(kOfPixelTypes, *this);
  if (found == kOfPixelTypes.end()) return std::nullopt;
  return static_cast<PixelType>(found - kOfPixelTypes.begin());
}

std::string Dtype::name() const {
  constexpr std::array kNames{"uint",    "int",  "float",  "bfloat",
                              "complex", "bool", "object", "not a number type"};
  const char* word = kNames[std::to_underlying(kind)];
  return kind <= Kind::complex ? concat(is_swapped ? "big-endian " : "", word, 8 * bytes) : word;
}

PixelType pixel_type_named(std::string_view name) {
  const auto* found = std::ranges::find(kOfPixelTypes, name, &Dtype::name);
  if (found == kOfPixelTypes.end()) Check("allocate").refuse("dtype", name, "a pixel type");
  return static_cast<PixelType>(found - kOfPixelTypes.begin());
}

}  // namespace keenpoint::python
