// How an array's axes are read as images.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "array.h"

namespace keenpoint::python {

// One letter for each axis: N for the batch, H, W, and C for the channels.
class Layout {
 public:
  // Without a name, the array must be (H, W), or (H, W, C) with 1, 3 or 4 channels.
  Layout(const Array& image, std::optional<std::string_view> name);

  [[nodiscard]] bool is_batched() const { return letters_.starts_with('N'); }

  // For results of one channel. Channels that come first keep their axis, as PyTorch's users
  // expect.
  [[nodiscard]] Layout grey() const;

  // Refuses an array of other axes, or of a type that is no pixel type.
  [[nodiscard]] MutableImageView view(const Array& array) const;
  // A mask is (H, W) for all images, or is laid out as the images are, with or without channels.
  [[nodiscard]] MutableImageView view_of_mask(const Array& mask) const;
  // Likewise.
  [[nodiscard]] MutableImageView view_of_map(const Array& map) const {
    return of_mask(map).view(map);
  }

  [[nodiscard]] Array make(const Array& like, PixelType type, Shape shape) const;

 private:
  explicit Layout(std::string_view letters) : letters_(letters) {}
  [[nodiscard]] Layout of_mask(const Array& mask) const;
  [[nodiscard]] MutableImageView view_as(const Array& array, PixelType type) const;

  std::string_view letters_;
};

}  // namespace keenpoint::python
