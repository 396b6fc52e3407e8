// One image's points, and the sizes at which they were found.
#pragma once

#include <cmath>
#include <cstddef>
#include <numbers>

#include "keenpoint/keypoints.h"

namespace keenpoint::cli {

struct Features {
  Keypoints points{};    // In the image's coordinates.
  double shrinkage = 1;  // The image's pixels to one of those that the detector was given.
  double level_scale = 1;

  // How many times smaller than the first a point's level is.
  [[nodiscard]] double growth(std::size_t i) const {
    return points.level.empty() ? 1 : std::pow(level_scale, points.level[i]);
  }
  // The image's pixels to one of that level's.
  [[nodiscard]] float scale(std::size_t i) const {
    return static_cast<float>(shrinkage * growth(i));
  }
  [[nodiscard]] float radians(std::size_t i) const {
    return points.angle.empty() ? 0 : static_cast<float>(points.angle[i] * std::numbers::pi / 180);
  }
};

}  // namespace keenpoint::cli
