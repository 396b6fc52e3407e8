#include "gpu/kernels/refine.h"

#include <array>

#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::refine(const ImageView& image, const RefinePlan& plan, ArrayView<const Point> xy,
                        ArrayView<Point> out) {
  static_assert(2 * kMaxRefineRadius < RefineArgs::kThreads);
  constexpr std::array kKernels{"refine_u8", "refine_u16", "refine_f32"};
  const int batch = image.shape.batch;
  const auto each = static_cast<u32>(xy.size / batch);
  gpu_.launch(kKernels[size_of(image.type) / 2], blocks_for(each, batch),
              RefineArgs{gpu_.plane<const u8>(image), gpu_.shares<const float>(xy, batch),
                         gpu_.shares<float>(out, batch), each, plan});
}

}  // namespace keenpoint::gpu
