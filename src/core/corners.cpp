#include "keenpoint/corners.h"

#include <limits>

#include "core/detection.h"
#include "core/response_plan.h"
#include "rules/selection.h"

namespace keenpoint {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

ResponsePlan plan_map(const Check& check, const ImageView& image, const ResponseOptions& options) {
  check.picture("image", image);
  return plan_response(check, image.type, options);
}

void find_corners(const Check& check, CornerMethod method, Context& context, const ImageView& image,
                  const PointsOutput& out, const CornerOptions& options) {
  Call call(context, check);
  check.picture("image", image);
  check.range("quality", options.quality, 0, 1);
  const auto quality = options.threshold ? 0 : static_cast<float>(options.quality);
  // A quality's threshold is not known yet, so none stands in its way.
  const double threshold = options.threshold.value_or(quality > 0 ? kInfinity : 0);
  check.range("threshold", threshold, 0, kInfinity);
  const double lowest = lowest_threshold(check, threshold, options.selection);
  check.range("fallback_threshold", lowest, 0, kInfinity);
  ResponseOptions response{method, options.block, options.size, options.k};
  // A NaN then becomes 0, which is no corner and beats none.
  if (working_type(image.type) == PixelType::f32) response.threshold = 0;
  const CornerPlan plan{
      .response = plan_response(check, image.type, response),
      .peaks = {1, plan_ties(check, options.ties), rules::order_of(static_cast<float>(lowest)), 1},
      .quality = quality};

  Detection detection(call, check, image, options, 1, out);
  detection.selection.ranked = true;
  detection.set_strong_floor(rules::order_of(static_cast<float>(threshold)));
  call.backend().corners(detection.image, plan, detection.selection, detection.sink);
  call.finish();
}

}  // namespace

void corner_response(Context& context, const ImageView& image, const MutableImageView& out,
                     const ResponseOptions& options) {
  const Check check("corner_response");
  Call call(context, check);
  const ResponsePlan plan = plan_map(check, image, options);
  check.output("out", out, PixelType::f32, grey_shape(image.shape));
  check.apart("out", out, "image", image);

  call.backend().corner_response(call.grey_input("image", image, options.color),
                                 call.output("out", out), plan);
  call.finish();
}

Image corner_response(const ImageView& image, const ResponseOptions& options) {
  plan_map(Check("corner_response"), image, options);
  return map_by_default(image, PixelType::f32, [&](Context& context, const Image& out) {
    corner_response(context, image, out, options);
  });
}

void harris(Context& context, const ImageView& image, const PointsOutput& out,
            const CornerOptions& options) {
  find_corners(Check("harris"), CornerMethod::harris, context, image, out, options);
}

Keypoints harris(const ImageView& image, const CornerOptions& options) {
  return detect_by_default(harris, image, options);
}

void shi_tomasi(Context& context, const ImageView& image, const PointsOutput& out,
                const CornerOptions& options) {
  find_corners(Check("shi_tomasi"), CornerMethod::shi_tomasi, context, image, out, options);
}

Keypoints shi_tomasi(const ImageView& image, const CornerOptions& options) {
  return detect_by_default(shi_tomasi, image, options);
}

}  // namespace keenpoint
