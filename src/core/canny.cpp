// Canny, whole and in stages.

#include "keenpoint/canny.h"

#include <algorithm>
#include <cmath>

#include "core/call.h"
#include "keenpoint/edge_stages.h"

namespace keenpoint {
namespace {

GradientPlan plan_gradient(const Check& check, const ImageView& image, int size, Norm norm) {
  check.picture("image", image);
  check.one_of("size", size, {3, 5, 7});
  check.choice("norm", norm, Norm::l2);
  return {size, norm};
}

template <typename ToLimit>
EdgeLimits plan_limits(const Check& check, double low, double high, const ToLimit& to_limit) {
  check.number("low", low);
  check.number("high", high);
  return {to_limit(std::min(low, high)), to_limit(std::max(low, high))};
}

// A ridge's magnitude is above 0 and its length is below `longest`, so the clamps change no result.
Limit from_sobel_units(double threshold, PixelType type, GradientPlan plan) {
  const bool is_u8 = type == PixelType::u8;
  const double longest = is_u8 ? 32767 : 1 << 26;
  const double length = std::max(is_u8 && plan.size == 7 ? threshold / 16 : threshold, 0.0);
  const auto magnitude = [&](double side) { return plan.norm == Norm::l2 ? side * side : side; };
  return {static_cast<s64>(magnitude(std::min(length, longest))),
          static_cast<float>(magnitude(length))};
}

// The least value of a type is never a ridge, so this clamp changes no result either.
Limit from_magnitude_units(double threshold, PixelType type) {
  const s64 most = type == PixelType::s32 ? INT32_MAX : INT64_MAX;
  const double whole = std::max(std::floor(threshold), static_cast<double>(-most - 1));
  return {whole < static_cast<double>(most) ? static_cast<s64>(whole) : most,
          static_cast<float>(threshold)};
}

CannyPlan plan_canny(const Check& check, const ImageView& image, const CannyOptions& options) {
  const GradientPlan plan = plan_gradient(check, image, options.size, options.norm);
  return {plan, plan_limits(check, options.low, options.high, [&](double threshold) {
            return from_sobel_units(threshold, image.type, plan);
          })};
}

EdgeLimits plan_classes(const Check& check, const ImageView& magnitude, const ImageView& sector,
                        const EdgeClassOptions& options) {
  check.image("magnitude", magnitude, {PixelType::s32, PixelType::s64, PixelType::f32});
  check.image("sector", sector, {PixelType::u8});
  check.same_shape("sector", sector.shape, magnitude.shape);
  return plan_limits(check, options.low, options.high, [&](double threshold) {
    return from_magnitude_units(threshold, magnitude.type);
  });
}

}  // namespace

void canny(Context& context, const ImageView& image, const MutableImageView& out,
           const CannyOptions& options) {
  const Check check("canny");
  Call call(context, check);
  const CannyPlan plan = plan_canny(check, image, options);
  check.output("out", out, PixelType::u8, grey_shape(image.shape));
  check.apart("out", out, "image", image);

  call.backend().canny(call.colour_input("image", image), call.output("out", out), plan);
  call.finish();
}

Image canny(const ImageView& image, const CannyOptions& options) {
  plan_canny(Check("canny"), image, options);
  return map_by_default(image, PixelType::u8, [&](Context& context, const Image& out) {
    canny(context, image, out, options);
  });
}

void gradient(Context& context, const ImageView& image, const MutableImageView& magnitude,
              const MutableImageView& sector, const GradientOptions& options) {
  const Check check("gradient");
  const GradientPlan plan = plan_gradient(check, image, options.size, options.norm);
  check.output("magnitude", magnitude, magnitude_type(image.type), grey_shape(image.shape));
  check.output("sector", sector, PixelType::u8, grey_shape(image.shape));
  check.apart("magnitude", magnitude, "image", image);
  check.apart("sector", sector, "image", image);
  check.apart("sector", sector, "magnitude", magnitude);

  Call call(context, check);
  call.backend().gradient(call.colour_input("image", image), call.output("magnitude", magnitude),
                          call.output("sector", sector), plan);
  call.finish();
}

PolarGradient gradient(const ImageView& image, const GradientOptions& options) {
  plan_gradient(Check("gradient"), image, options.size, options.norm);
  const Shape shape = grey_shape(image.shape);
  PolarGradient out{Image(magnitude_type(image.type), shape, image.device()),
                    Image(PixelType::u8, shape, image.device())};
  run_by_default(image, [&](Context& context) {
    gradient(context, image, out.magnitude, out.sector, options);
  });
  return out;
}

void edge_classes(Context& context, const ImageView& magnitude, const ImageView& sector,
                  const MutableImageView& out, const EdgeClassOptions& options) {
  const Check check("edge_classes");
  Call call(context, check);
  const EdgeLimits limits = plan_classes(check, magnitude, sector, options);
  check.output("out", out, PixelType::u8, magnitude.shape);
  check.apart("out", out, "magnitude", magnitude);
  check.apart("out", out, "sector", sector);

  call.backend().edge_classes(call.input("magnitude", magnitude), call.input("sector", sector),
                              call.output("out", out), limits);
  call.finish();
}

Image edge_classes(const ImageView& magnitude, const ImageView& sector,
                   const EdgeClassOptions& options) {
  plan_classes(Check("edge_classes"), magnitude, sector, options);
  return map_by_default(magnitude, PixelType::u8, [&](Context& context, const Image& out) {
    edge_classes(context, magnitude, sector, out, options);
  });
}

void hysteresis(Context& context, const ImageView& classes, const MutableImageView& out) {
  const Check check("hysteresis");
  check.image("classes", classes, {PixelType::u8});
  check.output("out", out, PixelType::u8, classes.shape);
  check.apart("out", out, "classes", classes);

  Call call(context, check);
  call.backend().hysteresis(call.input("classes", classes), call.output("out", out));
  call.finish();
}

Image hysteresis(const ImageView& classes) {
  Check("hysteresis").image("classes", classes, {PixelType::u8});
  return map_by_default(classes, PixelType::u8, [&](Context& context, const Image& out) {
    hysteresis(context, classes, out);
  });
}

}  // namespace keenpoint
