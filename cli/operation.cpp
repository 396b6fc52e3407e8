#include "operation.h"

#include <utility>

#include "text.h"

namespace keenpoint::cli {
namespace {

constexpr Column kScore{"score", "scores",
                        [](const Keypoints& points, std::size_t i) { return points.score[i]; }};

Shape grey_shape(const Image& image) { return {image.shape.width, image.shape.height}; }

Image grey_of(Context& context, const Image& image) {
  if (image.shape.channels == 1) return image;
  Image grey(image.type, grey_shape(image));
  to_grey(context, image, grey);
  return grey;
}

// `detect` is called as the library's detectors are.
template <typename Options, typename Detect>
Operation detector(const Options& options, Detect detect) {
  const auto apply = [=](Context& context, const Scene& scene) {
    Options masked = options;
    masked.selection.mask = scene.mask;
    Keypoints points;
    detect(context, scene.pixels, points, masked);
    const std::string kept =
        points.size() < points.found ? std::to_string(points.size()) + " of " : "";
    return Outcome{kept + count_of(points.found, "point"), std::move(points)};
  };
  return {.apply = apply, .columns = {kScore}};
}

template <typename Options>
using Detect = void (*)(Context&, const ImageView&, const PointsOutput&, const Options&);

Operation make(DecodeOnly /*unused*/) {
  return {[](Context&, const Scene&) { return Outcome{"readable"}; }};
}

Operation make(const FastOptions& options) { return detector(options, Detect<FastOptions>(fast)); }

Operation make(const Corners& corners) {
  return detector(corners.options, corners.method == CornerMethod::harris
                                       ? Detect<CornerOptions>(harris)
                                       : Detect<CornerOptions>(shi_tomasi));
}

Operation make(const CannyOptions& options) {
  return {[options](Context& context, const Scene& scene) {
    const Image edges(PixelType::u8, grey_shape(scene.pixels));
    canny(context, grey_of(context, scene.pixels), edges, options);
    return Outcome{.summary = "edges", .picture = edges, .is_bilevel = true};
  }};
}

Operation make(const ThresholdOptions& options) {
  return {[options](Context& context, const Scene& scene) {
    const Image grey = grey_of(context, scene.pixels);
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

Operation make(const SobelOptions& options) {
  return {[options](Context& context, const Scene& scene) {
    const Shape shape = scene.pixels.shape;
    const Image planes(sobel_type(options.size), {shape.width, shape.height, 1, 2});
    sobel(context, scene.pixels, planes.image(0), planes.image(1), options);
    const Image both(planes.type, {shape.width, shape.height, 2});
    for (const int axis : {0, 1}) copy(context, planes.image(axis), both.channel(axis));
    return Outcome{.summary = "gradients", .picture = both};
  }};
}

}  // namespace

Operation operation_of(const Request& request) {
  return std::visit([](const auto& options) { return make(options); }, request.operation);
}

}  // namespace keenpoint::cli
