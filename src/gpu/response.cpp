#include <array>
#include <type_traits>

#include "gpu/backend.h"
#include "gpu/kernels/response.h"
#include "gpu/structure_tensor.h"

namespace keenpoint::gpu {

void GpuBackend::respond(const ImageView& image, const MutableImageView& out,
                         const ResponsePlan& plan, ArrayArg<u32> greatest,
                         PlaneArg<const u8> mask) {
  if (image.type != PixelType::u8) {
    const PixelType type = sobel_type(plan.size, image.type);
    const MutableImageView gx = workspace().take_image(type, image.shape);
    const MutableImageView gy = workspace().take_image(type, image.shape);
    sobel(image, gx, gy, {plan.size});
    respond_to_terms(gpu_, std::array<ImageView, 2>{gx, gy}, out, plan, greatest, mask);
    return;
  }
  const auto launch = [&]<typename Args>(std::type_identity<Args>, const char* kernel) {
    gpu_.launch(kernel, tiles_of(image.shape),
                Args{gpu_.plane<const u8>(image), gpu_.plane<float>(out), plan, greatest, mask});
  };
  if (plan.size == 3 && plan.block == 3) {
    launch(std::type_identity<Response3x3Args>(),
           plan.method == CornerMethod::harris ? "response_harris_3x3" : "response_shi_tomasi_3x3");
  } else {
    constexpr std::array kKernels{"response_3", "response_5", "response_7"};
    launch(std::type_identity<AnyResponseArgs>(), kKernels[plan.size / 2 - 1]);
  }
}

void GpuBackend::corner_response(const ImageView& image, const MutableImageView& out,
                                 const ResponsePlan& plan) {
  respond(image, out, plan, {}, {});
}

}  // namespace keenpoint::gpu
