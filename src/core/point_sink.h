// Where a back end puts a batch of point lists.
#pragma once

#include <array>
#include <bitset>
#include <cstddef>
#include <optional>
#include <span>

#include "keenpoint/keypoints.h"

namespace keenpoint {

// The arrays of a list.
// NOLINTNEXTLINE(readability-identifier-naming): they serve as constant indices.
enum Field { kXy, kScore, kLevel, kAngle, kDescriptors, kBinaryDescriptors, kFieldCount };

template <typename T>
using Fields = std::array<T, kFieldCount>;

// What one point takes of each.
constexpr Fields<std::size_t> kFieldBytes{sizeof(Point),
                                          sizeof(float),
                                          sizeof(std::int32_t),
                                          sizeof(float),
                                          sizeof(float) * kDescriptorSize,
                                          kBinaryDescriptorSize};

// Calls `visit(field, array)` for each array of a Keypoints or a PointsView.
template <typename List, typename Visit>
void for_each_field(List& list, const Visit& visit) {
  visit(kXy, list.xy);
  visit(kScore, list.score);
  visit(kLevel, list.level);
  visit(kAngle, list.angle);
  visit(kDescriptors, list.descriptors);
  visit(kBinaryDescriptors, list.binary_descriptors);
}

// One list in host memory. A field that is not wanted is null.
struct HostPoints {
  Fields<void*> fields{};

  template <typename T>
  [[nodiscard]] T* at(Field field) const {
    return static_cast<T*>(fields[field]);
  }
};

class PointSink {
 public:
  explicit PointSink(std::span<Keypoints> lists);
  explicit PointSink(const PointsView& arrays);

  // The caller's own arrays, if it gave any, and each image's share of them.
  [[nodiscard]] const std::optional<PointsView>& arrays() const { return arrays_; }
  [[nodiscard]] std::size_t capacity() const { return capacity_; }

  // For a field that this detector has. It is then wanted, unless the arrays have no room for it.
  void offer(Field field);
  [[nodiscard]] bool wants(Field field) const { return wanted_[field]; }

  // For arrays whose counts are in host memory.
  void record(int image, PointCount count) const;

  // For a sink that is all in host memory: records an image's count, and returns where its points
  // go.
  [[nodiscard]] HostPoints accept(int image, PointCount count) const;

  // For a sink whose counts are in host memory.
  void accept_none(int batch) const;

 private:
  std::span<Keypoints> lists_;
  std::optional<PointsView> arrays_;
  std::size_t capacity_ = ~std::size_t{0};
  std::bitset<kFieldCount> wanted_{1U << kXy | 1U << kScore};
};

}  // namespace keenpoint
