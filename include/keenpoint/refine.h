// Sub-pixel positions of corners.
#pragma once

#include <span>
#include <vector>

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct RefineOptions {
  int radius = 5;  ///< The window has 2 radius + 1 pixels a side. 1 to kMaxRefineRadius.
  /// Of an image with 3 or 4 channels, which is turned to grey.
  ColorOrder color = ColorOrder::rgb;
};

/// Moves each point to where the edges around it meet, as OpenCV's cornerSubPix does. A point stays
/// as it is if it lies outside the image, is NaN, or would move by more than `radius` on an axis.
///
/// Each image of a batch has an equal share of `xy`. `out` has its size, and may be `xy` itself.
void refine(Context& context, const ImageView& image, ArrayView<const Point> xy,
            ArrayView<Point> out, const RefineOptions& options = {});
std::vector<Point> refine(const ImageView& image, std::span<const Point> xy,
                          const RefineOptions& options = {});

}  // namespace keenpoint
