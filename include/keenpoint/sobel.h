// Sobel gradients.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct SobelOptions {
  int size = 3;  ///< 3, 5 or 7.
  Border border = Border::reflect101;
  ColorOrder color =
      ColorOrder::rgb;  ///< Of an image with 3 or 4 channels, which is turned to grey.
};

struct Gradients {
  Image gx;
  Image gy;
};

/// The type of the gradients, which is wide enough never to saturate.
constexpr PixelType sobel_type(int size) { return size == 7 ? PixelType::s32 : PixelType::s16; }

/// Both unscaled gradients of a u8 image. Positive means brighter to the right, or below.
/// The three views must not overlap.
void sobel(Context& context, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options = {});
Gradients sobel(const ImageView& image, const SobelOptions& options = {});

}  // namespace keenpoint
