#include "layout.h"

#include <algorithm>
#include <climits>

namespace keenpoint::python {
namespace {

constexpr std::array<std::string_view, 6> kLayouts{"HW", "HWC", "CHW", "NHW", "NHWC", "NCHW"};

// The field of a shape or of strides that a letter stands for.
int& extent_of(Shape& shape, char letter) {
  return letter == 'N'
             ? shape.batch
             : (letter == 'H' ? shape.height : (letter == 'W' ? shape.width : shape.channels));
}
std::ptrdiff_t& stride_of(Strides& strides, char letter) {
  return letter == 'N'
             ? strides.image
             : (letter == 'H' ? strides.row : (letter == 'W' ? strides.pixel : strides.channel));
}

}  // namespace

Layout::Layout(const Array& image, std::optional<std::string_view> name) {
  if (name) {
    const auto* known = std::ranges::find(kLayouts, *name);
    if (known == kLayouts.end()) {
      image.check.refuse("layout", concat('"', *name, '"'), "HW, HWC, CHW, NHW, NHWC or NCHW");
    }
    letters_ = *known;
    return;
  }
  const std::size_t channels = image.shape[2];
  if (image.axes != 2 && (image.axes != 3 || (channels != 1 && channels != 3 && channels != 4))) {
    image.check.refuse(concat(image.name, ".shape"), image.shape_text(),
                       "(H, W), (H, W, C) with 1, 3 or 4 channels, or any other with layout=");
  }
  letters_ = image.axes == 2 ? "HW" : "HWC";
}

Layout Layout::grey() const {
  return Layout(letters_.ends_with('C') ? letters_.substr(0, letters_.size() - 1) : letters_);
}

Layout Layout::of_mask(const Array& mask) const {
  if (mask.axes == 2) return Layout("HW");
  return mask.axes == 3 && is_batched() ? Layout("NHW") : *this;
}

MutableImageView Layout::view(const Array& array) const {
  if (const auto type = array.dtype.pixel_type()) return view_as(array, *type);
  array.check.refuse<InvalidType>(concat(array.name, ".dtype"), array.dtype.name(),
                                  "uint8 or, where the operation takes them, uint16, int16, "
                                  "uint32, int32, int64 or a float type");
}

MutableImageView Layout::view_of_mask(const Array& mask) const {
  if (mask.dtype.pixel_type() != PixelType::u8 && mask.dtype.kind != Dtype::Kind::boolean) {
    mask.check.refuse<InvalidType>("mask.dtype", mask.dtype.name(), "uint8 or bool");
  }
  return of_mask(mask).view_as(mask, PixelType::u8);
}

MutableImageView Layout::view_as(const Array& array, PixelType type) const {
  if (static_cast<std::size_t>(array.axes) != letters_.size()) {
    array.check.refuse(concat(array.name, ".shape"), array.shape_text(),
                       concat("the axes ", letters_, ", or others with layout="));
  }
  MutableImageView view(array.data, type, {}, {});
  for (int axis = 0; axis < array.axes; ++axis) {
    extent_of(view.shape, letters_[axis]) =
        static_cast<int>(std::min<std::size_t>(array.shape[axis], INT_MAX));
    stride_of(view.strides, letters_[axis]) = array.strides[axis];
  }
  // An empty array may have no address, which is not what is wrong with it.
  array.check.shape(array.name, view.shape);
  return view;
}

Array Layout::make(const Array& like, PixelType type, Shape shape) const {
  std::array<std::size_t, Array::kMaxAxes> extents{};
  std::ranges::transform(letters_, extents.begin(),
                         [&](char letter) { return extent_of(shape, letter); });
  return like.make(std::span(extents).first(letters_.size()), type);
}

}  // namespace keenpoint::python
