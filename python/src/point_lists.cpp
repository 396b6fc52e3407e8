#include "point_lists.h"

#include <algorithm>
#include <vector>

namespace keenpoint::python {
namespace {

// The arrays of a list, by the floats that a point has in each. Not every list has the last.
constexpr std::array<std::size_t, 3> kWidths{2, 1, kDescriptorSize};
template <typename T>
using Columns = std::array<T, kWidths.size()>;

std::size_t column_count(const ListForm& form) { return form.described ? 3 : 2; }

PointsView view_of(const Columns<MutableAddress>& columns, std::size_t points, const ListForm& form,
                   ArrayView<PointCount> counts) {
  return {{columns[0], points},
          {columns[1], points},
          counts,
          {columns[2], form.described ? points * kDescriptorSize : 0}};
}

nb::handle result_class(const char* name) {
  return nb::object(nb::module_::import_("keenpoint._points").attr(name)).release();
}

// New arrays of the image's kind.
class Results {
 public:
  // `batch` is 0 for arrays without that axis.
  Results(const Array& image, const ListForm& form, std::size_t batch, std::size_t points,
          bool zeroed)
      : image_(image) {
    for (std::size_t i = 0; i < column_count(form); ++i) {
      const std::array extents{batch, points, kWidths[i]};
      const auto axes = std::span(extents).first(kWidths[i] > 1 ? 3 : 2).subspan(batch > 0 ? 0 : 1);
      addresses[i] = arrays_[i].emplace(image.make(axes, PixelType::f32, zeroed)).data;
    }
  }

  [[nodiscard]] Columns<nb::object> finish() const {
    const auto column = [&](int i) { return arrays_[i] ? image_.finish(*arrays_[i]) : nb::none(); };
    return {column(0), column(1), column(2)};
  }

  Columns<MutableAddress> addresses;

 private:
  const Array& image_;
  Columns<std::optional<Array>> arrays_;
};

// A Keypoints of `make(i)` and `count(i)` for each image, in a list if the layout has a batch.
template <typename Make, typename Found>
nb::object gather_lists(const Session& session, const ListForm& form, const Make& make,
                        const Found& found) {
  static const nb::handle keypoints = result_class("Keypoints");
  const auto list = [&](int i) {
    const auto [xy, score, descriptors] = make(i);
    if (!form.described) return keypoints(xy, score, found(i));
    return keypoints(xy, score, found(i), descriptors,
                     nb::make_tuple(form.described->width, form.described->height));
  };
  if (!session.layout().is_batched()) return list(0);
  nb::list lists;
  for (int i = 0; i < session.shape().batch; ++i) lists.append(list(i));
  return lists;
}

// One image's list, wherever the detector has left it.
struct Found {
  Columns<Address> columns;
  PointCount count;
};

std::vector<Found> detect_on_host(Lane& lane, const ImageView& image, const Detect& detect) {
  detect(lane.context, image, lane.lists);
  std::vector<Found> found;
  for (const Keypoints& list : lane.lists) {
    found.push_back({{{{list.xy.data()}, {list.score.data()}, {list.descriptors.data()}}},
                     {static_cast<u32>(list.size()), static_cast<u32>(list.found)}});
  }
  return found;
}

// Room for the longest possible list would be many times the image, so the detector runs again on
// the rare call that outgrows the room that there is.
std::vector<Found> detect_on_device(Lane& lane, const ImageView& image, const Detect& detect,
                                    const ListForm& form) {
  const std::size_t batch = image.shape.batch;
  const std::size_t most = std::max<std::int64_t>(form.max_points.value_or(kMaxPixels), 1);
  const std::size_t widest = column_count(form) - 1;
  const std::size_t room = lane.columns[widest].size() / sizeof(float) / kWidths[widest] / batch;
  std::size_t capacity =
      std::min(std::max<std::size_t>(room, form.described ? 1 << 12 : 1 << 15), most);
  std::vector<PointCount> counts(batch);
  Columns<MutableAddress> columns;
  while (true) {
    for (std::size_t i = 0; i < column_count(form); ++i) {
      const std::size_t bytes = capacity * batch * kWidths[i] * sizeof(float);
      if (lane.columns[i].size() < bytes) lane.columns[i] = Buffer(bytes, lane.device);
      columns[i] = lane.columns[i].address();
    }
    detect(lane.context, image, view_of(columns, capacity * batch, form, counts));
    std::size_t needed = 0;
    for (const PointCount count : counts) {
      if (count.size == capacity)
        needed = std::max(needed, std::min<std::size_t>(count.found, most));
    }
    if (needed <= capacity) break;
    capacity = needed + needed / 4;
  }

  std::vector<Found> found;
  for (std::size_t i = 0; i < batch; ++i) {
    const auto share = [&](int column) -> Address {
      return columns[column] +
             static_cast<std::ptrdiff_t>(i * capacity * kWidths[column] * sizeof(float));
    };
    found.push_back({{share(0), share(1), share(2)}, counts[i]});
  }
  return found;
}

// The detector writes to the results themselves, which are then cut to size. That spares a GPU a
// copy of each, where little memory can go to waste.
nb::object detect_in_place(Session& session, const Detect& detect, const ListForm& form) {
  const bool is_batched = session.layout().is_batched();
  const std::size_t batch = session.shape().batch;
  const std::size_t capacity = *form.max_points;
  const Results results(session.image(), form, is_batched ? batch : 0, capacity, false);
  std::vector<PointCount> counts(batch);
  session.run([&](Lane& lane, const ImageView& view) {
    detect(lane.context, view, view_of(results.addresses, capacity * batch, form, counts));
  });
  const Columns<nb::object> whole = results.finish();
  const auto cut = [&](int i) {
    Columns<nb::object> own = whole;
    for (nb::object& column : std::span(own).first(column_count(form))) {
      if (is_batched) column = column[nb::int_(i)];
      if (counts[i].size < capacity) column = column[nb::slice(std::size_t{counts[i].size})];
    }
    return own;
  };
  return gather_lists(session, form, cut, [&](int i) { return counts[i].found; });
}

}  // namespace

nb::object exact_points(Session& session, const Detect& detect, const ListForm& form) {
  constexpr std::int64_t kMostInPlace = 8192;
  const Array& image = session.image();
  const bool stays_on_gpu = !image.data.device.is_cpu() && image.data.device == session.device();
  const std::int64_t most = form.max_points.value_or(0);
  if (stays_on_gpu && image.framework->is_native && most > 0 && most <= kMostInPlace) {
    return detect_in_place(session, detect, form);
  }

  std::vector<Found> found;
  session.run([&](Lane& lane, const ImageView& view) {
    found = stays_on_gpu ? detect_on_device(lane, view, detect, form)
                         : detect_on_host(lane, view, detect);
  });
  const auto copy_out = [&](int list) {
    const std::size_t size = found[list].count.size;
    const Results results(image, form, 0, size, false);
    Context& context = session.context_of(image);
    for (std::size_t i = 0; i < column_count(form); ++i) {
      copy(context, found[list].columns[i], results.addresses[i],
           size * kWidths[i] * sizeof(float));
    }
    if (!image.framework->is_native) context.wait();
    return results.finish();
  };
  return gather_lists(session, form, copy_out, [&](int i) { return found[i].count.found; });
}

nb::object padded_points(Session& session, const Detect& detect, const ListForm& form) {
  static const nb::handle padded_keypoints = result_class("PaddedKeypoints");
  const Array& image = session.image();
  const Check& check = image.check;
  if (!form.max_points) check.refuse("max_points", "None", "a number, when padded=True");
  check.range("max_points", static_cast<double>(*form.max_points), 1, kMaxPixels);
  if (!image.data.device.is_cpu() && image.data.device != session.device()) {
    check.refuse("device", session.device().name(),
                 concat(image.data.device.name(), ", when padded=True"));
  }

  const bool is_batched = session.layout().is_batched();
  const std::size_t batch = session.shape().batch;
  const std::size_t capacity = *form.max_points;
  const Results results(image, form, is_batched ? batch : 0, capacity, true);
  const std::array<std::size_t, 2> count_extents{batch, 2};
  const Array counts =
      image.make(std::span(count_extents).subspan(is_batched ? 0 : 1), PixelType::s32);
  session.run([&](Lane& lane, const ImageView& view) {
    detect(lane.context, view,
           view_of(results.addresses, batch * capacity, form, {counts.data, batch}));
  });
  const nb::object both = image.finish(counts);
  const auto column = [&](int index) {
    return nb::object(both[nb::make_tuple(nb::ellipsis(), index)]);
  };
  const auto [xy, score, descriptors] = results.finish();
  return padded_keypoints(xy, score, column(0), column(1), descriptors);
}

}  // namespace keenpoint::python
