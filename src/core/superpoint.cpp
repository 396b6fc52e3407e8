#include "keenpoint/superpoint.h"

#include "core/detection.h"
#include "core/peak_plan.h"
#include "keenpoint/shrink.h"
#include "rules/superpoint.h"

namespace keenpoint {
namespace {

constexpr int kDefaultBorder = 4;

// All that follows the network. Making one checks its arguments.
class Decoder {
 public:
  // `frame` is the caller's image, and `seen` what the network was given for it.
  Decoder(Call& call, const Check& check, const DecodeOptions& options, Sampling sampling,
          const PointsOutput& out, Shape frame, Shape seen, Inputs inputs)
      : call_(call),
        maps_(options.maps),
        seen_(grey_shape(seen)),
        plan_{plan_peaks(check, PixelType::f32, seen, options.radius, options.ties, options.rounds,
                         lowest_threshold(check, options.threshold, options.selection)),
              {sampling, PointScale::between(seen.width, seen.height, frame.width, frame.height)}},
        listing_(call, check, inputs, frame, Levels(level_shape(), plan_.taps.scale),
                 options.selection, out) {
    check.choice("sampling", sampling, Sampling::centred);
    listing_.selection.ranked = true;
    listing_.selection.border = options.selection.border.value_or(kDefaultBorder);
    listing_.set_strong_floor(listed_floor(PixelType::f32, options.threshold));
    listing_.sink.offer(kDescriptors);
    check_map(check, "maps.scores", maps_.scores, inputs);
    check_map(check, "maps.suppressed", maps_.suppressed, inputs);
    if (maps_.scores && maps_.suppressed) {
      check.apart("maps.suppressed", *maps_.suppressed, "maps.scores", *maps_.scores);
    }
  }

  void find_nothing() const { call_.backend().no_points(seen_.batch, listing_.sink); }

  void run(const Cells& cells) {
    if (maps_.scores || maps_.suppressed) write_maps(cells.logits);
    if (std::optional<ImageView>& mask = listing_.selection.mask) mask = fit(*mask);
    call_.backend().superpoint_points(cells, plan_, listing_.selection, listing_.sink);
  }

 private:
  [[nodiscard]] Shape scores_shape() const { return pixels_of_cells(cells_of(seen_)); }

  // An image too small for a cell has no scores, and no level is empty.
  [[nodiscard]] Shape level_shape() const {
    return pixel_count(cells_of(seen_)) > 0 ? scores_shape() : seen_;
  }

  void check_map(const Check& check, Check::Name name, const std::optional<MutableImageView>& map,
                 Inputs inputs) const {
    if (!map) return;
    check.output(name, *map, PixelType::f32, scores_shape());
    call_.reach(name, *map);
    listing_.check_apart(check, name, *map, inputs);
  }

  void write_maps(const ImageView& logits) const {
    Backend& backend = call_.backend();
    const MutableImageView scores =
        maps_.scores ? call_.output("maps.scores", *maps_.scores)
                     : backend.workspace().take_image(PixelType::f32, scores_shape());
    backend.superpoint_scores(logits, scores);
    if (!maps_.suppressed) return;
    PeakPlan plan = plan_.peaks;
    plan.floor = kNoScore;
    backend.nms(scores, call_.output("maps.suppressed", *maps_.suppressed), plan);
  }

  [[nodiscard]] ImageView fit(ImageView mask) const {
    if (mask.shape != seen_) {
      const MutableImageView shrunk = call_.backend().workspace().take_image(mask.type, seen_);
      call_.backend().shrink(mask, shrunk, ShrinkMode::middle);
      mask = shrunk;
    }
    mask.shape = scores_shape();
    return mask;
  }

  Call& call_;
  ScoreMaps maps_;
  Shape seen_;
  DecodePlan plan_;
  Listing listing_;
};

LumaPlan plan_luma(const ImageView& pixels, PixelType original, ColorOrder order) {
  const int value_bytes = size_of(pixels.type);
  return {pixels.type,
          value_bytes,
          value_bytes * pixels.shape.channels,
          pixels.shape.channels > 1 ? 1 : 0,
          order,
          1.0F / static_cast<float>(white_of(original))};
}

// The image that the cells came from, as far as a mask tells.
Shape frame_of(Shape cells, const std::optional<ImageView>& mask) {
  if (mask) {
    const Shape image{mask->shape.width, mask->shape.height, 1, cells.batch};
    if (cells_of(image) == grey_shape(cells)) return image;
  }
  return pixels_of_cells(cells);
}

}  // namespace

void superpoint(Context& context, const SuperPoint& weights, const ImageView& image,
                const PointsOutput& out, const SuperPointOptions& options) {
  const Check check("superpoint");
  check.picture("image", image);
  check.choice("color", options.color, ColorOrder::bgr);
  const int max_side = options.max_side.value_or(INT32_MAX);
  check.range("max_side", max_side, kCellSide, INT32_MAX);
  const Shape seen = shrunk_shape(image.shape, max_side);

  Call call(context, check);
  Backend& backend = call.backend();
  const DecodeOptions decoding{options.threshold, options.radius,    options.rounds,
                               options.ties,      options.selection, options.maps};
  Decoder decoder(call, check, decoding, options.sampling.value_or(weights.sampling()), out,
                  image.shape, seen, {{"image", image}});
  if (pixel_count(cells_of(seen)) == 0) {
    decoder.find_nothing();
  } else {
    ImageView pixels = call.input("image", image);
    if (seen != image.shape) {
      const MutableImageView shrunk = backend.workspace().take_image(PixelType::f32, seen);
      backend.shrink(pixels, shrunk, ShrinkMode::mean);
      pixels = shrunk;
    }
    decoder.run(backend.superpoint_network(weights.model(), pixels,
                                           plan_luma(pixels, image.type, options.color)));
  }
  call.finish();
}

Keypoints superpoint(const SuperPoint& weights, const ImageView& image,
                     const SuperPointOptions& options) {
  Keypoints points;
  superpoint(default_context(image.device()), weights, image, points, options);
  return points;
}

void superpoint_decode(Context& context, const NetworkOutput& network, Sampling sampling,
                       const PointsOutput& out, const DecodeOptions& options) {
  using enum PixelType;
  const Check check("superpoint_decode");
  const auto& [logits, descriptors] = network;
  check.image("logits", logits, {f16, bf16, f32}, {kLogits});
  check.image("descriptors", descriptors, {f16, bf16, f32}, {kDescriptorSize});
  const Shape cells = logits.shape;
  check.same_shape("descriptors", descriptors.shape,
                   {cells.width, cells.height, kDescriptorSize, cells.batch});
  check.shape("the scores", pixels_of_cells(cells));
  const Shape frame = frame_of(cells, options.selection.mask);

  Call call(context, check);
  Decoder decoder(call, check, options, sampling, out, frame, frame,
                  {{"logits", logits}, {"descriptors", descriptors}});
  decoder.run(
      {call.strided_input("logits", logits), call.strided_input("descriptors", descriptors)});
  call.finish();
}

Keypoints superpoint_decode(const NetworkOutput& network, Sampling sampling,
                            const DecodeOptions& options) {
  Keypoints points;
  superpoint_decode(default_context(network.logits.device()), network, sampling, points, options);
  return points;
}

}  // namespace keenpoint
