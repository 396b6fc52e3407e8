// Grey u8 pixels have one kernel up to the links within tiles. All others go through the stages.

#include "gpu/kernels/canny.h"

#include <array>

#include "gpu/backend.h"
#include "gpu/kernels/edges.h"
#include "keenpoint/edge_stages.h"

namespace keenpoint::gpu {
namespace {

// `link_tiles(tiles, squares)` launches the kernel that links each tile's edges.
template <typename LinkTiles>
void trace_edges(const Launcher& gpu, const MutableImageView& out, const LinkTiles& link_tiles) {
  const Grid tiles = tiles_of(out.shape);
  const std::size_t count = std::size_t{tiles.x} * tiles.y * kSquaresAcross * kSquaresDown;
  const SquaresArg squares{gpu.scratch<u8>(count, out.shape.batch),
                           gpu.scratch<u32>(count, out.shape.batch),
                           static_cast<int>(tiles.x) * kSquaresAcross};
  link_tiles(tiles, squares);
  gpu.launch("canny_join", tiles, JoinArgs{squares});
  gpu.launch("canny_write", tiles, WriteEdgesArgs{squares, gpu.plane<u8>(out)});
}

}  // namespace

void GpuBackend::canny(const ImageView& image, const MutableImageView& out, const CannyPlan& plan) {
  if (image.type != PixelType::u8 || image.shape.channels > 1) {
    const bool fits_s32 = image.type == PixelType::u16 && plan.norm == Norm::l1;
    const MutableImageView magnitude =
        workspace().take_image(fits_s32 ? PixelType::s32 : magnitude_type(image.type), out.shape);
    const MutableImageView sector = workspace().take_image(PixelType::u8, out.shape);
    gradient(image, magnitude, sector, plan);
    // The classes wait in the output, which is written only once they have all been read.
    edge_classes(magnitude, sector, out, plan.limits);
    hysteresis(out, out);
    return;
  }
  constexpr std::array kL1Kernels{"canny_3_l1", "canny_5_l1", "canny_7_l1"};
  constexpr std::array kL2Kernels{"canny_3_l2", "canny_5_l2", "canny_7_l2"};
  const char* const kernel = (plan.norm == Norm::l1 ? kL1Kernels : kL2Kernels)[plan.size / 2 - 1];
  trace_edges(gpu_, out, [&](Grid tiles, const SquaresArg& squares) {
    gpu_.launch(kernel, tiles,
                ClassifyArgs{gpu_.plane<const u8>(image), squares, plan.limits.low.as<s32>(),
                             plan.limits.high.as<s32>()});
  });
}

void GpuBackend::gradient(const ImageView& image, const MutableImageView& magnitude,
                          const MutableImageView& sector, const GradientPlan& plan) {
  constexpr std::array kPlainKernels{"edges_gradient_u8_3", "edges_gradient_u16_3",
                                     "edges_gradient_f32_3"};
  constexpr std::array kKernels{"edges_gradient_u8", "edges_gradient_u16", "edges_gradient_f32"};
  const bool is_plain = plan.size == 3 && image.shape.channels == 1;
  gpu_.launch((is_plain ? kPlainKernels : kKernels)[size_of(image.type) / 2],
              strips_of(image.shape),
              GradientArgs{.image = gpu_.plane<const u8>(image),
                           .channel_stride = image.strides.channel,
                           .channels = image.shape.channels,
                           .step = has_packed_rows(image) ? image.shape.channels : 1,
                           .magnitude = gpu_.plane<u8>(magnitude),
                           .sector = gpu_.plane<u8>(sector),
                           .writes_s64 = magnitude.type == PixelType::s64 ? 1 : 0,
                           .plan = plan});
}

void GpuBackend::edge_classes(const ImageView& magnitude, const ImageView& sector,
                              const MutableImageView& out, const EdgeLimits& limits) {
  const char* const whole =
      magnitude.type == PixelType::s32 ? "edges_classes_s32" : "edges_classes_s64";
  gpu_.launch(magnitude.type == PixelType::f32 ? "edges_classes_f32" : whole, strips_of(out.shape),
              EdgeClassArgs{gpu_.plane<const u8>(magnitude), gpu_.plane<const u8>(sector),
                            gpu_.plane<u8>(out), limits});
}

void GpuBackend::hysteresis(const ImageView& classes, const MutableImageView& out) {
  trace_edges(gpu_, out, [&](Grid tiles, const SquaresArg& squares) {
    gpu_.launch("canny_link", tiles, LinkArgs{gpu_.plane<const u8>(classes), squares});
  });
}

}  // namespace keenpoint::gpu
