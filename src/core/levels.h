// The sizes at which a detector looks at an image.
#pragma once

#include <array>
#include <span>

#include "core/check.h"
#include "keenpoint/limits.h"
#include "rules/plans.h"

namespace keenpoint {

inline Shape shape_of(const Level& level, int batch = 1) {
  return {static_cast<int>(level.row.width), level.height, 1, batch};
}

class Levels {
 public:
  // One map, whose points are taken to the caller's image by `scale`.
  explicit Levels(Shape map, PointScale scale = {1, 1});

  // A pyramid of up to `count` levels. It ends before the first with a side under `least_side`.
  Levels(const Check& check, Shape image, int count, double scale, int least_side);

  // Gives each level its quota of `total` points.
  void share(u32 total);

  [[nodiscard]] std::span<const Level> all() const { return std::span(levels_).first(count_); }
  [[nodiscard]] std::size_t pixels() const;

 private:
  std::array<Level, kMaxLevels> levels_;
  int count_ = 1;
  double scale_ = 1;
};

}  // namespace keenpoint
