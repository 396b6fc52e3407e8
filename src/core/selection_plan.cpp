#include "core/selection_plan.h"

#include <algorithm>
#include <cmath>
#include <limits>

namespace keenpoint {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void check_mask(const Check& check, const ImageView& mask, Shape shape) {
  check.image("mask", mask, {PixelType::u8});
  if (mask.shape.width != shape.width || mask.shape.height != shape.height) {
    check.refuse("mask", concat(mask.shape.width, "x", mask.shape.height),
                 concat(shape.width, "x", shape.height, ", the image's size"));
  }
  if (mask.shape.batch != 1 && mask.shape.batch != shape.batch) {
    check.refuse("mask.batch", mask.shape.batch, concat("1 or the image's ", shape.batch));
  }
}

void check_cells(const Check& check, const Selection& options) {
  check.range("cell", options.cell.value_or(1), 1, kMaxSide);
  check.range("per_cell", options.per_cell.value_or(1), 1, kInfinity);
  const bool uses_cells = options.per_cell || options.fallback_threshold;
  if (uses_cells && !options.cell) {
    check.refuse("cell", "not given",
                 concat("1 or more, with ", options.per_cell ? "per_cell" : "fallback_threshold"));
  }
  if (options.cell && !uses_cells) {
    check.refuse("cell", *options.cell, "none, without per_cell or fallback_threshold");
  }
}

Spacing plan_spacing(double distance, Shape frame) {
  // Rounded up, so that comparing a float with it gives what the double would.
  auto squared = static_cast<float>(distance * distance);
  if (squared < distance * distance) squared = std::nextafter(squared, INFINITY);
  const double reach = std::ceil(std::sqrt(double{squared}));
  return {squared, static_cast<int>(std::clamp<double>(reach, 1, frame.width + frame.height))};
}

}  // namespace

SelectionPlan plan_selection(const Check& check, const Selection& options, Shape frame,
                             Levels& levels) {
  check.range("max_points", static_cast<double>(options.max_points.value_or(1)), 1, kInfinity);
  check.range("min_distance", options.min_distance, 0, kInfinity);
  check.range("border", options.border.value_or(0), 0, kMaxSide);
  check_cells(check, options);
  if (options.mask) check_mask(check, *options.mask, frame);
  if (options.avoid) {
    if (options.min_distance == 0) check.refuse("min_distance", 0, "above 0, with avoid");
    check.points("avoid", *options.avoid, frame.batch);
  }

  const auto limit =
      static_cast<u32>(std::min(options.max_points.value_or(kMaxPixels), kMaxPixels));
  const bool has_quotas = levels.all().size() > 1 && limit < levels.pixels();
  if (has_quotas) levels.share(limit);
  const u32 side = options.cell.value_or(kMaxSide);
  return {.frame = grey_shape(frame),
          .levels = levels.all(),
          .mask = options.mask,
          .avoid = options.avoid,
          .border = options.border.value_or(0),
          .ranked = options.max_points || options.min_distance > 0 || options.per_cell,
          .spacing = plan_spacing(options.min_distance, frame),
          .cells = {side, divide_up<u32>(frame.width, side)},
          .per_cell = static_cast<u32>(options.per_cell.value_or(0)),
          .strong_floor = std::nullopt,
          .quotas = has_quotas ? limit : 0,
          .limit = limit};
}

double lowest_threshold(const Check& check, double threshold, const Selection& options) {
  if (!options.fallback_threshold) return threshold;
  check.number("threshold", threshold);
  if (!(*options.fallback_threshold < threshold)) {
    check.refuse("fallback_threshold", *options.fallback_threshold,
                 concat("less than the threshold, ", threshold));
  }
  return *options.fallback_threshold;
}

}  // namespace keenpoint
