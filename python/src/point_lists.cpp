#include "point_lists.h"

#include <algorithm>
#include <vector>

namespace keenpoint::python {
namespace {

nb::handle result_class(const char* name) {
  return nb::object(nb::module_::import_("keenpoint._points").attr(name)).release();
}

// One image's list, wherever the detector has left it.
struct Found {
  Address xy;
  Address score;
  PointCount count;
};

std::vector<Found> detect_on_host(Lane& lane, const ImageView& image, const Detect& detect) {
  detect(lane.context, image, lane.lists);
  std::vector<Found> found;
  for (const Keypoints& list : lane.lists) {
    found.push_back({{list.xy.data()},
                     {list.score.data()},
                     {static_cast<u32>(list.size()), static_cast<u32>(list.found)}});
  }
  return found;
}

// Room for the longest possible list would be many times the image, so the detector runs again on
// the rare call that outgrows the room that there is.
std::vector<Found> detect_on_device(Lane& lane, const ImageView& image, const Detect& detect,
                                    std::size_t max_points) {
  constexpr std::size_t kFirstCapacity = 1 << 15;
  const std::size_t batch = image.shape.batch;
  std::vector<PointCount> counts(batch);
  std::size_t capacity = std::min({std::max(lane.xy.view().size / batch, kFirstCapacity),
                                   pixel_count(image.shape), max_points});
  while (true) {
    if (lane.xy.view().size < capacity * batch) {
      const keenpoint::Array<Point> xy(capacity * batch, lane.device);
      lane.score = keenpoint::Array<float>(capacity * batch, lane.device);
      lane.xy = xy;
    }
    detect(lane.context, image,
           PointsView{{lane.xy.view().data, capacity * batch},
                      {lane.score.view().data, capacity * batch},
                      counts});
    std::size_t needed = 0;
    for (const PointCount count : counts) {
      if (count.size == capacity)
        needed = std::max(needed, std::min<std::size_t>(count.found, max_points));
    }
    if (needed <= capacity) break;
    capacity = needed + needed / 4;
  }

  std::vector<Found> found;
  for (std::size_t i = 0; i < batch; ++i) {
    const auto first = static_cast<std::ptrdiff_t>(i * capacity);
    found.push_back({lane.xy.view().data + first * std::ptrdiff_t{sizeof(Point)},
                     lane.score.view().data + first * std::ptrdiff_t{sizeof(float)}, counts[i]});
  }
  return found;
}

}  // namespace

nb::object exact_points(Session& session, const Detect& detect,
                        std::optional<std::int64_t> max_points) {
  static const nb::handle keypoints = result_class("Keypoints");
  const Array& image = session.image();
  const Device home = image.data.device;
  std::vector<Found> found;
  session.run([&](Lane& lane, const ImageView& view) {
    found = home.is_cpu() || home != lane.device
                ? detect_on_host(lane, view, detect)
                : detect_on_device(lane, view, detect,
                                   std::max<std::int64_t>(max_points.value_or(kMaxPixels), 1));
  });

  nb::list lists;
  for (const Found& list : found) {
    const std::array<std::size_t, 2> extents{list.count.size, 2};
    const Array xy = image.make(extents, PixelType::f32);
    const Array score = image.make(std::span(extents).first(1), PixelType::f32);
    Context& context = session.context_of(image);
    copy(context, list.xy, xy.data, extents[0] * sizeof(Point));
    copy(context, list.score, score.data, extents[0] * sizeof(float));
    if (!image.framework->is_native) context.wait();
    nb::object points = keypoints(image.finish(xy), image.finish(score), list.count.found);
    if (!session.layout().is_batched()) return points;
    lists.append(points);
  }
  return lists;
}

nb::object padded_points(Session& session, const Detect& detect,
                         std::optional<std::int64_t> max_points) {
  static const nb::handle padded_keypoints = result_class("PaddedKeypoints");
  const Array& image = session.image();
  const Check& check = image.check;
  if (!max_points) check.refuse("max_points", "None", "a number, when padded=True");
  check.range("max_points", static_cast<double>(*max_points), 1, kMaxPixels);
  if (!image.data.device.is_cpu() && image.data.device != session.device()) {
    check.refuse("device", session.device().name(),
                 concat(image.data.device.name(), ", when padded=True"));
  }

  const std::size_t batch = session.shape().batch;
  const std::size_t capacity = *max_points;
  const auto make = [&](std::initializer_list<std::size_t> extents, PixelType type, bool zeroed) {
    return image.make(std::span(extents).subspan(session.layout().is_batched() ? 0 : 1), type,
                      zeroed);
  };
  const Array xy = make({batch, capacity, 2}, PixelType::f32, true);
  const Array score = make({batch, capacity}, PixelType::f32, true);
  const Array counts = make({batch, 2}, PixelType::s32, false);
  session.run([&](Lane& lane, const ImageView& view) {
    detect(lane.context, view,
           PointsView{
               {xy.data, batch * capacity}, {score.data, batch * capacity}, {counts.data, batch}});
  });
  const nb::object both = image.finish(counts);
  const auto column = [&](int index) {
    return nb::object(both[nb::make_tuple(nb::ellipsis(), index)]);
  };
  return padded_keypoints(image.finish(xy), image.finish(score), column(0), column(1));
}

}  // namespace keenpoint::python
