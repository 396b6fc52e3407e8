#include "gpu/kernels/fast.h"
#include "gpu/backend.h"
#include "gpu/peaks.h"
#include "gpu/selection.h"
#include "rules/selection.h"

namespace keenpoint::gpu {

void GpuBackend::fast(const ImageView& image, const FastPlan& plan, const SelectionPlan& selection,
                      const PointSink& sink) {
  if (image.type != PixelType::u8) {
    const MutableImageView map = workspace().take_image(PixelType::f32, image.shape);
    gpu_.launch(image.type == PixelType::u16 ? "fast_score_u16" : "fast_score_f32",
                strips_of(image.shape),
                FastScoreArgs{gpu_.plane<const u8>(image), gpu_.plane<float>(map), plan});
    const PeakPlan maxima{plan.suppress, plan.ties,
                          rules::order_of(plan.suppress != 0 ? 0 : kNoCorner), 1};
    list_peaks(gpu_, map, maxima, {}, selection, sink).deliver();
    return;
  }
  const MutableImageView scores = workspace().take_image(PixelType::u8, image.shape);
  const MarksArg marks = make_marks(gpu_, image.shape, selection);
  gpu_.launch("fast_mark", tiles_of(image.shape),
              FastArgs{gpu_.plane<const u8>(image), gpu_.plane<u8>(scores), marks, plan});
  select(gpu_, marks, scores, most_peaks(image.shape, plan.suppress, plan.ties), selection, sink)
      .deliver();
}

}  // namespace keenpoint::gpu
