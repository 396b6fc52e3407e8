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
  check_min_distance(check, options.min_distance);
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

// Calls `visit(name, footprint)` for each of the caller's arrays.
template <typename Visit>
void for_each_array(const PointsView& out, const Visit& visit) {
  visit("out.xy", out.xy);
  visit("out.score", out.score);
  visit("out.counts", out.counts);
  if (out.descriptors.size > 0) visit("out.descriptors", out.descriptors);
}

void check_arrays(const Check& check, const PointsView& out, std::size_t batch) {
  if (out.xy.size == 0 || out.xy.size % batch != 0) {
    check.refuse("out.xy.size", out.xy.size, concat("a positive multiple of the batch, ", batch));
  }
  check.array("out.xy", out.xy, out.xy.size);
  check.array("out.counts", out.counts, batch);
  const Device device = out.xy.data.device;
  const auto beside_xy = [&](Check::Name name, ArrayView<float> values, std::size_t each) {
    check.array(name, values, out.xy.size * each);
    if (values.data.device == device) return;
    check.refuse(concat(name, ".device"), values.data.device.name(),
                 concat(device.name(), ", where out.xy is"));
  };
  beside_xy("out.score", out.score, 1);
  if (out.descriptors.size > 0) beside_xy("out.descriptors", out.descriptors, kDescriptorSize);
  if (!out.counts.data.device.is_cpu() && out.counts.data.device != device) {
    check.refuse("out.counts.device", out.counts.data.device.name(), "cpu, or where out.xy is");
  }
}

PointSink make_sink(Call& call, const Check& check, const PointsOutput& out,
                    const NamedView& image) {
  if (const auto* arrays = std::get_if<PointsView>(&out.target)) {
    check_arrays(check, *arrays, image.view.shape.batch);
    call.reach("out.xy", arrays->xy.data.device);
    return PointSink(*arrays);
  }
  if (const auto* lists = std::get_if<std::vector<Keypoints>*>(&out.target)) {
    (*lists)->resize(image.view.shape.batch);
    return PointSink(**lists);
  }
  check.single(image.name, image.view);
  return PointSink(std::get<std::span<Keypoints>>(out.target));
}

}  // namespace

void check_min_distance(const Check& check, double min_distance) {
  check.range("min_distance", min_distance, 0, kInfinity);
}

Listing::Listing(Call& call, const Check& check, Inputs inputs, Shape shape,
                 const Selection& options, const PointsOutput& out)
    : selection(plan_selection(check, options, shape)),
      sink(std::span<Keypoints>()),
      callers_mask_(options.mask) {
  for (const NamedView& input : inputs) call.reach(input.name, input.view.device());
  if (options.mask) call.reach("mask", options.mask->device());
  sink = make_sink(call, check, out, *inputs.begin());
  if (sink.arrays()) {
    for_each_array(*sink.arrays(), [&](Check::Name name, const Footprint& array) {
      check_apart(check, name, array, inputs);
    });
  }

  selection.limit = static_cast<u32>(std::min<std::size_t>(selection.limit, sink.capacity()));
  if (selection.mask) {
    ImageView& mask = *selection.mask;
    mask = call.input("mask", mask);
    if (mask.shape.batch == 1) mask.strides.image = 0;
    mask.shape = grey_shape(shape);
  }
}

void Listing::check_apart(const Check& check, Check::Name name, const Footprint& output,
                          Inputs inputs) const {
  for (const NamedView& input : inputs) check.apart(name, output, input.name, input.view);
  if (callers_mask_) check.apart(name, output, "mask", *callers_mask_);
  if (!sink.arrays()) return;
  // One of the arrays themselves meets only those before it.
  bool is_reached = false;
  for_each_array(*sink.arrays(), [&](Check::Name other_name, const Footprint& other) {
    is_reached = is_reached || other_name == name;
    if (!is_reached) check.apart(name, output, other_name, other);
  });
}

}  // namespace keenpoint
