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
  } else {
    launch(u16{}, "grey_u16_3", "grey_u16_4");
  }
}

}  // namespace keenpoint::gpu
