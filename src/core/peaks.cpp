#include "keenpoint/peaks.h"

#include "core/detection.h"

namespace keenpoint {
namespace {

void check_scores(const Check& check, const ImageView& scores) {
  using enum PixelType;
  check.image("scores", scores, {u8, u16, s16, f16, bf16, f32});
}

PeakPlan plan_nms(const Check& check, const ImageView& scores, const NmsOptions& options) {
  check_scores(check, scores);
  return plan_peaks(check, scores.type, scores.shape, options.radius, options.ties, options.rounds,
                    std::nullopt);
}

}  // namespace

void nms(Context& context, const ImageView& scores, const MutableImageView& out,
         const NmsOptions& options) {
  const Check check("nms");
  const PeakPlan plan = plan_nms(check, scores, options);
  check.output("out", out, scores.type, scores.shape);
  check.apart("out", out, "scores", scores);

  Call call(context, check);
  call.backend().nms(call.input("scores", scores), call.output("out", out), plan);
  call.finish();
}

Image nms(const ImageView& scores, const NmsOptions& options) {
  plan_nms(Check("nms"), scores, options);
  return map_by_default(scores, scores.type, [&](Context& context, const Image& out) {
    nms(context, scores, out, options);
  });
}

void peaks(Context& context, const ImageView& scores, const PointsOutput& out,
           const PeakOptions& options) {
  const Check check("peaks");
  Call call(context, check);
  check_scores(check, scores);
  const PeakPlan plan =
      plan_peaks(check, scores.type, scores.shape, options.radius, options.ties, options.rounds,
                 lowest_threshold(check, options.threshold, options.selection));

  Listing listing(call, check, {{"scores", scores}}, scores.shape, Levels(scores.shape),
                  options.selection, out);
  listing.set_strong_floor(listed_floor(scores.type, options.threshold));
  call.backend().peaks(call.input("scores", scores), plan, listing.selection, listing.sink);
  call.finish();
}

Keypoints peaks(const ImageView& scores, const PeakOptions& options) {
  return detect_by_default(peaks, scores, options);
}

}  // namespace keenpoint
