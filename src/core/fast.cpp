#include "keenpoint/fast.h"

#include <cmath>

#include "core/detection.h"

namespace keenpoint {
namespace {

FastPlan plan_fast(const Check& check, PixelType type, const FastOptions& options) {
  const double threshold = options.threshold;
  const bool is_float = working_type(type) == PixelType::f32;
  check.range("threshold", threshold, 0, is_float ? INFINITY : static_cast<double>(white_of(type)));
  if (!is_float && threshold != std::floor(threshold)) {
    check.refuse("threshold", threshold, concat("a whole number, for ", name_of(type), " pixels"));
  }
  return {is_float ? 0 : static_cast<int>(threshold), static_cast<float>(threshold),
          options.nms ? 1 : 0, plan_ties(check, options.ties)};
}

}  // namespace

void fast(Context& context, const ImageView& image, const PointsOutput& out,
          const FastOptions& options) {
  const Check check("fast");
  check.picture("image", image);
  Call call(context, check);
  const FastPlan plan = plan_fast(check, image.type, options);

  const Detection detection(call, check, "image", image, options.selection, out, options.color);
  call.backend().fast(detection.image, plan, detection.selection, detection.sink);
  call.finish();
}

Keypoints fast(const ImageView& image, const FastOptions& options) {
  return detect_by_default(fast, image, options);
}

}  // namespace keenpoint
