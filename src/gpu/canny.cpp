#include "gpu/kernels/canny.h"

#include <array>

#include "gpu/backend.h"

namespace keenpoint::gpu {

void GpuBackend::canny(const ImageView& image, const MutableImageView& out, const CannyPlan& plan) {
  constexpr std::array kL1Kernels{"canny_3_l1", "canny_5_l1", "canny_7_l1"};
  constexpr std::array kL2Kernels{"canny_3_l2", "canny_5_l2", "canny_7_l2"};
  const Grid tiles = tiles_of(image.shape);
  const std::size_t count = std::size_t{tiles.x} * tiles.y * kSquaresAcross * kSquaresDown;
  const SquaresArg squares{gpu_.scratch<u8>(count, image.shape.batch),
                           gpu_.scratch<u32>(count, image.shape.batch),
                           static_cast<int>(tiles.x) * kSquaresAcross};

  gpu_.launch((plan.norm == Norm::l1 ? kL1Kernels : kL2Kernels)[plan.size / 2 - 1], tiles,
              ClassifyArgs{gpu_.plane<const u8>(image), squares, plan});
  gpu_.launch("canny_join", tiles, JoinArgs{squares});
  gpu_.launch("canny_write", tiles, WriteEdgesArgs{squares, gpu_.plane<u8>(out)});
}

}  // namespace keenpoint::gpu
