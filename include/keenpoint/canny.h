// Canny edges.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct CannyOptions {
  /// In unscaled Sobel units, whatever the size and the norm. They are swapped if low > high.
  double low = 50;
  double high = 150;
  int size = 3;  ///< Of the Sobel filter: 3, 5 or 7.
  Norm norm = Norm::l1;
};

/// Writes 255 on the edges of a u8, u16 or float image and 0 elsewhere, as OpenCV does: with no
/// blur and a replicated border, whose pixels can be edges. Of 3 or 4 channels, each pixel takes
/// the one with the greatest gradient. `out` is u8 with one channel, and must not overlap the
/// image.
void canny(Context& context, const ImageView& image, const MutableImageView& out,
           const CannyOptions& options = {});
Image canny(const ImageView& image, const CannyOptions& options = {});

}  // namespace keenpoint
