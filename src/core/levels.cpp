#include "core/levels.h"

#include <algorithm>
#include <cmath>

namespace keenpoint {
namespace {

Level make_level(Shape shape, std::size_t first, PointScale scale) {
  return {RowLength::of(shape.width), shape.height, static_cast<u32>(first), 0, scale};
}

}  // namespace

// NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init): most calls use one level.
Levels::Levels(Shape map, PointScale scale) { levels_[0] = make_level(map, 0, scale); }

Levels::Levels(const Check& check, Shape image, int count, double scale, int least_side)
    : Levels(image) {
  check.range("levels", count, 1, kMaxLevels);
  if (!(scale > 1 && scale <= kMaxSide)) {
    check.refuse("scale", scale, concat("above 1, up to ", kMaxSide));
  }
  scale_ = scale;
  // Not std::pow, whose last bit depends on the library.
  for (double factor = scale; count_ < count; factor *= scale) {
    const auto side = [=](int full) {
      return std::max(static_cast<int>(std::nearbyint(full / factor)), 1);
    };
    const Shape shape{side(image.width), side(image.height)};
    if (std::min(shape.width, shape.height) < least_side) break;
    const std::size_t first = pixels();
    if (first + pixel_count(shape) > kMaxPixels) {
      check.refuse(
          "levels", count,
          concat("up to ", count_, " here, since a pyramid has up to ", kMaxPixels, " pixels"));
    }
    levels_[count_++] = make_level(
        shape, first, PointScale::between(shape.width, shape.height, image.width, image.height));
  }
}

void Levels::share(u32 total) {
  std::array<double, kMaxLevels + 1> weight_before{};
  double weight = 1;
  for (int i = 0; i < count_; ++i, weight /= scale_)
    weight_before[i + 1] = weight_before[i] + weight;
  const auto points_before = [&](int i) {
    return static_cast<u32>(std::nearbyint(total * (weight_before[i] / weight_before[count_])));
  };
  for (int i = 0; i < count_; ++i) levels_[i].quota = points_before(i + 1) - points_before(i);
}

std::size_t Levels::pixels() const {
  return all().back().first + pixel_count(shape_of(all().back()));
}

}  // namespace keenpoint
