// The checked options of the selection stage.
#pragma once

#include <optional>
#include <span>

#include "core/check.h"
#include "core/levels.h"
#include "keenpoint/keypoints.h"
#include "rules/plans.h"

namespace keenpoint {

struct SelectionPlan {
  Shape frame;  // The caller's images, in whose pixels points, distances and cells are.
  std::span<const Level> levels;
  std::optional<ImageView> mask;  // Of the first level's shape.
  std::optional<ArrayView<const Point>> avoid;
  int border;
  bool ranked;  // Otherwise level by level, in raster order.
  Spacing spacing;
  CellGrid cells;
  u32 per_cell;  // 0 for any number.
  // If given, a candidate whose order is not above this counts only in a cell that has no other.
  // Where the detector has a quality, that sets the floor in its place.
  std::optional<s32> strong_floor;
  u32 quotas;  // The sum of the levels' own, or 0 if they have none.
  u32 limit;   // The most points that an image may give.

  [[nodiscard]] Shape level_shape(int level) const { return shape_of(levels[level], frame.batch); }
  [[nodiscard]] int level_count() const { return static_cast<int>(levels.size()); }
  // Points of one level are at least a pixel apart anyway.
  [[nodiscard]] bool is_spaced() const { return spacing.squared > (levels.size() > 1 ? 0.F : 1.F); }
  [[nodiscard]] std::size_t cell_count() const {
    return std::size_t{cells.across} * divide_up<u32>(frame.height, cells.side);
  }
  // The avoided points of each image.
  [[nodiscard]] std::size_t avoided() const { return avoid ? avoid->size / frame.batch : 0; }
};

// Its views are still the caller's. The detector sets `strong_floor`.
SelectionPlan plan_selection(const Check& check, const Selection& options, Shape frame,
                             Levels& levels);

// The threshold at which a detector looks for candidates.
double lowest_threshold(const Check& check, double threshold, const Selection& options);

}  // namespace keenpoint
