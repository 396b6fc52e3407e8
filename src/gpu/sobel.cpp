#include "gpu/kernels/sobel.h"

#include <array>

#include "gpu/backend.h"
#include "rules/border.h"

namespace keenpoint::gpu {

void GpuBackend::sobel(const ImageView& image, const MutableImageView& gx,
                       const MutableImageView& gy, const SobelOptions& options) {
  constexpr std::array<std::array<const char*, 3>, 3> kKernels{
      {{"sobel_3_u8", "sobel_3_u16", "sobel_3_f32"},
       {"sobel_5_u8", "sobel_5_u16", "sobel_5_f32"},
       {"sobel_7_u8", "sobel_7_u16", "sobel_7_f32"}}};
  const char* const kernel = kKernels[options.size / 2 - 1][size_of(image.type) / 2];
  if (options.size > 3) {
    gpu_.launch(kernel, tiles_of(image.shape),
                SobelArgs{gpu_.plane<const u8>(image), gpu_.plane<u8>(gx), gpu_.plane<u8>(gy),
                          options.border});
    return;
  }
  const auto outside = [&](int size) {
    return Outside{rules::fold(-1, size, options.border), rules::fold(size, size, options.border)};
  };
  gpu_.launch(kernel, tiles_of(image.shape),
              Sobel3Args{gpu_.plane<const u8>(image), outside(image.shape.width),
                         outside(image.shape.height), gpu_.plane<u8>(gx), gpu_.plane<u8>(gy)});
}

}  // namespace keenpoint::gpu
