#include "keenpoint/fast.h"

#include "core/detection.h"

namespace keenpoint {

void fast(Context& context, const ImageView& image, const PointsOutput& out,
          const FastOptions& options) {
  const Check check("fast");
  check.image("image", image, {PixelType::u8}, {1, 3, 4});
  check.range("threshold", options.threshold, 0, 255);
  const FastPlan plan{options.threshold, options.nms ? 1 : 0, plan_ties(check, options.ties)};

  Call call(context, check);
  const Detection detection(call, check, "image", image, options.selection, out, options.color);
  call.backend().fast(detection.image, plan, detection.selection, detection.sink);
  call.finish();
}

Keypoints fast(const ImageView& image, const FastOptions& options) {
  return detect_by_default(fast, image, options);
}

}  // namespace keenpoint
