#include "core/detection.h"

#include <algorithm>

namespace keenpoint {
namespace {

constexpr Fields<Check::Name> kFieldNames{"out.xy",    "out.score",       "out.level",
                                          "out.angle", "out.descriptors", "out.binary_descriptors"};

// Calls `visit(name, footprint)` for each of the caller's arrays.
template <typename Visit>
void for_each_array(const PointsView& out, const Visit& visit) {
  for_each_field(out, [&](Field field, const auto& array) {
    if (array.size > 0) visit(kFieldNames[field], array);
  });
  visit("out.counts", out.counts);
}

void check_arrays(const Check& check, const PointsView& out, std::size_t batch) {
  if (out.xy.size == 0 || out.xy.size % batch != 0) {
    check.refuse("out.xy.size", out.xy.size, concat("a positive multiple of the batch, ", batch));
  }
  check.array("out.counts", out.counts, batch);
  const Device device = out.xy.data.device;
  for_each_field(out, [&]<typename T>(Field field, ArrayView<T> values) {
    if (field > kScore && values.size == 0) return;
    check.array(kFieldNames[field], values, out.xy.size * (kFieldBytes[field] / sizeof(T)));
    if (values.data.device == device) return;
    check.refuse(concat(kFieldNames[field], ".device"), values.data.device.name(),
                 concat(device.name(), ", where out.xy is"));
  });
  if (!out.counts.data.device.is_cpu() && out.counts.data.device != device) {
    check.refuse("out.counts.device", out.counts.data.device.name(), "cpu, or where out.xy is");
  }
}

PointSink make_sink(const Check& check, const PointsOutput& out, const NamedView& image) {
  if (const auto* arrays = std::get_if<PointsView>(&out.target)) {
    check_arrays(check, *arrays, image.view.shape.batch);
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

Listing::Listing(Call& call, const Check& check, Inputs inputs, Shape frame, const Levels& levels,
                 const Selection& options, const PointsOutput& out)
    : options_(options),
      levels_(levels),
      selection(plan_selection(check, options, frame, levels_)),
      sink(std::span<Keypoints>()) {
  for (const NamedView& input : inputs) call.reach(input.name, input.view);
  if (options.mask) call.reach("mask", *options.mask);
  sink = make_sink(check, out, *inputs.begin());
  if (sink.arrays()) {
    for_each_array(*sink.arrays(), [&](Check::Name name, const Footprint& array) {
      // The back end waits by itself for counts that it sends to the host.
      if (name != "out.counts" || !array.data().device.is_cpu()) call.reach(name, array);
      check_apart(check, name, array, inputs);
    });
  }

  selection.limit = static_cast<u32>(std::min<std::size_t>(selection.limit, sink.capacity()));
  if (selection.mask) {
    ImageView& mask = *selection.mask;
    mask = call.input("mask", mask);
    if (mask.shape.batch == 1) mask.strides.image = 0;
    mask.shape = selection.frame;
  }
  if (selection.avoid) selection.avoid = call.input("avoid", *selection.avoid);
}

void Listing::check_apart(const Check& check, Check::Name name, const Footprint& output,
                          Inputs inputs) const {
  for (const NamedView& input : inputs) check.apart(name, output, input.name, input.view);
  if (options_.mask) check.apart(name, output, "mask", *options_.mask);
  if (selection.avoided() > 0) check.apart(name, output, "avoid", *options_.avoid);
  if (!sink.arrays()) return;
  // One of the arrays themselves meets only those before it.
  bool is_reached = false;
  for_each_array(*sink.arrays(), [&](Check::Name other_name, const Footprint& other) {
    is_reached = is_reached || other_name == name;
    if (!is_reached) check.apart(name, output, other_name, other);
  });
}

}  // namespace keenpoint
