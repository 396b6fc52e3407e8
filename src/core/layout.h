// Questions about where a view's bytes lie, and copying between layouts on the host.
#pragma once

#include <array>
#include <cstddef>

#include "keenpoint/array.h"
#include "keenpoint/image.h"
#include "rules/base.h"

namespace keenpoint {

inline std::size_t pixel_count(Shape shape) {
  return static_cast<std::size_t>(shape.width) * static_cast<std::size_t>(shape.height);
}

inline std::size_t dense_bytes(PixelType type, Shape shape) {
  return pixel_count(shape) * shape.channels * shape.batch * size_of(type);
}

inline Shape grey_shape(Shape shape) { return {shape.width, shape.height, 1, shape.batch}; }

// The value of a white pixel.
constexpr int white_of(PixelType type) {
  return type == PixelType::u8 ? 255 : (type == PixelType::u16 ? 65535 : 1);
}

// Rows without gaps, as one channel.
template <typename Void>
BasicImageView<Void> as_one_channel(BasicImageView<Void> view) {
  view.shape = {view.shape.width * view.shape.channels, view.shape.height, 1, view.shape.batch};
  view.strides.pixel = size_of(view.type);
  return view;
}

// Each row is interleaved without gaps.
bool has_packed_rows(const ImageView& view);
// And each image's rows follow one another.
bool has_packed_images(const ImageView& view);
// And so do the images.
bool is_dense(const ImageView& view);

// Every value lies at a multiple of its size.
bool is_aligned(const ImageView& view);

bool is_same_view(const ImageView& a, const ImageView& b);

// Whether the offsets of a view's values fit comfortably in an address.
bool has_sane_strides(const ImageView& view);

// The bytes that a view or an array covers.
class Footprint {
 public:
  struct Axis {
    s64 count = 1;
    s64 stride = 0;
  };

  Footprint(Address data, std::size_t bytes);
  Footprint(const ImageView& view);
  Footprint(const MutableImageView& view) : Footprint(ImageView(view)) {}
  template <typename T>
  Footprint(ArrayView<T> array) : Footprint(array.data, array.size * sizeof(T)) {}

  [[nodiscard]] Address data() const { return data_; }
  // As pointers or, in memory that has none, as offsets in the buffer.
  [[nodiscard]] s64 begin() const { return first_; }
  [[nodiscard]] s64 end() const { return first_ + span(0); }

  // These two err towards yes, but not for the crops, flips or channels of one image.
  [[nodiscard]] bool may_overlap(const Footprint& other) const;
  [[nodiscard]] bool may_overlap_itself() const;

 private:
  // From the first byte to the last, leaving out the axes that step by whole periods.
  [[nodiscard]] s64 span(s64 period) const;

  Address data_;
  s64 first_;  // Every axis is turned to run forwards from here.
  s64 run_;
  std::array<Axis, 4> axes_{};
};

void copy_on_host(const ImageView& from, const MutableImageView& to);

}  // namespace keenpoint
