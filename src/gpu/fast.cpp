#include "gpu/fast.h"

#include "gpu/backend.h"
#include "gpu/kernels/fast.h"
#include "gpu/peaks.h"
#include "gpu/selection.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

Marked mark_fast(const Launcher& gpu, const ImageView& image, const FastPlan& plan,
                 const MarksArg& marks) {
  if (image.type != PixelType::u8) {
    const MutableImageView map = gpu.padded_image(PixelType::f32, image.shape);
    gpu.launch(image.type == PixelType::u16 ? "fast_score_u16" : "fast_score_f32",
               tiles_of(image.shape),
               FastScoreArgs{gpu.plane<const u8>(image), gpu.plane<float>(map), plan});
    const PeakPlan maxima{plan.suppress, plan.ties,
                          rules::order_of(plan.suppress != 0 ? 0 : kNoCorner), 1};
    return mark_peaks(gpu, map, maxima, {}, marks);
  }
  const MutableImageView scores = gpu.padded_image(PixelType::u8, image.shape);
  gpu.launch("fast_mark", tiles_of(image.shape),
             FastArgs{gpu.plane<const u8>(image), gpu.plane<u8>(scores), marks, plan});
  return {scores, most_peaks(image.shape, plan.suppress, plan.ties)};
}

void GpuBackend::fast(const ImageView& image, const FastPlan& plan, const SelectionPlan& selection,
                      const PointSink& sink) {
  const Pyramid pyramid(gpu_, image, selection.levels);
  const auto mark = [&](int level, const MarksArg& marks) {
    return mark_fast(gpu_, pyramid.pixels(level), plan, marks);
  };
  select(gpu_, selection, sink, mark).deliver();
}

}  // namespace keenpoint::gpu
