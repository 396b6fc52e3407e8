#include "keenpoint/corners.h"

#include <algorithm>
#include <limits>

#include "core/detection.h"
#include "keenpoint/limits.h"
#include "rules/selection.h"

namespace keenpoint {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

ResponsePlan plan_response(const Check& check, const ResponseOptions& options) {
  check.choice("method", options.method, CornerMethod::shi_tomasi);
  check.range("block", options.block, 1, kMaxBlock);
  check.one_of("size", options.size, {3, 5, 7});
  check.range("k", options.k, 0, 1);
  check.number("threshold", options.threshold.value_or(0));

  const double unit = 1.0 / (255 * options.block * (1 << (options.size - 1)));
  const double squared = unit * unit;
  const double scale = options.method == CornerMethod::harris ? squared * squared : squared / 2;
  return {.method = options.method,
          .size = options.size,
          .block = options.block,
          .k = static_cast<float>(options.k),
          .scale = static_cast<float>(scale),
          .floor = static_cast<float>(options.threshold.value_or(-kInfinity))};
}

void find_corners(const Check& check, CornerMethod method, Context& context, const ImageView& image,
                  const PointsOutput& out, const CornerOptions& options) {
  Call call(context, check);
  check.image("image", image, {PixelType::u8}, {1, 3, 4});
  check.range("quality", options.quality, 0, 1);
  const double threshold = options.threshold.value_or(0);
  check.range("threshold", threshold, 0, kInfinity);
  const CornerPlan plan{
      .response = plan_response(check, {method, options.block, options.size, options.k}),
      .peaks = {1, plan_ties(check, options.ties), rules::order_of(static_cast<float>(threshold)),
                1},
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
  check.image("image", image, {PixelType::u8}, {1, 3, 4});
  const ResponsePlan plan = plan_response(check, options);
  check.output("out", out, PixelType::f32, grey_shape(image.shape));
  check.apart("out", out, "image", image);

  call.backend().corner_response(call.grey_input("image", image, options.color),
                                 call.output("out", out), plan);
  call.finish();
}

Image corner_response(const ImageView& image, const ResponseOptions& options) {
  Check("corner_response").view("image", image);
  Image out(PixelType::f32, grey_shape(image.shape), image.device());
  run_by_default(image, [&](Context& context) { corner_response(context, image, out, options); });
  return out;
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
