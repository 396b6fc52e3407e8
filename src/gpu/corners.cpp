#include "gpu/backend.h"
#include "gpu/peaks.h"

namespace keenpoint::gpu {

void GpuBackend::corners(const ImageView& image, const CornerPlan& plan,
                         const SelectionPlan& selection, const PointSink& sink) {
  // Rows are padded, so that every one takes wide accesses.
  Shape padded = image.shape;
  padded.width = round_up(padded.width, 4);
  MutableImageView responses = workspace().take_image(PixelType::f32, padded);
  responses.shape = image.shape;

  const bool is_relative = plan.quality > 0;
  const RelativeFloor floor{is_relative ? gpu_.zeros(1, image.shape.batch) : ArrayArg<u32>{},
                            plan.quality};
  respond(image, responses, plan.response, floor.greatest,
          gpu_.mask(is_relative ? selection.mask : std::nullopt));
  list_peaks(gpu_, responses, plan.peaks, floor, selection, sink).deliver();
}

}  // namespace keenpoint::gpu
