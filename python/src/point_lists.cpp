#include "point_lists.h"

#include <nanobind/stl/pair.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "given_points.h"

namespace keenpoint::python {
namespace {

// Up to so many points a GPU writes to the results themselves, which are then cut to size. That
// spares a copy of each, and little memory can go to waste.
constexpr std::size_t kMostInPlace = 8192;

// The room that a list of unknown length gets at first. Room for the longest possible one would be
// many times the image, so the detector runs again on the rare call that outgrows it.
struct FirstRoom {
  std::size_t points;
  std::size_t pixels_for_a_point;  // In a list of images, which may be thousands of small ones.
};
constexpr FirstRoom kPlainRoom{1 << 15, 8};
constexpr FirstRoom kLearnedRoom{1 << 12, 64};
constexpr std::size_t kLeastRoom = 64;

template <typename Visit>
void for_each_in(const ListForm& form, const Visit& visit) {
  for (int field = 0; field < kFieldCount; ++field) {
    if (form.fields[field]) visit(static_cast<Field>(field));
  }
}

PixelType type_of(Field field) {
  PixelType type = PixelType::f32;
  const PointsView any{};
  for_each_field(any, [&]<typename T>(Field other, ArrayView<T> /*values*/) {
    if constexpr (std::is_arithmetic_v<T>) type = other == field ? pixel_type_of<T>() : type;
  });
  return type;
}

nb::handle or_none(nb::handle array) { return array.is_valid() ? array : nb::handle(Py_None); }

nb::handle descriptors_in(const Fields<nb::object>& arrays) {
  return or_none(arrays[arrays[kDescriptors].is_valid() ? kDescriptors : kBinaryDescriptors]);
}

// What the ways to list points share.
class Lists {
 public:
  Lists(Session& session, const Choice& choice, const ListForm& form, Detect detect)
      : session_(session), form_(form), selection_(choice.selection), detect_(std::move(detect)) {
    if (const nb::object mask = session.share("mask", choice.mask); !mask.is_none()) {
      mask_ = &session.add(Operand::Role::input, Array(session.check(), "mask", mask),
                           session.layout(), &Layout::view_of_mask);
    }
    if (choice.avoid.is_none()) return;
    if (const nb::object own = share_of_points(session, "avoid", choice.avoid); !own.is_none()) {
      avoid_ = &session.add(Operand::Role::input, read_points(session, "avoid", own));
    }
  }

 protected:
  void detect(Context& on, const PointsOutput& out) const {
    Selection selection = selection_;
    if (mask_ != nullptr) selection.mask = mask_->view;
    if (avoid_ != nullptr) selection.avoid = avoid_->values<const Point>();
    detect_(on, out, selection);
  }

  // `addresses` have room for `capacity` points of each image.
  void detect(Context& on, const Fields<MutableAddress>& addresses, std::size_t capacity,
              ArrayView<PointCount> counts) const {
    PointsView view{{}, {}, counts};
    for_each_field(view, [&]<typename T>(Field field, ArrayView<T>& values) {
      if (!form_.fields[field]) return;
      values = {addresses[field], batch() * capacity * (kFieldBytes[field] / sizeof(T))};
    });
    detect(on, view);
  }

  // `list(i)` for the one image, or a list of them if the layout has a batch.
  template <typename List>
  [[nodiscard]] nb::object gather(const List& list) const {
    if (!session_.layout().is_batched()) return list(0);
    nb::list lists;
    for (std::size_t i = 0; i < batch(); ++i) lists.append(list(i));
    return lists;
  }

  // A Keypoints of new arrays.
  [[nodiscard]] nb::object copy_of(const Fields<Address>& addresses, std::size_t size,
                                   std::size_t found) const {
    const Array& image = session_.image();
    Context& context = session_.context_of(image);
    Fields<nb::object> arrays;
    for_each_in(form_, [&](Field field) {
      const Array array = make_field(image, field, 0, size);
      copy(context, addresses[field], array.data, size * kFieldBytes[field]);
      if (!image.framework->is_native) context.wait();
      arrays[field] = image.finish(array);
    });
    return make_keypoints(arrays, found, form_);
  }

  [[nodiscard]] std::size_t batch() const { return session_.shape().batch; }

  Session& session_;
  ListForm form_;

 private:
  Selection selection_;
  Detect detect_;
  const Operand* mask_ = nullptr;
  const Operand* avoid_ = nullptr;
};

// The library's own lists, which grow as needed.
class HostLists : public Lists {
 public:
  using Lists::Lists;

  bool make_room(Lane& lane) {
    // A lone image finds the capacity of the last call.
    return std::exchange(lists_, session_.place() ? &own_ : &lane.lists) == nullptr;
  }

  void work(Context& on) const { detect(on, *lists_); }

  [[nodiscard]] nb::object result() const {
    return gather([&](std::size_t i) {
      const Keypoints& list = (*lists_)[i];
      Fields<Address> addresses;
      for_each_field(list, [&](Field field, auto& values) { addresses[field] = {values.data()}; });
      return copy_of(addresses, list.size(), list.found);
    });
  }

 private:
  std::vector<Keypoints> own_;
  std::vector<Keypoints>* lists_ = nullptr;
};

std::size_t most_points(const Choice& choice) {
  return std::max<std::int64_t>(choice.selection.max_points.value_or(kMaxPixels), 1);
}

const FirstRoom& first_room(const ListForm& form) {
  return form.fields[kDescriptors] ? kLearnedRoom : kPlainRoom;
}

// The room that an image may take before it is known to need more.
std::size_t fair_room(const Session& session, const ListForm& form) {
  if (!session.place()) return kMaxPixels;
  const std::size_t pixels = static_cast<std::size_t>(form.frame.width) * form.frame.height;
  return std::max(pixels / first_room(form).pixels_for_a_point, kLeastRoom);
}

// Lists in the lane's room on a GPU.
class DeviceLists : public Lists {
 public:
  DeviceLists(Session& session, const Choice& choice, const ListForm& form, Detect detect)
      : Lists(session, choice, form, std::move(detect)), most_(most_points(choice)) {}

  bool make_room(Lane& lane) {
    std::size_t& longest = form_.fields[kDescriptors] ? lane.longest_learned : lane.longest_plain;
    if (capacity_ == 0) {
      capacity_ = std::min({std::max(longest / batch(), first_room(form_).points),
                            fair_room(session_, form_), most_});
    } else {
      std::size_t needed = 0;
      for (const PointCount count : counts_) {
        if (count.size == capacity_) needed = std::max<std::size_t>(needed, count.found);
      }
      if (std::min(needed, most_) <= capacity_) return false;
      capacity_ = std::min(needed, most_);
      longest = std::max(longest, (capacity_ + capacity_ / 4) * batch());
    }
    for_each_in(form_, [&](Field field) {
      const Room::Share share =
          lane.room.take(batch() * capacity_ * kFieldBytes[field], lane.device);
      owners_[field] = share.owner;
      addresses_[field] = share.address;
    });
    return true;
  }

  void work(Context& on) { detect(on, addresses_, capacity_, counts_); }

  [[nodiscard]] nb::object result() const {
    return gather([&](std::size_t i) {
      Fields<Address> own;
      for_each_in(form_, [&](Field field) {
        own[field] =
            addresses_[field] + static_cast<std::ptrdiff_t>(i * capacity_ * kFieldBytes[field]);
      });
      return copy_of(own, counts_[i].size, counts_[i].found);
    });
  }

 private:
  std::size_t most_;
  std::size_t capacity_ = 0;
  std::vector<PointCount> counts_ = std::vector<PointCount>(batch());
  Fields<Buffer> owners_;
  Fields<MutableAddress> addresses_;
};

// Lists in the results themselves, which have `max_points` rows.
class FixedLists : public Lists {
 public:
  FixedLists(Session& session, const Choice& choice, const ListForm& form, Detect detect)
      : Lists(session, choice, form, std::move(detect)), capacity_(most_points(choice)) {
    const bool is_batched = session.layout().is_batched();
    for_each_in(form, [&](Field field) {
      addresses_[field] = arrays_[field]
                              .emplace(make_field(session.image(), field, is_batched ? batch() : 0,
                                                  capacity_, choice.padded))
                              .data;
    });
    if (choice.padded) {
      const std::array<std::size_t, 2> extents{batch(), 2};
      padded_counts_.emplace(
          session.image().make(std::span(extents).subspan(is_batched ? 0 : 1), PixelType::s32));
    } else {
      counts_.resize(batch());
    }
  }

  void work(Context& on) {
    detect(on, addresses_, capacity_,
           padded_counts_ ? ArrayView<PointCount>(padded_counts_->data, batch()) : counts_);
  }

  [[nodiscard]] nb::object result() const {
    Fields<nb::object> whole;
    for_each_in(form_,
                [&](Field field) { whole[field] = session_.image().finish(*arrays_[field]); });
    if (padded_counts_) return padded(whole);
    return gather([&](std::size_t i) {
      Fields<nb::object> own = whole;
      const std::size_t size = counts_[i].size;
      for_each_in(form_, [&](Field field) {
        if (session_.layout().is_batched()) own[field] = own[field][nb::int_(i)];
        if (size < capacity_) own[field] = own[field][nb::slice(size)];
      });
      return make_keypoints(own, counts_[i].found, form_);
    });
  }

 private:
  [[nodiscard]] nb::object padded(const Fields<nb::object>& arrays) const {
    static const nb::handle type = attribute_of("keenpoint._points", "PaddedKeypoints");
    const nb::object both = session_.image().finish(*padded_counts_);
    const auto column = [&](int index) {
      return nb::object(both[nb::make_tuple(nb::ellipsis(), index)]);
    };
    return type(arrays[kXy], arrays[kScore], column(0), column(1), descriptors_in(arrays),
                or_none(arrays[kLevel]), or_none(arrays[kAngle]));
  }

  std::size_t capacity_;
  Fields<std::optional<Array>> arrays_;
  Fields<MutableAddress> addresses_;
  std::vector<PointCount> counts_;
  std::optional<Array> padded_counts_;
};

template <typename Kind>
Job job_of(Session& session, const Choice& choice, const ListForm& form, Detect detect) {
  const auto owner = std::make_shared<Kind>(session, choice, form, std::move(detect));
  Kind* const lists = owner.get();
  Job job{[lists](Context& on) { lists->work(on); }, [owner] { return owner->result(); }};
  if constexpr (requires(Lane& lane) { lists->make_room(lane); }) {
    job.make_room = [lists](Lane& lane) { return lists->make_room(lane); };
  }
  return job;
}

void check_padded(const Session& session, MaxPoints max_points) {
  const Check& check = session.check();
  if (!max_points) check.refuse("max_points", "None", "a number, when padded=True");
  check.range("max_points", static_cast<double>(*max_points), 1, kMaxPixels);
  const Device home = session.image().data.device;
  if (!home.is_cpu() && home != session.device()) {
    check.refuse("device", session.device().name(), concat(home.name(), ", when padded=True"));
  }
}

}  // namespace

Job list_points(Session& session, const Choice& choice, const ListForm& form, Detect detect) {
  if (choice.padded) check_padded(session, choice.selection.max_points);
  const Array& image = session.image();
  const bool stays_on_gpu = !image.data.device.is_cpu() && image.data.device == session.device();
  const bool fits_in_place =
      stays_on_gpu && image.framework->is_native &&
      most_points(choice) <= std::min(kMostInPlace, fair_room(session, form));
  const auto make = choice.padded || fits_in_place ? job_of<FixedLists>
                    : stays_on_gpu                 ? job_of<DeviceLists>
                                                   : job_of<HostLists>;
  return make(session, choice, form, std::move(detect));
}

Array make_field(const Array& like, Field field, std::size_t batch, std::size_t points,
                 bool zeroed) {
  const PixelType type = type_of(field);
  const std::size_t width = kFieldBytes[field] / size_of(type);
  const std::array extents{batch, points, width};
  return like.make(std::span(extents).first(width > 1 ? 3 : 2).subspan(batch > 0 ? 0 : 1), type,
                   zeroed);
}

nb::object make_keypoints(const Fields<nb::object>& arrays, std::size_t found,
                          const ListForm& form) {
  static const nb::handle type = attribute_of("keenpoint._points", "Keypoints");
  const nb::handle descriptors = descriptors_in(arrays);
  const bool has_level = arrays[kLevel].is_valid();
  if (descriptors.is_none() && !has_level) return type(arrays[kXy], arrays[kScore], found);
  const std::pair size{form.frame.width, form.frame.height};
  return type(arrays[kXy], arrays[kScore], found, descriptors,
              descriptors.is_none() ? nb::none() : nb::cast(size), or_none(arrays[kLevel]),
              or_none(arrays[kAngle]), has_level ? nb::cast(form.pyramid) : nb::none());
}

}  // namespace keenpoint::python
