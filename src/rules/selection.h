// How candidates are admitted, ranked and spaced.
#pragma once

#include "rules/base.h"
#include "rules/scalar.h"

namespace keenpoint::rules {

// A candidate: its score's order above its raster position. Keys are distinct, and falling keys are
// rank order, so no sort needs to be stable and no result depends on the order of arrival.
using Key = u64;

KP_INLINE s32 order_of(float score) { return score_order(bits_as<s32>(score)); }

KP_INLINE float score_of(s32 order) {
  return bits_as<float, u32>(static_cast<u32>(Abs(order)) | (order < 0 ? 0x80000000U : 0));
}

KP_INLINE Key make_key(s32 order, u32 position) {
  return Key{static_cast<u32>(order) ^ 0x80000000U} << 32 | position;
}

// The greatest key of a score.
KP_INLINE Key last_key_of(s32 order) { return make_key(order, ~0U); }

struct Candidate {
  int x;
  int y;
  float score;
};

KP_INLINE Candidate read_key(Key key, RowLength row) {
  const auto position = static_cast<u32>(key);
  const auto order = static_cast<s32>(static_cast<u32>(key >> 32) ^ 0x80000000U);
  // The top of a 96-bit product. Rounding the reciprocal down and the position up makes it exact.
  const u64 next = position + 1;
  const auto y = static_cast<u32>(
      (next * (row.reciprocal >> 32) + (next * static_cast<u32>(row.reciprocal) >> 32)) >> 32);
  return {static_cast<int>(position - y * row.width), static_cast<int>(y), score_of(order)};
}

// `factor` is the original side over the shrunk one.
KP_INLINE float unshrink(float coordinate, float factor) {
  return (coordinate + 0.5F) * factor - 0.5F;
}

// The reverse, to the nearest of `size` pixels, for a coordinate within the original.
KP_INLINE int shrunk_pixel(float coordinate, float factor, int size) {
  return Min<int>(static_cast<int>(Div(coordinate + 0.5F, factor)), size - 1);
}

KP_INLINE Place place_of(int x, int y, PointScale scale) {
  return {unshrink(static_cast<float>(x), scale.x), unshrink(static_cast<float>(y), scale.y)};
}

KP_INLINE int level_of(Key key, const Level* levels, int count) {
  int level = 0;
  for (int i = 1; i < count; ++i) level += static_cast<u32>(key) >= levels[i].first ? 1 : 0;
  return level;
}

KP_INLINE Candidate read_key(Key key, const Level& level) {
  return read_key(key - level.first, level.row);
}

// A candidate as the caller gets it.
struct Located {
  Place place;
  float score;
  int level;
};

KP_INLINE Located locate(Key key, const Level& level, int index) {
  const Candidate point = read_key(key, level);
  return {{unshrink(static_cast<float>(point.x), level.scale.x),
           unshrink(static_cast<float>(point.y), level.scale.y)},
          point.score,
          index};
}

// The floor that a quality sets, from the order of the greatest response.
KP_INLINE s32 quality_floor(float quality, s32 greatest) {
  return order_of(quality * bits_as<float>(Max(greatest, 0)));
}

// The floor of a corner's order. See CornerPlan.
KP_INLINE s32 corner_floor(s32 floor, float quality, s32 greatest) {
  return quality > 0 ? Min<s32>(floor, quality_floor(quality, greatest)) : floor;
}

KP_INLINE bool is_within_border(int x, int y, int width, int height, int border) {
  return x >= border && y >= border && x < width - border && y < height - border;
}

// In f32, as in OpenCV. That is exact for whole offsets of a length under 4096.
KP_INLINE bool is_too_near(float dx, float dy, Spacing spacing) {
  return dx * dx + dy * dy < spacing.squared;
}

KP_INLINE u32 cell_of(Place place, CellGrid cells) {
  return static_cast<u32>(place.y) / cells.side * cells.across +
         static_cast<u32>(place.x) / cells.side;
}

// The places in the levels' quotas that `count_on(level)` points leave unfilled.
template <typename Count>
KP_INLINE u32 spare_places(const Count& count_on, const Level* levels, int level_count) {
  u32 spare = 0;
  for (int i = 0; i < level_count; ++i) spare += SaturatedSub<u32>(levels[i].quota, count_on(i));
  return spare;
}

constexpr u32 kNoNode = ~0U;

// Hashes points by squares at least twice the reach wide, so that all that is too near a point lies
// in 2x2 of them.
class NearBuckets {
 public:
  KP_INLINE NearBuckets(Spacing spacing, u32 count)
      : reach_(spacing.reach), squares_per_pixel_(~0U / (2 * spacing.reach)), count_(count) {}

  [[nodiscard]] KP_INLINE u32 count() const { return count_; }

  [[nodiscard]] KP_INLINE u32 own(Place place) const {
    return hash(square(place.x, reach_), square(place.y, reach_));
  }
  // `which` is 0 to 3.
  [[nodiscard]] KP_INLINE u32 near(Place place, int which) const {
    return hash(square(place.x, 0) + which % 2, square(place.y, 0) + which / 2);
  }

 private:
  static KP_INLINE u32 scaled(u32 value, u32 fraction) {
    return static_cast<u32>(u64{value} * fraction >> 32);
  }
  [[nodiscard]] KP_INLINE u32 square(float coordinate, int shift) const {
    return scaled(static_cast<int>(coordinate) + shift, squares_per_pixel_);
  }
  [[nodiscard]] KP_INLINE u32 hash(u32 column, u32 row) const {
    return scaled(column * 0xC13FA9A9U + row * 0x91E10DA5U, count_);
  }

  int reach_;
  u32 squares_per_pixel_;  // As a fraction of 2^32.
  u32 count_;
};

}  // namespace keenpoint::rules
