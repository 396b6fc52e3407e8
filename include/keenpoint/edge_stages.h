// Canny's three stages. Chained, they give exactly what `canny` gives. No output may overlap an
// input or another output.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct GradientOptions {
  int size = 3;  ///< Of the Sobel filter: 3, 5 or 7.
  Norm norm = Norm::l1;
};

struct PolarGradient {
  Image magnitude;
  Image sector;
};

/// The type that holds every magnitude of an image exactly.
constexpr PixelType magnitude_type(PixelType image) {
  if (working_type(image) == PixelType::f32) return PixelType::f32;
  return image == PixelType::u8 ? PixelType::s32 : PixelType::s64;
}

/// Writes Canny's magnitude of any image that `canny` takes. It is squared for L2, and for u8 at
/// size 7 the gradients are first divided by 16. The u8 sector is the line along which the gradient
/// lies: 0 across, 1 down, 2 down and right, 3 down and left.
void gradient(Context& context, const ImageView& image, const MutableImageView& magnitude,
              const MutableImageView& sector, const GradientOptions& options = {});
PolarGradient gradient(const ImageView& image, const GradientOptions& options = {});

/// In the units of the magnitude. They are swapped if low > high.
struct EdgeClassOptions {
  double low = 50;
  double high = 150;
};

/// Writes to a u8 image 255 where an s32, s64 or f32 magnitude peaks along its sector and is above
/// `high`, 127 where such a peak is only above `low`, and 0 elsewhere. A sector above 3 counts
/// as 3.
void edge_classes(Context& context, const ImageView& magnitude, const ImageView& sector,
                  const MutableImageView& out, const EdgeClassOptions& options = {});
Image edge_classes(const ImageView& magnitude, const ImageView& sector,
                   const EdgeClassOptions& options = {});

/// Writes 255 on the pixels of a u8 image that are 255 or reach one that is through 8-connected
/// pixels other than 0, and 0 elsewhere.
void hysteresis(Context& context, const ImageView& classes, const MutableImageView& out);
Image hysteresis(const ImageView& classes);

}  // namespace keenpoint
