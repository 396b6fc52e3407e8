// FAST-9 corners.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct FastOptions {
  /// In the pixels' own units: not negative and, for u8 or u16, a value of that type.
  double threshold = 20;
  bool nms = true;  ///< Keeps only 3x3 maxima of the score, and no score of 0.
  Ties ties = Ties::last;
  Selection selection{};
  /// Of an image with 3 or 4 channels, which is turned to grey.
  ColorOrder color = ColorOrder::rgb;
  /// Level n of the pyramid is the image shrunk by scale^n. Those too small for a point are
  /// skipped.
  int levels = 1;
  double scale = 1.2;  ///< Above 1.
};

/// Finds the corners of a u8, u16 or float image that lie at least 3 pixels inside it. A score is
/// the largest threshold at which the pixel is still a corner or, for floats, the least at which it
/// no longer is.
///
/// Points come level by level in raster order, or in rank order with `max_points`, `min_distance`
/// or `per_cell`.
void fast(Context& context, const ImageView& image, const PointsOutput& out,
          const FastOptions& options = {});
Keypoints fast(const ImageView& image, const FastOptions& options = {});

}  // namespace keenpoint
