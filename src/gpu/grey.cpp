#include "gpu/kernels/grey.h"
#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::to_grey(const ImageView& image, const MutableImageView& out, ColorOrder order) {
  const auto launch = [&]<typename T>(T, const char* without_alpha, const char* with_alpha) {
    gpu_.launch_on_rows(
        image.shape.channels == 3 ? without_alpha : with_alpha, image, out,
        GreyArgs<T>{gpu_.plane<const T>(image), gpu_.plane<T>(out), image.shape.width, order});
  };
  if (image.type == PixelType::u8) {
    launch(u8{}, "grey_u8_3", "grey_u8_4");
  } else if (image.type == PixelType::u16) {
    launch(u16{}, "grey_u16_3", "grey_u16_4");
  } else {
    launch(float{}, "grey_f32_3", "grey_f32_4");
  }
}

void GpuBackend::to_f32(const ImageView& image, const MutableImageView& out) {
  gpu_.launch_on_rows("grey_to_f32", image, out,
                      ToF32Args{gpu_.plane<const u8>(image), gpu_.plane<float>(out),
                                image.shape.width, image.type});
}

}  // namespace keenpoint::gpu
