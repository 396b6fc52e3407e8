#include "gpu/kernels/sobel.h"

#include <array>

#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::sobel(const ImageView& image, const MutableImageView& gx,
                       const MutableImageView& gy, const SobelOptions& options) {
  if (image.type != PixelType::u8) {
    gpu_.launch(image.type == PixelType::u16 ? "sobel_u16" : "sobel_f32", strips_of(image.shape),
                WideSobelArgs{gpu_.plane<const u8>(image), gpu_.plane<u8>(gx), gpu_.plane<u8>(gy),
                              options.border, options.size});
    return;
  }
  constexpr std::array kKernels{"sobel_3", "sobel_5", "sobel_7"};
  gpu_.launch(kKernels[options.size / 2 - 1], tiles_of(image.shape),
              SobelArgs{gpu_.plane<const u8>(image), gpu_.plane<u8>(gx), gpu_.plane<u8>(gy),
                        options.border});
}

}  // namespace keenpoint::gpu
