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
  float float_threshold;
  int suppress;
  TieRule ties;
};

// A threshold on magnitudes of any type.
struct Limit {
  s64 whole;  // Within the range of the magnitudes.
  float real;

  template <typename T>
  [[nodiscard]] KP_INLINE T as() const {
    if constexpr (kIsFloat<T> && sizeof(T) == sizeof(float)) {
      return real;
    } else {
      return static_cast<T>(whole);
    }
  }
};

struct EdgeLimits {
  Limit low;
  Limit high;
};

constexpr u8 kWeakEdge = 127;
constexpr u8 kStrongEdge = 255;

struct GradientPlan {
  int size;
  Norm norm;
};

struct CannyPlan : GradientPlan {
  EdgeLimits limits;  // Not negative.
};

struct ResponsePlan {
  CornerMethod method;
  int size;
  int block;
  float k;
  float scale;
  float floor;  // A response that is not above this becomes 0.

  [[nodiscard]] KP_INLINE bool has_floor() const { return floor > -__builtin_inff(); }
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
  s32 floor;   // A peak's order is above this.
  int rounds;  // 1 or more.
};

// How the bits of a score, sign-extended to an s32, become an order: an s32 that sorts as it does.
struct ScoreFormat {
  s32 size_mask;
  s32 negative_below;  // 0 where the sign is a bit beside the size, and otherwise below all.
  s32 infinity;        // A greater size is NaN.
};

KP_INLINE constexpr ScoreFormat score_format(PixelType type) {
  switch (type) {
    case PixelType::f32: return {0x7FFFFFFF, 0, 0x7F800000};
    case PixelType::f16: return {0x7FFF, 0, 0x7C00};
    case PixelType::bf16: return {0x7FFF, 0, 0x7F80};
    case PixelType::s16: return {-1, kNoScore, 0xFFFF};
    default: return {0xFFFF, kNoScore, 0xFFFF};
  }
}

// What a shrunk pixel takes of those that it covers.
enum class ShrinkMode { mean, middle };

// The sides of an original image over those of the one in which points were found.
struct PointScale {
  float x;
  float y;

  static constexpr PointScale between(int width, int height, int original_width,
                                      int original_height) {
    return {static_cast<float>(original_width) / static_cast<float>(width),
            static_cast<float>(original_height) / static_cast<float>(height)};
  }
  [[nodiscard]] constexpr bool is_one() const { return x == 1 && y == 1; }
};

// One of the sizes at which a detector looks at an image. Raster positions run on from one level to
// the next.
struct Level {
  RowLength row;
  int height;
  u32 first;  // The position of its first pixel.
  u32 quota;
  PointScale scale;
};

// A point in the pixels of the caller's image.
struct Place {
  float x;
  float y;
};

struct Spacing {
  float squared;  // The least squared distance between points.
  int reach;      // 1 or more. Points whose pixels differ by more on an axis are far enough apart.
};

// A point in a linked list.
struct PointNode {
  Place place;
  u32 next;
};

struct CellGrid {
  u32 side;
  u32 across;
};

struct CornerPlan {
  ResponsePlan response;
  PeakPlan peaks;
  float
      quality;  // If positive, this share of the greatest response is the floor, if that is lower.
};

struct OrbPlan {
  FastPlan corners;
  ResponsePlan response;
};

struct RefinePlan {
  int radius;
  float weights[32];  // By the distance from the window's centre along an axis.
};

}  // namespace keenpoint
