// Where a back end puts a batch of point lists.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <tuple>

#include "keenpoint/keypoints.h"

namespace keenpoint {

struct HostPoints {
  Point* xy;
  float* score;
  float* descriptors;
};

class PointSink {
 public:
  explicit PointSink(std::span<Keypoints> lists) : lists_(lists) {}
  explicit PointSink(const PointsView& arrays)
      : arrays_(arrays), capacity_(arrays.xy.size / arrays.counts.size) {}

  // The caller's own arrays, if it gave any, and each image's share of them.
  [[nodiscard]] const std::optional<PointsView>& arrays() const { return arrays_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // For a detector that has descriptors. They are then due, unless the arrays have no room for
  // them.
  void offer_descriptors() { describes_ = !arrays_ || arrays_->descriptors.size > 0; }
  [[nodiscard]] bool wants_descriptors() const { return describes_; }

  // For arrays whose counts are in host memory.
  void record(int image, PointCount count) const {
    if (arrays_) arrays_->counts.data.as<PointCount>()[image] = count;
  }

  // For a sink that is all in host memory: records an image's count, and returns where its points
  // go.
  [[nodiscard]] HostPoints accept(int image, PointCount count) const {
    if (arrays_) {
      record(image, count);
      const std::size_t first = image * capacity_;
      return {
          arrays_->xy.data.as<Point>() + first, arrays_->score.data.as<float>() + first,
          describes_ ? arrays_->descriptors.data.as<float>() + first * kDescriptorSize : nullptr};
    }
    Keypoints& list = lists_[image];
    list.xy.resize(count.size);
    list.score.resize(count.size);
    list.found = count.found;
    list.descriptors.resize(describes_ ? std::size_t{count.size} * kDescriptorSize : 0);
    return {list.xy.data(), list.score.data(), list.descriptors.data()};
  }

  // For a sink whose counts are in host memory.
  void accept_none(int batch) const {
    for (int image = 0; image < batch; ++image) std::ignore = accept(image, {});
  }

 private:
  std::span<Keypoints> lists_;
  std::optional<PointsView> arrays_;
  std::size_t capacity_ = ~std::size_t{0};
  bool describes_ = false;
};

}  // namespace keenpoint
