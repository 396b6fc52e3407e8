#include "keenpoint/corners.h"

#include <algorithm>
#include <limits>

#include "core/detection.h"
#include "core/response_plan.h"
#include "rules/selection.h"

namespace keenpoint {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

ResponsePlan plan_response(const Check& check, PixelType type, const ResponseOptions& options) {
  check.one_of("size", options.size, {3, 5, 7});
  const double white = white_of(type);
  const double unit = 1 / (white * options.block * (1 << (options.size - 1)));
  const double squared = unit * unit;
  const double scale = options.method == CornerMethod::harris ? squared * squared : squared;
  ResponsePlan plan =
      plan_response(check, options.method, options.block, options.k, scale, options.threshold);
  plan.size = options.size;
  return plan;
}

void find_corners(const Check& check, CornerMethod method, Context& context, const ImageView& image,
                  const PointsOutput& out, const CornerOptions& options) {
  Call call(context, check);
  check.picture("image", image);
  check.range("quality", options.quality, 0, 1);
  const double threshold = options.threshold.value_or(0);
  check.range("threshold", threshold, 0, kInfinity);
  ResponseOptions response{method, options.block, options.size, options.k};
  // A NaN then becomes 0, which is no corner and beats none.
  if (working_type(image.type) == PixelType::f32) response.threshold = 0;
  const CornerPlan plan{.response = plan_response(check, image.type, response),
                        .peaks = {1, plan_ties(check, options.ties),
                                  rules::order_of(static_cast<float>(threshold)), 1},
                        .quality = options.threshold ? 0 : static_cast<float>(options.quality)};

  Detection detection(call, check, "image", image, options.selection, out, options.color);
  detection.selection.ranked = true;
  detection.selection.border = std::max(detection.selection.border, 1);
  call.backend().corners(detection.image, plan, detection.selection, detection.sink);
  call.finish();
}

}  // namespace

void corner_response(Context& context, const ImageView& image, const MutableImageView& out,
                     const ResponseOptions& options) {
  const Check check("corner_response");
  Call call(context, check);
  check.picture("image", image);
  const ResponsePlan plan = plan_response(check, image.type, options);
  check.output("out", out, PixelType::f32, grey_shape(image.shape));
  check.apart("out", out, "image", image);

  call.backend().corner_response(call.grey_input("image", image, options.color),
                                 call.output("out", out), plan);
  call.finish();
}

Image corner_response(const ImageView& image, const ResponseOptions& options) {
  return map_by_default(
      "corner_response", "image", image, PixelType::f32,
      [&](Context& context, const Image& out) { corner_response(context, image, out, options); });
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
