// Sobel gradients.
#pragma once

#include "keenpoint/context.h"
#include "keenpoint/image.h"
#include "keenpoint/modes.h"

namespace keenpoint {

struct SobelOptions {
  int size = 3;  ///< 3, 5 or 7.
  Border border = Border::reflect101;
  /// Of an image with 3 or 4 channels, which is turned to grey.
  ColorOrder color = ColorOrder::rgb;
};

struct Gradients {
  Image gx;
  Image gy;
};

/// The type of the gradients, which is wide enough never to saturate.
constexpr PixelType sobel_type(int size, PixelType image = PixelType::u8) {
  if (working_type(image) == PixelType::f32) return PixelType::f32;
  return image == PixelType::u8 && size != 7 ? PixelType::s16 : PixelType::s32;
}

/// Both unscaled gradients of a u8, u16 or float image. Positive means brighter to the right, or
/// below. The three views must not overlap.
void sobel(Context& context, const ImageView& image, const MutableImageView& gx,
           const MutableImageView& gy, const SobelOptions& options = {});
Gradients sobel(const ImageView& image, const SobelOptions& options = {});

}  // namespace keenpoint
