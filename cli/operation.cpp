#include "operation.h"

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <utility>

#include "text.h"

namespace keenpoint::cli {
namespace {

using MaxSide = std::optional<int>;

constexpr Extras kOrbExtras{.level = true, .angle = true, .binary_descriptors = true};

Image grey_of(Context& context, const Image& image) {
  if (image.shape.channels == 1) return image;
  Image grey(image.type, {image.shape.width, image.shape.height});
  to_grey(context, image, grey);
  return grey;
}

Image shrunk(Context& context, const Image& image, MaxSide max_side) {
  const Shape shape = max_side ? shrunk_shape(image.shape, *max_side) : image.shape;
  if (shape == image.shape) return image;
  const bool keeps_type = image.type == PixelType::u8 || image.type == PixelType::u16;
  Image small(keeps_type ? image.type : PixelType::f32, shape);
  shrink(context, image, small);
  return small;
}

// The image's pixels to one of those that the detector sees, along x and along y.
std::pair<double, double> shrinkage_of(Shape shape, MaxSide max_side) {
  const Shape small = max_side ? shrunk_shape(shape, *max_side) : shape;
  return {1.0 * shape.width / small.width, 1.0 * shape.height / small.height};
}

Outcome outcome_of(Features features) {
  const Keypoints& points = features.points;
  const std::string kept =
      points.size() < points.found ? std::to_string(points.size()) + " of " : "";
  return {kept + count_of(points.found, "point"), std::move(features)};
}

Selection within(const Scene& scene, Selection selection) {
  selection.mask = scene.mask;
  if (scene.given != nullptr) selection.avoid = scene.given->xy;
  return selection;
}

// `find` takes a context and a scene, and returns points in the scene's coordinates.
template <typename Find>
Operation detector(const Request& request, double level_scale, const Find& find) {
  return {[=, &request](Context& context, const Scene& scene) {
    Keypoints points = find(context, scene);
    if (request.refines) refine(context, scene.pixels, points.xy, points.xy, request.refining);
    const auto [along_x, along_y] = shrinkage_of(scene.pixels.shape, request.max_side);
    return outcome_of({std::move(points), (along_x + along_y) / 2, level_scale});
  }};
}

// As with SuperPoint's own `max_side`, the points and the selection are in the original's pixels.
template <typename Detect>
Keypoints detect_shrunk(Context& context, const Scene& scene, Selection selection, MaxSide max_side,
                        const Detect& detect) {
  const Shape shape = scene.pixels.shape;
  Scene small{shrunk(context, scene.pixels, max_side)};
  if (small.pixels.shape == shape) return detect(scene.pixels, within(scene, selection));

  if (scene.mask) {
    // Only what is wholly admitted, so that no point lands outside the mask.
    small.mask = shrunk(context, *scene.mask, max_side);
    threshold(context, *small.mask, *small.mask, {.level = 254.0});
  }
  Keypoints avoided;
  if (scene.given != nullptr) {
    for (const Point point : scene.given->xy) {
      avoided.xy.push_back(unshrink(point, shape, small.pixels.shape));
    }
    small.given = &avoided;
  }
  const auto [along_x, along_y] = shrinkage_of(shape, max_side);
  const double least = std::min(along_x, along_y);
  selection.min_distance /= least;
  if (selection.cell > 0) {
    selection.cell = std::max(static_cast<int>(std::lround(*selection.cell / least)), 1);
  }

  Keypoints points = detect(small.pixels, within(small, selection));
  for (Point& point : points.xy) point = unshrink(point, small.pixels.shape, shape);
  return points;
}

template <typename Options>
Operation classical(void (*detect)(Context&, const ImageView&, const PointsOutput&, const Options&),
                    const Options& options, const Request& request) {
  const MaxSide max_side = request.max_side;
  Operation operation = detector(request, options.scale, [=](Context& context, const Scene& scene) {
    return detect_shrunk(context, scene, options.selection, max_side,
                         [&](const Image& image, const Selection& selection) {
                           Options own = options;
                           own.selection = selection;
                           Keypoints points;
                           detect(context, image, points, own);
                           return points;
                         });
  });
  operation.extras.level = options.levels > 1;
  return operation;
}

Operation make(DecodeOnly /*unused*/, const Request& /*unused*/) {
  return {[](Context&, const Scene&) { return Outcome{"readable"}; }};
}

Operation make(const FastOptions& options, const Request& request) {
  return classical(fast, options, request);
}

Operation make(const Corners& corners, const Request& request) {
  return corners.method == CornerMethod::harris ? classical(harris, corners.options, request)
                                                : classical(shi_tomasi, corners.options, request);
}

Operation make(const OrbOptions& options, const Request& request) {
  return {classical(orb, options, request).apply, kOrbExtras};
}

Operation make(const Learned& learned, const Request& request) {
  const SuperPoint weights(learned.weights);
  const MaxSide max_side = request.max_side;
  Operation operation = detector(request, 1, [=](Context& context, const Scene& scene) {
    SuperPointOptions options = learned.options;
    options.max_side = max_side;
    options.selection = within(scene, options.selection);
    Keypoints points;
    superpoint(context, weights, scene.pixels, points, options);
    return points;
  });
  operation.extras.descriptors = true;
  operation.is_heavy = true;
  return operation;
}

Operation make(const RefineOptions& options, const Request& /*unused*/) {
  return {[=](Context& context, const Scene& scene) {
    Keypoints points{scene.given->xy, scene.given->score, scene.given->size()};
    refine(context, scene.pixels, points.xy, points.xy, options);
    return outcome_of({std::move(points)});
  }};
}

Operation make(const DescribeOrbOptions& options, const Request& /*unused*/) {
  const auto apply = [=](Context& context, const Scene& scene) {
    const Keypoints& given = *scene.given;
    Keypoints points{given.xy, given.score, given.size(), {}, given.level};
    points.level.resize(given.size());
    points.angle.resize(given.size());
    points.binary_descriptors.resize(given.size() * kBinaryDescriptorSize);
    describe_orb(context, scene.pixels, {given.xy, given.level, given.angle},
                 {points.binary_descriptors, points.angle}, options);
    // Its descriptor of zeros would match every other such point's.
    for (std::size_t i = 0; i < points.size(); ++i) {
      if (!std::isnan(points.angle[i])) continue;
      throw std::runtime_error("the point (" + fixed(points.xy[i].x, 2) + ", " +
                               fixed(points.xy[i].y, 2) + ") lies outside the image, which is " +
                               size_text(scene.pixels.shape));
    }
    return outcome_of({std::move(points), 1, options.scale});
  };
  return {apply, kOrbExtras};
}

Operation make(const CannyOptions& options, const Request& request) {
  return {[=, max_side = request.max_side](Context& context, const Scene& scene) {
    const Image grey = grey_of(context, shrunk(context, scene.pixels, max_side));
    const Image edges(PixelType::u8, grey.shape);
    canny(context, grey, edges, options);
    return Outcome{.summary = "edges", .picture = edges, .is_bilevel = true};
  }};
}

Operation make(const ThresholdOptions& options, const Request& request) {
  return {[=, max_side = request.max_side](Context& context, const Scene& scene) {
    const Image grey = grey_of(context, shrunk(context, scene.pixels, max_side));
    Outcome outcome{.summary = "threshold", .picture = Image(grey.type, grey.shape)};
    ThresholdOptions fixed = options;
    if (const auto* method = std::get_if<LevelMethod>(&options.level)) {
      double level = 0;
      threshold_level(context, grey, {&level, 1}, *method);
      fixed.level = level;
      outcome.summary = "level " + std::to_string(static_cast<int>(level));
    }
    threshold(context, grey, *outcome.picture, fixed);
    outcome.is_bilevel =
        grey.type == PixelType::u8 && !options.max_value &&
        (options.mode == ThresholdMode::binary || options.mode == ThresholdMode::binary_inv);
    return outcome;
  }};
}

Operation make(const SobelOptions& options, const Request& request) {
  return {[=, max_side = request.max_side](Context& context, const Scene& scene) {
    const Image image = shrunk(context, scene.pixels, max_side);
    const Shape shape = image.shape;
    const Image planes(sobel_type(options.size, image.type), {shape.width, shape.height, 1, 2});
    sobel(context, image, planes.image(0), planes.image(1), options);
    const Image both(planes.type, {shape.width, shape.height, 2});
    for (const int axis : {0, 1}) copy(context, planes.image(axis), both.channel(axis));
    return Outcome{.summary = "gradients", .picture = both};
  }};
}

}  // namespace

Operation operation_of(const Request& request) {
  return std::visit([&](const auto& options) { return make(options, request); }, request.operation);
}

}  // namespace keenpoint::cli
