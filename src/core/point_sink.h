// Where a back end puts a batch of point lists.
#pragma once

#include <cstddef>
#include <optional>
#include <span>

#include "keenpoint/keypoints.h"

namespace keenpoint {

struct HostPoints {
  Point* xy;
  float* score;
};

class PointSink {
 public:
  explicit PointSink(std::span<Keypoints> lists) : lists_(lists) {}
  explicit PointSink(const PointsView& arrays)
      : arrays_(arrays), capacity_(arrays.xy.size / arrays.counts.size) {}

  // The caller's own arrays, if it gave any, and each image's share of them.
  [[nodiscard]] const std::optional<PointsView>& arrays() const { return arrays_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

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
      return {arrays_->xy.data.as<Point>() + first, arrays_->score.data.as<float>() + first};
    }
    Keypoints& list = lists_[image];
    list.xy.resize(count.size);
    list.score.resize(count.size);
    list.found = count.found;
    return {list.xy.data(), list.score.data()};
  }

 private:
  std::span<Keypoints> lists_;
  std::optional<PointsView> arrays_;
  std::size_t capacity_ = ~std::size_t{0};
};

}  // namespace keenpoint
