// Harris and Shi-Tomasi corners, as a response map and as a list.
#pragma once

#include <optional>

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct ResponseOptions {
  CornerMethod method = CornerMethod::harris;
  int block = 3;    ///< The side of the summing window, 1 to 15. An even one leans up and left.
  int size = 3;     ///< Of the Sobel filter: 3, 5 or 7.
  double k = 0.04;  ///< Harris's weight on the trace, 0 to 1.
  /// Writes 0 where the response is not above this.
  std::optional<double> threshold{};
  /// Of an image with 3 or 4 channels, which is turned to grey.
  ColorOrder color = ColorOrder::rgb;
};

/// Writes the f32 response of a u8, u16 or float image, scaled as in OpenCV, with the reflect101
/// border. `out` must not overlap the image.
void corner_response(Context& context, const ImageView& image, const MutableImageView& out,
                     const ResponseOptions& options = {});
Image corner_response(const ImageView& image, const ResponseOptions& options = {});

struct CornerOptions {
  int block = 3;
  int size = 3;
  double k = 0.04;  ///< Used by Harris alone.
  /// A corner's response is above this share, 0 to 1, of the greatest response under the mask.
  double quality = 0.01;
  /// If given, a corner's response is above this instead. It is not negative.
  std::optional<double> threshold{};
  Ties ties = Ties::last;
  Selection selection{};
  /// Of an image with 3 or 4 channels, which is turned to grey.
  ColorOrder color = ColorOrder::rgb;
  int levels = 1;  ///< As in FastOptions. Each level has its own greatest response.
  double scale = 1.2;
};

/// Finds the 3x3 maxima of the response that lie at least one pixel inside the image. Points
/// are in rank order, and their scores are responses.
void harris(Context& context, const ImageView& image, const PointsOutput& out,
            const CornerOptions& options = {});
Keypoints harris(const ImageView& image, const CornerOptions& options = {});

/// As `harris`, on the smaller eigenvalue: OpenCV's goodFeaturesToTrack.
void shi_tomasi(Context& context, const ImageView& image, const PointsOutput& out,
                const CornerOptions& options = {});
Keypoints shi_tomasi(const ImageView& image, const CornerOptions& options = {});

}  // namespace keenpoint
