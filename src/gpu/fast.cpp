#include "gpu/kernels/fast.h"
#include "gpu/backend.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {

void GpuBackend::fast(const ImageView& image, const FastPlan& plan, const SelectionPlan& selection,
                      const PointSink& sink) {
  const MutableImageView scores = workspace().take_image(PixelType::u8, image.shape);
  const MarksArg marks = make_marks(gpu_, image.shape, selection);
  gpu_.launch("fast_mark", tiles_of(image.shape),
              FastArgs{gpu_.plane<const u8>(image), gpu_.plane<u8>(scores), marks, plan});
  select(gpu_, marks, scores, most_peaks(image.shape, plan.suppress, plan.ties), selection, sink).deliver();
}

}  // namespace keenpoint::gpu
