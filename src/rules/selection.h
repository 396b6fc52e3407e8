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

// The floor that a quality sets, from the order of the greatest response.
KP_INLINE s32 quality_floor(float quality, s32 greatest) {
  return order_of(quality * bits_as<float>(Max(greatest, 0)));
}

KP_INLINE bool is_within_border(int x, int y, int width, int height, int border) {
  return x >= border && y >= border && x < width - border && y < height - border;
}

// `spacing` is the least squared distance that two points may have.
KP_INLINE bool is_too_near(int dx, int dy, s64 spacing) {
  return s64{dx} * dx + s64{dy} * dy < spacing;
}

}  // namespace keenpoint::rules
