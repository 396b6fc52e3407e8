#include "keenpoint/fast.h"

#include <cmath>

#include "core/detection.h"
#include "core/fast_plan.h"
#include "rules/selection.h"

namespace keenpoint {
namespace {

bool is_float(PixelType type) { return working_type(type) == PixelType::f32; }

void check_threshold(const Check& check, Check::Name name, double threshold, PixelType type) {
  check.range(name, threshold, 0, is_float(type) ? INFINITY : static_cast<double>(white_of(type)));
  if (!is_float(type) && threshold != std::floor(threshold)) {
    check.refuse(name, threshold, concat("a whole number, for ", name_of(type), " pixels"));
  }
}

}  // namespace

FastPlan plan_fast(const Check& check, PixelType type, const FastOptions& options) {
  check_threshold(check, "threshold", options.threshold, type);
  const double threshold = lowest_threshold(check, options.threshold, options.selection);
  check_threshold(check, "fallback_threshold", threshold, type);
  return {is_float(type) ? 0 : static_cast<int>(threshold), static_cast<float>(threshold),
          options.nms ? 1 : 0, plan_ties(check, options.ties)};
}

s32 fast_floor(PixelType type, double threshold) {
  return rules::order_of(static_cast<float>(is_float(type) ? threshold : threshold - 1));
}

void fast(Context& context, const ImageView& image, const PointsOutput& out,
          const FastOptions& options) {
  const Check check("fast");
  check.picture("image", image);
  Call call(context, check);
  const FastPlan plan = plan_fast(check, image.type, options);

  Detection detection(call, check, image, options, kFastMargin, out);
  detection.set_strong_floor(fast_floor(image.type, options.threshold));
  call.backend().fast(detection.image, plan, detection.selection, detection.sink);
  call.finish();
}

Keypoints fast(const ImageView& image, const FastOptions& options) {
  return detect_by_default(fast, image, options);
}

}  // namespace keenpoint
