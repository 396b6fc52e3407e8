#include "cpu/level_mask.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "cpu/operations.h"
#include "rules/selection.h"

namespace keenpoint::cpu {
namespace {

// One axis of a level, as an avoided point sees it.
class Axis {
 public:
  Axis(float centre, float scale, int size)
      : centre_(centre), scale_(scale), per_pixel_(1 / scale), size_(static_cast<float>(size)) {}

  [[nodiscard]] float offset(int pixel) const {
    return rules::unshrink(static_cast<float>(pixel), scale_) - centre_;
  }

  // The pixels for whose offset `is_near` holds. They are within about `reach`.
  template <typename IsNear>
  [[nodiscard]] Range near(float reach, const IsNear& is_near) const {
    const int size = static_cast<int>(size_);
    Range range{first_after(-reach), first_after(reach)};
    while (range.begin > 0 && is_near(offset(range.begin - 1))) --range.begin;
    while (range.end < size && is_near(offset(range.end))) ++range.end;
    while (range.size() > 0 && !is_near(offset(range.begin))) ++range.begin;
    while (range.size() > 0 && !is_near(offset(range.end - 1))) --range.end;
    return range;
  }

 private:
  [[nodiscard]] int first_after(float distance) const {
    return static_cast<int>(
        std::clamp((centre_ + distance + 0.5F) * per_pixel_ + 0.5F, 0.F, size_));
  }

  float centre_;
  float scale_;
  float per_pixel_;
  float size_;
};

void clear_disc(Plane<u8> mask, Range band, PointScale scale, Point centre, Spacing spacing) {
  if (!std::isfinite(centre.x) || !std::isfinite(centre.y)) return;
  const Axis across(centre.x, scale.x, mask.width);
  const Axis down(centre.y, scale.y, mask.height);
  const Range rows = down.near(std::sqrt(spacing.squared),
                               [=](float dy) { return rules::is_too_near(0, dy, spacing); });
  for (int y = std::max(rows.begin, band.begin); y < std::min(rows.end, band.end); ++y) {
    const float dy = down.offset(y);
    const Range columns = across.near(std::sqrt(spacing.squared - dy * dy), [=](float dx) {
      return rules::is_too_near(dx, dy, spacing);
    });
    std::memset(mask.row(y) + columns.begin, 0, columns.size());
  }
}

}  // namespace

std::optional<Plane<const u8>> level_mask(const Team& team, const SelectionPlan& plan, int image,
                                          int level) {
  if (!plan.avoid && !plan.mask) return std::nullopt;
  if (!plan.avoid && level == 0) return Plane<const u8>(plan.mask->image(image));

  const MutableImageView view =
      team.lead().scratch.take_image(PixelType::u8, shape_of(plan.levels[level]));
  const Plane<u8> mask(view);
  if (plan.mask) shrink(team, plan.mask->image(image), view, ShrinkMode::middle);
  if (!plan.avoid) return Plane<const u8>(view);

  const std::span avoid(plan.avoid->data.as<const Point>() + image * plan.avoided(),
                        plan.avoided());
  team.for_each_band([&](const Band& band) {
    if (!plan.mask) std::fill(mask.row(band.rows.begin), mask.row(band.rows.end), 1);
    for (const Point centre : avoid) {
      clear_disc(mask, band.rows, plan.levels[level].scale, centre, plan.spacing);
    }
  });
  return Plane<const u8>(view);
}

}  // namespace keenpoint::cpu
