#include "keenpoint/image.h"

#include <array>

#include "core/call.h"

namespace keenpoint {
namespace {

// A shape past the limits is refused later, by name; until then its products may wrap.
std::ptrdiff_t times(std::ptrdiff_t bytes, int count) {
  return static_cast<std::ptrdiff_t>(static_cast<u64>(bytes) * static_cast<u64>(count));
}

}  // namespace

std::string_view name_of(PixelType type) {
  constexpr std::array kNames{"u8", "u16", "s16", "u32", "s32", "f32", "f64", "f16", "bf16", "s64"};
  return kNames.at(static_cast<std::size_t>(type));
}

Strides Strides::interleaved(PixelType type, Shape shape, std::ptrdiff_t row) {
  const std::ptrdiff_t pixel = times(size_of(type), shape.channels);
  if (row == 0) row = times(pixel, shape.width);
  return {size_of(type), pixel, row, times(row, shape.height)};
}

Strides Strides::planar(PixelType type, Shape shape) {
  const Strides plane = interleaved(type, grey_shape(shape));
  return {plane.image, plane.pixel, plane.row, times(plane.image, shape.channels)};
}

template <typename Void>
BasicImageView<Void> BasicImageView<Void>::crop(int x, int y, int width, int height) const {
  const Check check("crop");
  check.range("x", x, 0, shape.width - 1.0);
  check.range("y", y, 0, shape.height - 1.0);
  check.range("width", width, 1, shape.width - x);
  check.range("height", height, 1, shape.height - y);
  return {data + (x * strides.pixel + y * strides.row), type,
          Shape{width, height, shape.channels, shape.batch}, strides};
}

template <typename Void>
BasicImageView<Void> BasicImageView<Void>::image(int index) const {
  Check("image").range("index", index, 0, shape.batch - 1.0);
  return {data + index * strides.image, type, Shape{shape.width, shape.height, shape.channels, 1},
          strides};
}

template <typename Void>
BasicImageView<Void> BasicImageView<Void>::channel(int index) const {
  Check("channel").range("index", index, 0, shape.channels - 1.0);
  return {data + index * strides.channel, type, Shape{shape.width, shape.height, 1, shape.batch},
          strides};
}

template struct BasicImageView<void>;
template struct BasicImageView<const void>;

Image::Image(PixelType pixel_type, Shape extent, Device device) {
  const Check check("Image");
  check.type("image", pixel_type);
  check.shape("shape", extent);
  buffer_ = Buffer(dense_bytes(pixel_type, extent), device);
  data = buffer_.address();
  type = pixel_type;
  shape = extent;
  strides = Strides::interleaved(pixel_type, extent);
}

void copy(Context& context, const ImageView& from, const MutableImageView& to) {
  const Check check("copy");
  check.view("from", from);
  check.output("to", to, from.type, from.shape);
  check.apart("to", to, "from", from);

  Call call(context, check);
  call.reach("from", from);
  call.reach("to", to);
  call.backend().copy(from, to);
  call.finish();
}

Image copy_to(const ImageView& image, Device device) {
  Check("copy_to").view("image", image);
  if (!device.is_cpu() && !image.device().is_cpu() && device != image.device()) {
    return copy_to(copy_to(image, Device::cpu()), device);
  }
  Image out(image.type, image.shape, device);
  run_by_default(device.is_cpu() ? image : out,
                 [&](Context& context) { copy(context, image, out); });
  return out;
}

}  // namespace keenpoint
