#include "operation.h"

#include <algorithm>
#include <utility>

#include "text.h"

namespace keenpoint::cli {
namespace {

using MaxSide = std::optional<int>;

constexpr Column kScore{"score", "scores",
                        [](const Keypoints& points, std::size_t i) { return points.score[i]; }};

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

// `find` takes a context and a scene, and returns points in the scene's coordinates.
template <typename Find>
Operation detector(MaxSide max_side, const Find& find) {
  const auto apply = [=](Context& context, const Scene& scene) {
    Keypoints points = find(context, scene);
    const std::string kept =
        points.size() < points.found ? std::to_string(points.size()) + " of " : "";
    const auto [along_x, along_y] = shrinkage_of(scene.pixels.shape, max_side);
    return Outcome{kept + count_of(points.found, "point"), std::move(points),
                   (along_x + along_y) / 2};
  };
  return {.apply = apply, .columns = {kScore}};
}

// As with SuperPoint's own `max_side`, the points, `min_distance` and the mask are in the pixels of
// the original.
template <typename Options>
Operation classical(void (*detect)(Context&, const ImageView&, const PointsOutput&, const Options&),
                    const Options& options, MaxSide max_side) {
  return detector(max_side, [=](Context& context, const Scene& scene) {
    const Image image = shrunk(context, scene.pixels, max_side);
    const bool is_shrunk = image.shape != scene.pixels.shape;
    std::optional<Image> mask = scene.mask;
    if (mask && is_shrunk) {
      // Only what is wholly admitted, so that no point lands outside the mask.
      mask = shrunk(context, *mask, max_side);
      threshold(context, *mask, *mask, {.level = 254.0});
    }
    const auto [along_x, along_y] = shrinkage_of(scene.pixels.shape, max_side);
    Options fitted = options;
    fitted.selection.mask = mask;
    fitted.selection.min_distance /= std::min(along_x, along_y);

    Keypoints points;
    detect(context, image, points, fitted);
    if (is_shrunk) {
      for (Point& point : points.xy) point = unshrink(point, image.shape, scene.pixels.shape);
    }
    return points;
  });
}

Operation make(DecodeOnly /*unused*/, MaxSide /*unused*/) {
  return {[](Context&, const Scene&) { return Outcome{"readable"}; }};
}

Operation make(const FastOptions& options, MaxSide max_side) {
  return classical(fast, options, max_side);
}

Operation make(const Corners& corners, MaxSide max_side) {
  return corners.method == CornerMethod::harris ? classical(harris, corners.options, max_side)
                                                : classical(shi_tomasi, corners.options, max_side);
}

Operation make(const Learned& learned, MaxSide max_side) {
  const SuperPoint weights(learned.weights);
  Operation operation = detector(max_side, [=](Context& context, const Scene& scene) {
    SuperPointOptions options = learned.options;
    options.max_side = max_side;
    options.selection.mask = scene.mask;
    Keypoints points;
    superpoint(context, weights, scene.pixels, points, options);
    return points;
  });
  operation.descriptor_size = kDescriptorSize;
  operation.is_heavy = true;
  return operation;
}

Operation make(const CannyOptions& options, MaxSide max_side) {
  return {[=](Context& context, const Scene& scene) {
    const Image grey = grey_of(context, shrunk(context, scene.pixels, max_side));
    const Image edges(PixelType::u8, grey.shape);
    canny(context, grey, edges, options);
    return Outcome{.summary = "edges", .picture = edges, .is_bilevel = true};
  }};
}

Operation make(const ThresholdOptions& options, MaxSide max_side) {
  return {[=](Context& context, const Scene& scene) {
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

Operation make(const SobelOptions& options, MaxSide max_side) {
  return {[=](Context& context, const Scene& scene) {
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
  return std::visit([&](const auto& options) { return make(options, request.max_side); },
                    request.operation);
}

}  // namespace keenpoint::cli
