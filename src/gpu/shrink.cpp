#include "gpu/kernels/shrink.h"
#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::shrink(const ImageView& image, const MutableImageView& out, ShrinkMode mode) {
  const Shape shape = out.shape;
  gpu_.launch("shrink_image",
              {divide_up<u32>(shape.width * shape.channels, ShrinkArgs::kThreads),
               std::min<u32>(shape.height, kMaxBlocksDown), static_cast<u32>(shape.batch)},
              ShrinkArgs{gpu_.plane<const u8>(image), gpu_.plane<u8>(out), image.type, out.type,
                         size_of(image.type), size_of(out.type), shape.channels, mode});
}

}  // namespace keenpoint::gpu
