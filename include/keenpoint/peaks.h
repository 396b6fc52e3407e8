// Non-maximum suppression of a score map, as a map and as a list.
//
// A pixel is kept if no other in its window of 2 radius + 1 pixels a side beats it. Pixels outside
// the image do not compete. NaN is never kept and beats nothing. Scores are u8, u16, s16, f16, bf16
// or f32.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct NmsOptions {
  int radius = 1;  ///< 0 to kMaxSide.
  Ties ties = Ties::last;
  /// After each round the pixels in the windows of those kept leave, and the rest compete again. 0
  /// goes on until a round keeps none.
  int rounds = 1;
};

/// Copies a map with 0 over the suppressed pixels. `out` must not overlap `scores`.
void nms(Context& context, const ImageView& scores, const MutableImageView& out,
         const NmsOptions& options = {});
Image nms(const ImageView& scores, const NmsOptions& options = {});

struct PeakOptions {
  int radius = 1;
  double threshold = 0;  ///< A peak's score is above this.
  Ties ties = Ties::last;
  int rounds = 1;
  Selection selection{};
};

/// Lists the kept pixels of a map, in raster order, or in rank order with `max_points`,
/// `min_distance` or `per_cell`.
void peaks(Context& context, const ImageView& scores, const PointsOutput& out,
           const PeakOptions& options = {});
Keypoints peaks(const ImageView& scores, const PeakOptions& options = {});

}  // namespace keenpoint
