// Angles in degrees, by our own polynomials: a library's last bits would differ between devices.
#pragma once

#include "rules/base.h"
#include "rules/scalar.h"

namespace keenpoint::rules {

constexpr float kDegreesPerRadian = 57.29578F;

// From 0 up to 360, growing from x towards y. No vector has the angle 0.
KP_INLINE float angle_of(float x, float y) {
  const float shorter = Min<float>(Abs<float>(x), Abs<float>(y));
  const float longer = Max<float>(Abs<float>(x), Abs<float>(y));
  if (longer == 0) return 0;
  // Measured from the nearest axis or diagonal, the tangent is small enough for its series.
  const bool is_slanted = shorter > 0.41421357F * longer;
  const float t = is_slanted ? Div(shorter - longer, shorter + longer) : Div(shorter, longer);
  float series = 0;
  KP_UNROLL
  for (int power = 13; power > 0; power -= 2) {
    series = Div(1, static_cast<float>(power)) - t * t * series;
  }
  float angle = t * series * kDegreesPerRadian + (is_slanted ? 45.F : 0.F);
  if (Abs<float>(y) > Abs<float>(x)) angle = 90 - angle;
  if (x < 0) angle = 180 - angle;
  if (y < 0) angle = 360 - angle;
  return angle < 360 ? angle : 0;
}

constexpr float kMaxAngle = 1e6F;

struct Turn {
  float cosine;
  float sine;
};

// For an angle within kMaxAngle of 0.
KP_INLINE Turn turn_by(float angle) {
  const auto quarters = static_cast<int>(angle * (1.F / 90) + (angle < 0 ? -0.5F : 0.5F));
  const float x = (angle - static_cast<float>(90 * quarters)) * (1 / kDegreesPerRadian);
  float cosine = 1;
  float sine = 1;
  KP_UNROLL
  for (int power = 8; power > 0; power -= 2) {
    cosine = 1 - x * x * Div(1, static_cast<float>(power * (power - 1))) * cosine;
    sine = 1 - x * x * Div(1, static_cast<float>(power * (power + 1))) * sine;
  }
  sine *= x;
  const float sign = (quarters & 2) != 0 ? -1.F : 1.F;
  if ((quarters & 1) != 0) return {-sign * sine, sign * cosine};
  return {sign * cosine, sign * sine};
}

}  // namespace keenpoint::rules
