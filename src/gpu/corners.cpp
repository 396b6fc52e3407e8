#include "gpu/backend.h"
#include "gpu/kernels/response.h"
#include "gpu/peaks.h"
#include "gpu/selection.h"

namespace keenpoint::gpu {
namespace {

// A quality's floor is known only once every response is, so it needs the map.
bool has_one_kernel(PixelType type, const CornerPlan& plan) {
  return type == PixelType::u8 && plan.response.size == 3 && plan.response.block == 3 &&
         plan.quality == 0;
}

}  // namespace

void GpuBackend::corners(const ImageView& image, const CornerPlan& plan,
                         const SelectionPlan& selection, const PointSink& sink) {
  const bool is_relative = plan.quality > 0;
  // One for each level of each image.
  const ArrayArg<u32> greatest =
      is_relative ? gpu_.zeros(selection.levels.size(), image.shape.batch) : ArrayArg<u32>{};
  const Pyramid pyramid(gpu_, image, selection.levels);
  const auto mark = [&](int level, const MarksArg& marks) -> Marked {
    const ImageView pixels = pyramid.pixels(level);
    const MutableImageView responses = gpu_.padded_image(PixelType::f32, pixels.shape);
    if (has_one_kernel(pixels.type, plan)) {
      const bool is_harris = plan.response.method == CornerMethod::harris;
      gpu_.launch(is_harris ? "response_mark_harris" : "response_mark_shi_tomasi",
                  tiles_of(pixels.shape),
                  MarkCornersArgs{gpu_.plane<const u8>(pixels), gpu_.plane<float>(responses),
                                  plan.response, plan.peaks, marks});
      return {responses, most_peaks(pixels.shape, plan.peaks.radius, plan.peaks.ties)};
    }
    const RelativeFloor floor{greatest.after(level), plan.quality};
    respond(pixels, responses, plan.response, floor.greatest,
            is_relative ? marks.mask : PlaneArg<const u8>{});
    return mark_peaks(gpu_, responses, plan.peaks, floor, marks);
  };
  select(gpu_, selection, sink, mark).deliver();
}

}  // namespace keenpoint::gpu
