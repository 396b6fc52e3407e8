#include "cpu/level_mask.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <span>

#include "cpu/operations.h"
#include "rules/selection.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "cpu/level_mask.cpp"
#include <hwy/foreach_target.h>

#include "cpu/lanes-inl.h"

HWY_BEFORE_NAMESPACE();
namespace keenpoint::cpu::HWY_NAMESPACE {
namespace {

// One axis of a level, as an avoided point sees it.
class Axis {
 public:
  Axis(float centre, float scale, int size)
      : centre_(centre), scale_(scale), per_pixel_(1 / scale), size_(size) {}

  [[nodiscard]] float offset(int pixel) const {
    return rules::unshrink(static_cast<float>(pixel), scale_) - centre_;
  }

  // The pixels that are too near, given the offset on the other axis.
  [[nodiscard]] Range near(float other, Spacing spacing) const {
    for (Range range = guess(other, spacing);;) {
      const Range next = improve(range, other, spacing);
      if (next.begin == range.begin && next.end == range.end) return range;
      range = next;
    }
  }

  // Nearly always the same.
  [[nodiscard]] KP_INLINE Range guess(float other, Spacing spacing) const {
    const float reach = std::sqrt(std::abs(spacing.squared - other * other));
    return {first_after(-reach), first_after(reach)};
  }

  // Moves each end that is wrong by a pixel, without a branch.
  [[nodiscard]] KP_INLINE Range improve(Range range, float other, Spacing spacing) const {
    const auto is_near = [&](int pixel) KP_LAMBDA {
      return static_cast<int>(rules::is_too_near(offset(pixel), other, spacing));
    };
    const int grows_left = static_cast<int>(range.begin > 0) & is_near(range.begin - 1);
    const int grows_right = static_cast<int>(range.end < size_) & is_near(range.end);
    const int may_shrink = static_cast<int>(range.size() > 0) & ~(grows_left | grows_right);
    const int first_is_near = is_near(range.begin);
    return {range.begin - grows_left + (may_shrink & ~first_is_near),
            range.end + grows_right - (may_shrink & first_is_near & ~is_near(range.end - 1))};
  }

 private:
  [[nodiscard]] KP_INLINE int first_after(float distance) const {
    const float place = (centre_ + distance + 0.5F) * per_pixel_ + 0.5F;
    const auto limit = static_cast<float>(size_);
    const float above = place > 0 ? place : 0;
    return static_cast<int>(above < limit ? above : limit);
  }

  float centre_;
  float scale_;
  float per_pixel_;
  int size_;
};

void clear_disc(Plane<u8> mask, Range band, PointScale scale, Point centre, Spacing spacing) {
  if (!std::isfinite(centre.x) || !std::isfinite(centre.y)) return;
  const Axis across(centre.x, scale.x, mask.width);
  const Axis down(centre.y, scale.y, mask.height);
  const Range rows = down.near(0, spacing);
  const int bottom = std::min(rows.end, band.end);
  constexpr int kGroup = 16;
  for (int top = std::max(rows.begin, band.begin); top < bottom; top += kGroup) {
    int begins[kGroup];
    int ends[kGroup];
    int changes[kGroup];
    // Compilers make vectors of this loop.
    KP_NO_UNROLL
    for (int i = 0; i < kGroup; ++i) {
      const float dy = down.offset(top + i);
      const Range guess = across.guess(dy, spacing);
      const Range next = across.improve(guess, dy, spacing);
      begins[i] = guess.begin;
      ends[i] = guess.end;
      changes[i] = (next.begin ^ guess.begin) | (next.end ^ guess.end);
    }
    for (int i = 0; i < std::min(kGroup, bottom - top); ++i) {
      const Range columns =
          changes[i] == 0 ? Range{begins[i], ends[i]} : across.near(down.offset(top + i), spacing);
      std::memset(mask.row(top + i) + columns.begin, 0, columns.size());
    }
  }
}

void clear_discs(Plane<u8> mask, Range band, PointScale scale, std::span<const Point> centres,
                 Spacing spacing) {
  for (const Point centre : centres) clear_disc(mask, band, scale, centre, spacing);
}

}  // namespace
}  // namespace keenpoint::cpu::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace keenpoint::cpu {

HWY_EXPORT(clear_discs);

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
    HWY_DYNAMIC_DISPATCH(clear_discs)(mask, band.rows, plan.levels[level].scale, avoid,
                                      plan.spacing);
  });
  return Plane<const u8>(view);
}

}  // namespace keenpoint::cpu
#endif
