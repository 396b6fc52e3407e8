#include "core/peak_plan.h"

#include <algorithm>
#include <cmath>
#include <ranges>

#include "keenpoint/limits.h"
#include "rules/selection.h"
#include "rules/values.h"

namespace keenpoint {
namespace {

// The greatest order whose score is not above the threshold.
s32 floor_for(PixelType type, double threshold) {
  const auto rounded = static_cast<float>(threshold);
  if (type == PixelType::f32) return rules::order_of(rounded);
  if (type != PixelType::f16 && type != PixelType::bf16) {
    return static_cast<s32>(
        std::clamp(std::floor(threshold), -32769.0, type == PixelType::u8 ? 255.0 : 65535.0));
  }
  const s32 infinity = score_format(type).infinity;
  const auto orders = std::views::iota(-infinity, infinity + 1);
  const auto first_above = std::ranges::partition_point(orders, [&](s32 order) {
    const auto bits = static_cast<u16>(order < 0 ? 0x8000 - order : order);
    return rules::read_activation(reinterpret_cast<const u8*>(&bits), type) <= rounded;
  });
  return static_cast<s32>(first_above - orders.begin()) - infinity - 1;
}

}  // namespace

s32 listed_floor(PixelType type, double threshold) {
  const bool is_whole = working_type(type) != PixelType::f32;
  return rules::order_of(static_cast<float>(is_whole ? std::floor(threshold) : threshold));
}

TieRule plan_ties(const Check& check, Ties ties) {
  check.choice("ties", ties, Ties::all);
  return {.beats_earlier = ties != Ties::strict ? 1 : 0, .beats_later = ties == Ties::all ? 1 : 0};
}

PeakPlan plan_peaks(const Check& check, PixelType type, Shape shape, int radius, Ties ties,
                    int rounds, std::optional<double> threshold) {
  check.range("radius", radius, 0, kMaxSide);
  check.range("rounds", rounds, 0, INT32_MAX);
  check.number("threshold", threshold.value_or(0));
  const int whole_image = std::max(shape.width, shape.height) - 1;
  radius = std::min(radius, whole_image);
  // A window of one pixel, or of them all, leaves nothing for a second round.
  const bool has_one_round = radius == 0 || radius == whole_image;
  return {radius, plan_ties(check, ties), threshold ? floor_for(type, *threshold) : kNoScore,
          has_one_round ? 1 : (rounds == 0 ? INT32_MAX : rounds)};
}

}  // namespace keenpoint
