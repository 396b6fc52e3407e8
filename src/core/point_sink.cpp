#include "core/point_sink.h"

#include <tuple>
#include <vector>

namespace keenpoint {

PointSink::PointSink(std::span<Keypoints> lists) : lists_(lists) {}

PointSink::PointSink(const PointsView& arrays)
    : arrays_(arrays), capacity_(arrays.xy.size / arrays.counts.size) {
  // Every point has a level, be it 0.
  offer(kLevel);
}

void PointSink::offer(Field field) {
  wanted_[field] = true;
  if (!arrays_) return;
  for_each_field(*arrays_, [&](Field other, const auto& array) {
    if (other == field) wanted_[field] = array.size > 0;
  });
}

void PointSink::record(int image, PointCount count) const {
  if (arrays_) arrays_->counts.data.as<PointCount>()[image] = count;
}

HostPoints PointSink::accept(int image, PointCount count) const {
  HostPoints out;
  if (arrays_) {
    record(image, count);
    for_each_field(*arrays_, [&](Field field, const auto& array) {
      if (!wants(field)) return;
      out.fields[field] =
          array.data.template as<std::byte>() + image * capacity_ * kFieldBytes[field];
    });
    return out;
  }
  lists_[image].found = count.found;
  for_each_field(lists_[image], [&]<typename T>(Field field, std::vector<T>& values) {
    values.resize(wants(field) ? count.size * (kFieldBytes[field] / sizeof(T)) : 0);
    if (wants(field)) out.fields[field] = values.data();
  });
  return out;
}

void PointSink::accept_none(int batch) const {
  for (int image = 0; image < batch; ++image) std::ignore = accept(image, {});
}

}  // namespace keenpoint
