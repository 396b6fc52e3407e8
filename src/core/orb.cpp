#include "keenpoint/orb.h"

#include <algorithm>
#include <span>

#include "core/detection.h"
#include "core/fast_plan.h"
#include "core/response_plan.h"
#include "rules/orb.h"

namespace keenpoint {
namespace {

constexpr int kDefaultPoints = 1000;
constexpr int kDefaultBorder = 31;

void check_image(const Check& check, const ImageView& image) {
  check.image("image", image, {PixelType::u8}, {1, 3, 4});
}

// How many of the allowed levels the points use, as far as the host can tell.
int levels_in_use(const Check& check, ArrayView<const s32> level, int allowed) {
  check.range("levels", allowed, 1, kMaxLevels);
  if (level.size == 0) return 1;
  if (!level.data.device.is_cpu()) return allowed;
  const auto [lowest, highest] =
      std::ranges::minmax(std::span(level.data.as<const s32>(), level.size));
  check.range("a point's level", lowest, 0, allowed - 1);
  check.range("a point's level", highest, 0, allowed - 1);
  return highest + 1;
}

void check_arrays(const Check& check, const ImageView& image, const OrbPoints& points,
                  const OrbDescriptions& out) {
  const std::size_t size = points.xy.size;
  check.points("points.xy", points.xy, image.shape.batch);
  if (points.level.size > 0) check.array("points.level", points.level, size);
  if (points.angle.size > 0) check.array("points.angle", points.angle, size);
  const auto check_output = [&](Check::Name name, auto array, std::size_t expected) {
    check.array(name, array, expected);
    check.apart(name, array, "image", image);
    check.apart(name, array, "points.xy", points.xy);
    check.apart(name, array, "points.level", points.level);
    check.apart(name, array, "points.angle", points.angle);
  };
  check_output("out.binary_descriptors", out.binary_descriptors, size * kBinaryDescriptorSize);
  if (out.angle.size > 0) check_output("out.angle", out.angle, size);
  check.apart("out.angle", out.angle, "out.binary_descriptors", out.binary_descriptors);
}

}  // namespace

void orb(Context& context, const ImageView& image, const PointsOutput& out,
         const OrbOptions& options) {
  const Check check("orb");
  check_image(check, image);
  Call call(context, check);
  FastOptions corners{options.threshold, true,           options.ties, options.selection,
                      options.color,     options.levels, options.scale};
  corners.selection.max_points = options.selection.max_points.value_or(kDefaultPoints);
  corners.selection.border = options.selection.border.value_or(kDefaultBorder);
  const OrbPlan plan{plan_fast(check, image.type, corners),
                     plan_response(check, image.type, {.block = rules::kOrbBlock})};

  Detection detection(call, check, image, corners, rules::kOrbReach + 1, out);
  detection.set_strong_floor(fast_floor(image.type, options.threshold));
  for (const Field field : {kLevel, kAngle, kBinaryDescriptors}) detection.sink.offer(field);
  call.backend().orb(detection.image, plan, detection.selection, detection.sink);
  call.finish();
}

Keypoints orb(const ImageView& image, const OrbOptions& options) {
  return detect_by_default(orb, image, options);
}

void describe_orb(Context& context, const ImageView& image, const OrbPoints& points,
                  const OrbDescriptions& out, const DescribeOrbOptions& options) {
  const Check check("describe_orb");
  check_image(check, image);
  check.choice("color", options.color, ColorOrder::bgr);
  check_arrays(check, image, points, out);
  Call call(context, check);
  const Levels levels(check, image.shape, levels_in_use(check, points.level, options.levels),
                      options.scale, 1);
  if (points.xy.size == 0) return;

  const ImageView grey = call.grey_input("image", image, options.color);
  const OrbPoints input{call.input("points.xy", points.xy),
                        call.input("points.level", points.level),
                        call.input("points.angle", points.angle)};
  call.backend().describe_orb(grey, levels.all(), input,
                              {call.output("out.binary_descriptors", out.binary_descriptors),
                               call.output("out.angle", out.angle)});
  call.finish();
}

Keypoints describe_orb(const ImageView& image, Keypoints points,
                       const DescribeOrbOptions& options) {
  Check("describe_orb").single("image", image);
  std::vector<float> angle(points.size());
  points.binary_descriptors.resize(points.size() * kBinaryDescriptorSize);
  describe_orb(default_context(image.device()), image, {points.xy, points.level, points.angle},
               {points.binary_descriptors, angle}, options);
  points.angle = std::move(angle);
  return points;
}

}  // namespace keenpoint
