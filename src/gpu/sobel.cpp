#include "gpu/kernels/sobel.h"

#include <array>

#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::sobel(const ImageView& image, const MutableImageView& gx,
                       const MutableImageView& gy, const SobelOptions& options) {
  constexpr std::array kKernels{"sobel_3", "sobel_5", "sobel_7"};
  gpu_.launch(kKernels[options.size / 2 - 1], tiles_of(image.shape),
              SobelArgs{gpu_.plane<const u8>(image), gpu_.plane<u8>(gx), gpu_.plane<u8>(gy),
                        options.border});
}

}  // namespace keenpoint::gpu
