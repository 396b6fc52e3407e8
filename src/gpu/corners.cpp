#include "gpu/backend.h"
#include "gpu/peaks.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {

void GpuBackend::corners(const ImageView& image, const CornerPlan& plan,
                         const SelectionPlan& selection, const PointSink& sink) {
  const bool is_relative = plan.quality > 0;
  // One for each level of each image.
  const ArrayArg<u32> greatest =
      is_relative ? gpu_.zeros(selection.levels.size(), image.shape.batch) : ArrayArg<u32>{};
  const Pyramid pyramid(gpu_, image, selection.levels);
  const auto mark = [&](int level, const MarksArg& marks) {
    const ImageView pixels = pyramid.pixels(level);
    const MutableImageView responses = gpu_.padded_image(PixelType::f32, pixels.shape);
    const RelativeFloor floor{greatest.after(level), plan.quality};
    respond(pixels, responses, plan.response, floor.greatest,
            is_relative ? marks.mask : PlaneArg<const u8>{});
    return mark_peaks(gpu_, responses, plan.peaks, floor, marks);
  };
  select(gpu_, selection, sink, mark).deliver();
}

}  // namespace keenpoint::gpu
