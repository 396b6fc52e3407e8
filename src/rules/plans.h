// Checked options, reduced to the numbers that the rules use. Every back end gets the same ones.
#pragma once

#include "rules/base.h"

namespace keenpoint {

// 1 where a score survives an equal one that comes before it, or after it, in raster order.
struct TieRule {
  int beats_earlier;
  int beats_later;
};

struct FastPlan {
  int threshold;
  int suppress;
  TieRule ties;
};

struct CannyPlan {
  int size;
  Norm norm;
  s32 low;  // In the units of the magnitude, and not negative.
  s32 high;
};

struct ResponsePlan {
  CornerMethod method;
  int size;
  int block;
  float k;
  float scale;
  float floor;  // A response that is not above this becomes 0.
};

// An image's width, in the form that turns raster positions into points without a division.
struct RowLength {
  u32 width;
  u64 reciprocal;

  static constexpr RowLength of(u32 width) { return {width, ~u64{0} / width}; }
};

// Below the order of every score. It stands for NaN, and for pixels outside the image.
constexpr s32 kNoScore = -0x7FFFFFFF - 1;

struct PeakPlan {
  int radius;
  TieRule ties;
  s32 floor;  // A peak is above this: a u8 score, or the order of an f32 one.
};

struct CornerPlan {
  ResponsePlan response;
  PeakPlan peaks;
  float quality;  // If positive, the floor is this share of the greatest response.
};

}  // namespace keenpoint
