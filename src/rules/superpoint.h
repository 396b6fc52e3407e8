// What SuperPoint reads of an image, and how a point's descriptor comes from those of four cells.
#pragma once

#include "rules/base.h"
#include "rules/scalar.h"
#include "rules/selection.h"
#include "rules/values.h"

namespace keenpoint {

constexpr int kCellSide = 8;
constexpr int kLogits = kCellSide * kCellSide + 1;

struct LumaPlan {
  PixelType type;
  int value_bytes;
  int pixel_bytes;
  int is_colour;
  ColorOrder order;
  float scale;  // Makes white 1.
};

// How a point of the caller's image finds its cells.
struct TapPlan {
  Sampling sampling;
  PointScale scale;
};

namespace rules {

// A pixel that is not finite is black, or it would spoil whatever the convolutions mix it with.
KP_INLINE float luma(const u8* row, int x, const LumaPlan& plan) {
  const u8* const pixel = row + s64{x} * plan.pixel_bytes;
  float value = read_value(pixel, plan.type);
  if (plan.is_colour != 0) {
    const float green = read_value(pixel + plan.value_bytes, plan.type);
    const float third = read_value(pixel + 2 * plan.value_bytes, plan.type);
    const bool is_rgb = plan.order == ColorOrder::rgb;
    value = float_grey<float>(is_rgb ? value : third, green, is_rgb ? third : value);
  }
  return Abs(value) <= 0x1.FFFFFEp127F ? value * plan.scale : 0;
}

struct AxisTaps {
  int first;
  int second;
  float weight;  // Of the second.
};

KP_INLINE AxisTaps axis_taps(int pixel, int cells, Sampling sampling) {
  const bool is_legacy = sampling == Sampling::legacy;
  const int divisor = is_legacy ? 16 * cells - 9 : 16;
  // One cell further on, so that the quotient rounds down.
  const auto place = static_cast<u64>(s64{2 * pixel - 7} * (is_legacy ? cells - 1 : 1) + divisor);
  const auto second = static_cast<int>(place / static_cast<u32>(divisor));
  const auto rest = static_cast<int>(place - static_cast<u64>(second) * divisor);
  return {Min(Max(second - 1, 0), cells - 1), Min(second, cells - 1),
          Div(static_cast<float>(rest), static_cast<float>(divisor))};
}

// The four cells of a point, in raster order.
struct Taps {
  static constexpr int kCount = 4;

  // Clang 19 miscompiles a member that is made straight from a call's result.
  KP_INLINE Taps(float x, float y, int cells_across, int cells_down, const TapPlan& plan) {
    across = axis_taps(shrunk_pixel(x, plan.scale.x, cells_across * kCellSide), cells_across,
                       plan.sampling);
    down =
        axis_taps(shrunk_pixel(y, plan.scale.y, cells_down * kCellSide), cells_down, plan.sampling);
  }

  [[nodiscard]] KP_INLINE int x(int tap) const {
    return tap % 2 == 0 ? across.first : across.second;
  }
  [[nodiscard]] KP_INLINE int y(int tap) const { return tap < 2 ? down.first : down.second; }
  [[nodiscard]] KP_INLINE float weight(int tap) const {
    return (tap % 2 == 0 ? 1 - across.weight : across.weight) *
           (tap < 2 ? 1 - down.weight : down.weight);
  }

  AxisTaps across;
  AxisTaps down;
};

// A descriptor's squares are summed in this many parts, each of every 32nd value. Then each part
// takes in the one 16, 8, 4, 2 and 1 further on.
constexpr int kNormParts = 32;

// `weight` over a descriptor's length.
KP_INLINE float over_length(float weight, float sum_of_squares) {
  return Div(weight, Max(1e-12F, Sqrt(sum_of_squares)));
}

}  // namespace rules
}  // namespace keenpoint
