// ORB: FAST corners on a pyramid, with an angle and a binary descriptor.
#pragma once

#include <cstdint>

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/keypoints.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct OrbOptions {
  double threshold = 20;  ///< FAST's: a whole number from 0 to 255.
  int levels = 8;         ///< As in FastOptions.
  double scale = 1.2;
  Ties ties = Ties::last;
  /// Its `max_points` is 1000 by default. Its `border` is 31 by default, and never under 19.
  Selection selection{};
  /// Of an image with 3 or 4 channels, which is turned to grey.
  ColorOrder color = ColorOrder::rgb;
};

/// Finds the points of a u8 image in rank order, with their level, angle and descriptor. A score is
/// the Harris response, with size 3 and block 7, on the point's level.
void orb(Context& context, const ImageView& image, const PointsOutput& out,
         const OrbOptions& options = {});
Keypoints orb(const ImageView& image, const OrbOptions& options = {});

/// The caller's points, in full-size coordinates. Each image of a batch has an equal share.
struct OrbPoints {
  ArrayView<const Point> xy;
  ArrayView<const std::int32_t> level{};  ///< Without it, all are on level 0.
  /// In degrees. Without it, or where it is NaN, the angle is measured.
  ArrayView<const float> angle{};
};

struct OrbDescriptions {
  ArrayView<std::uint8_t> binary_descriptors;  ///< kBinaryDescriptorSize bytes for each point.
  ArrayView<float> angle{};                    ///< If given, it receives the angles that were used.
};

struct DescribeOrbOptions {
  int levels = 8;  ///< Each point's level is below this.
  double scale = 1.2;
  ColorOrder color = ColorOrder::rgb;
};

/// Describes each point, in order, at the nearest pixel of its level. Past the edges the image is
/// mirrored. A point that is NaN or outside the image gets a descriptor of zeros and a NaN angle.
/// So does one with a level out of range, which in host memory is refused.
void describe_orb(Context& context, const ImageView& image, const OrbPoints& points,
                  const OrbDescriptions& out, const DescribeOrbOptions& options = {});
/// Returns the points with `angle` and `binary_descriptors` filled.
Keypoints describe_orb(const ImageView& image, Keypoints points,
                       const DescribeOrbOptions& options = {});

}  // namespace keenpoint
