#include "keenpoint/peaks.h"

#include <algorithm>
#include <cmath>

#include "core/detection.h"
#include "keenpoint/limits.h"
#include "rules/selection.h"

namespace keenpoint {
namespace {

PeakPlan plan_peaks(const Check& check, const ImageView& scores, int radius, Ties ties) {
  check.image("scores", scores, {PixelType::u8, PixelType::f32});
  check.range("radius", radius, 0, kMaxSide);
  const int whole_image = std::max(scores.shape.width, scores.shape.height) - 1;
  return {std::min(radius, whole_image), plan_ties(check, ties), kNoScore};
}

s32 floor_for(PixelType type, double threshold) {
  if (type == PixelType::f32) return rules::order_of(static_cast<float>(threshold));
  return static_cast<s32>(std::clamp(std::floor(threshold), -1.0, 255.0));
}

}  // namespace

void nms(Context& context, const ImageView& scores, const MutableImageView& out,
         const NmsOptions& options) {
  const Check check("nms");
  const PeakPlan plan = plan_peaks(check, scores, options.radius, options.ties);
  check.output("out", out, scores.type, scores.shape);
  check.apart("out", out, "scores", scores);

  Call call(context, check);
  call.backend().nms(call.input("scores", scores), call.output("out", out), plan);
  call.finish();
}

Image nms(const ImageView& scores, const NmsOptions& options) {
  Check("nms").view("scores", scores);
  Image out(scores.type, scores.shape, scores.device());
  run_by_default(scores, [&](Context& context) { nms(context, scores, out, options); });
  return out;
}

void peaks(Context& context, const ImageView& scores, const PointsOutput& out,
           const PeakOptions& options) {
  const Check check("peaks");
  Call call(context, check);
  PeakPlan plan = plan_peaks(check, scores, options.radius, options.ties);
  check.number("threshold", options.threshold);
  plan.floor = floor_for(scores.type, options.threshold);

  const Detection detection(call, check, "scores", scores, options.selection, out);
  call.backend().peaks(detection.image, plan, detection.selection, detection.sink);
  call.finish();
}

Keypoints peaks(const ImageView& scores, const PeakOptions& options) {
  return detect_by_default(peaks, scores, options);
}

}  // namespace keenpoint
