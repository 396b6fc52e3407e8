#include <array>

#include "gpu/backend.h"
#include "gpu/kernels/response.h"
#include "gpu/structure_tensor.h"

namespace keenpoint::gpu {
namespace {

void respond_3x3(const Launcher& gpu, const ImageView& image, Response3x3Args args) {
  constexpr std::array kHarris{"response_harris_u8", "response_harris_u16", "response_harris_f32"};
  constexpr std::array kShiTomasi{"response_shi_tomasi_u8", "response_shi_tomasi_u16",
                                  "response_shi_tomasi_f32"};
  // Lower tiles spread a small image over the multiprocessors.
  Grid grid = tiles_of(image.shape);
  const auto blocks = [&] { return s64{grid.x} * grid.y * grid.images * gpu.runtime().crowd(); };
  while (args.rows > 2 && blocks() <= gpu.runtime().multiprocessors()) {
    args.rows /= 2;
    grid.y = divide_up(image.shape.height, args.rows * kResponseThreadsDown);
  }
  const auto& kernels = args.plan.method == CornerMethod::harris ? kHarris : kShiTomasi;
  gpu.launch(kernels[size_of(image.type) / 2], grid, args);
}

}  // namespace

void GpuBackend::respond(const ImageView& image, const MutableImageView& out,
                         const ResponsePlan& plan, ArrayArg<u32> greatest,
                         PlaneArg<const u8> mask) {
  if (plan.size == 3 && plan.block == 3) {
    respond_3x3(gpu_, image,
                {gpu_.plane<const u8>(image), gpu_.plane<float>(out), plan, greatest, mask,
                 kMaxResponseRows});
  } else if (image.type == PixelType::u8) {
    constexpr std::array kKernels{"response_3", "response_5", "response_7"};
    gpu_.launch(kKernels[plan.size / 2 - 1], tiles_of(image.shape),
                AnyResponseArgs{gpu_.plane<const u8>(image), gpu_.plane<float>(out), plan, greatest,
                                mask, kTileHeight});
  } else {
    const PixelType type = sobel_type(plan.size, image.type);
    const MutableImageView gx = workspace().take_image(type, image.shape);
    const MutableImageView gy = workspace().take_image(type, image.shape);
    sobel(image, gx, gy, {plan.size});
    respond_to_terms(gpu_, std::array<ImageView, 2>{gx, gy}, out, plan, greatest, mask);
  }
}

void GpuBackend::corner_response(const ImageView& image, const MutableImageView& out,
                                 const ResponsePlan& plan) {
  respond(image, out, plan, {}, {});
}

}  // namespace keenpoint::gpu
