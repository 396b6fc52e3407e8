#include "keenpoint/canny.h"

#include <algorithm>
#include <cmath>

#include "core/call.h"

namespace keenpoint {
namespace {

// A ridge's magnitude is at least 1 and its length is below 32767, so the clamp changes no result.
s32 in_magnitude_units(double threshold, const CannyOptions& options) {
  const double length = std::clamp(options.size == 7 ? threshold / 16 : threshold, 0.0, 32767.0);
  return static_cast<s32>(options.norm == Norm::l2 ? length * length : length);
}

}  // namespace

void canny(Context& context, const ImageView& image, const MutableImageView& out,
           const CannyOptions& options) {
  const Check check("canny");
  check.image("image", image, {PixelType::u8}, {1, 3, 4});
  // Not turned to grey unasked, since OpenCV's Canny does something else with colour.
  if (image.shape.channels != 1)
    check.refuse("image.channels", image.shape.channels, "1, which to_grey gives");
  check.number("low", options.low);
  check.number("high", options.high);
  check.one_of("size", options.size, {3, 5, 7});
  check.choice("norm", options.norm, Norm::l2);
  check.output("out", out, PixelType::u8, image.shape);
  check.apart("out", out, "image", image);

  Call call(context, check);
  const auto [low, high] = std::minmax(options.low, options.high);
  const CannyPlan plan{options.size, options.norm, in_magnitude_units(low, options),
                       in_magnitude_units(high, options)};
  call.backend().canny(call.input("image", image), call.output("out", out), plan);
  call.finish();
}

Image canny(const ImageView& image, const CannyOptions& options) {
  Check("canny").view("image", image);
  Image out(PixelType::u8, image.shape, image.device());
  run_by_default(image, [&](Context& context) { canny(context, image, out, options); });
  return out;
}

}  // namespace keenpoint
