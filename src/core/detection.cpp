#include "core/detection.h"

#include <algorithm>
#include <cmath>
#include <limits>

#include "keenpoint/limits.h"

namespace keenpoint {
namespace {

constexpr double kInfinity = std::numeric_limits<double>::infinity();

void check_mask(const Check& check, const ImageView& mask, Shape shape) {
  check.image("mask", mask, {PixelType::u8});
  if (mask.shape.width != shape.width || mask.shape.height != shape.height) {
    check.refuse("mask", concat(mask.shape.width, "x", mask.shape.height),
                 concat(shape.width, "x", shape.height, ", the image's size"));
  }
  if (mask.shape.batch != 1 && mask.shape.batch != shape.batch) {
    check.refuse("mask.batch", mask.shape.batch, concat("1 or the image's ", shape.batch));
  }
}

SelectionPlan plan_selection(const Check& check, const Selection& options, Shape shape) {
  check.range("max_points", static_cast<double>(options.max_points.value_or(1)), 1, kInfinity);
  check.range("min_distance", options.min_distance, 0, kInfinity);
  check.range("border", options.border.value_or(0), 0, kMaxSide);
  if (options.mask) check_mask(check, *options.mask, shape);

  // No two pixels are as far apart as this, so a greater distance acts the same.
  const double distance = std::min<double>(options.min_distance, shape.width + shape.height);
  return {.mask = options.mask,
          .border = options.border.value_or(0),
          .ranked = options.max_points || options.min_distance > 0,
          .spacing = static_cast<s64>(std::ceil(distance * distance)),
          .limit = static_cast<u32>(std::min(options.max_points.value_or(kMaxPixels), kMaxPixels))};
}

void check_arrays(const Check& check, const PointsView& out, Check::Name image_name,
                  const ImageView& image, const std::optional<ImageView>& mask) {
  const auto batch = static_cast<std::size_t>(image.shape.batch);
  if (out.xy.size == 0 || out.xy.size % batch != 0) {
    check.refuse("out.xy.size", out.xy.size, concat("a positive multiple of the batch, ", batch));
  }
  check.array("out.xy", out.xy, out.xy.size);
  check.array("out.score", out.score, out.xy.size);
  check.array("out.counts", out.counts, batch);

  const Device device = out.xy.data.device;
  if (out.score.data.device != device) {
    check.refuse("out.score.device", out.score.data.device.name(),
                 concat(device.name(), ", where out.xy is"));
  }
  if (!out.counts.data.device.is_cpu() && out.counts.data.device != device) {
    check.refuse("out.counts.device", out.counts.data.device.name(), "cpu, or where out.xy is");
  }

  const auto apart_from_inputs = [&](Check::Name name, const Footprint& array) {
    check.apart(name, array, image_name, image);
    if (mask) check.apart(name, array, "mask", *mask);
  };
  apart_from_inputs("out.xy", out.xy);
  apart_from_inputs("out.score", out.score);
  apart_from_inputs("out.counts", out.counts);
  check.apart("out.score", out.score, "out.xy", out.xy);
  check.apart("out.counts", out.counts, "out.xy", out.xy);
  check.apart("out.counts", out.counts, "out.score", out.score);
}

PointSink make_sink(Call& call, const Check& check, const PointsOutput& out, Check::Name image_name,
                    const ImageView& image, const std::optional<ImageView>& mask) {
  call.reach(image_name, image.device());
  if (mask) call.reach("mask", mask->device());
  if (const auto* arrays = std::get_if<PointsView>(&out.target)) {
    check_arrays(check, *arrays, image_name, image, mask);
    call.reach("out.xy", arrays->xy.data.device);
    return PointSink(*arrays);
  }
  if (const auto* lists = std::get_if<std::vector<Keypoints>*>(&out.target)) {
    (*lists)->resize(image.shape.batch);
    return PointSink(**lists);
  }
  check.single(image_name, image);
  return PointSink(std::get<std::span<Keypoints>>(out.target));
}

}  // namespace

TieRule plan_ties(const Check& check, Ties ties) {
  check.choice("ties", ties, Ties::all);
  return {.beats_earlier = ties != Ties::strict ? 1 : 0, .beats_later = ties == Ties::all ? 1 : 0};
}

Detection::Detection(Call& call, const Check& check, Check::Name image_name, const ImageView& input,
                     const Selection& options, const PointsOutput& out, ColorOrder color)
    : selection(plan_selection(check, options, input.shape)),
      sink(make_sink(call, check, out, image_name, input, options.mask)),
      image(call.grey_input(image_name, input, color)) {
  selection.limit = static_cast<u32>(std::min<std::size_t>(selection.limit, sink.capacity()));
  if (selection.mask) {
    ImageView& mask = *selection.mask;
    mask = call.input("mask", mask);
    if (mask.shape.batch == 1) mask.strides.image = 0;
    mask.shape = image.shape;
  }
}

}  // namespace keenpoint
