// Images: views of memory that someone else owns, and an owner.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string_view>
#include <type_traits>

#include "keenpoint/array.h"
#include "keenpoint/context.h"
#include "keenpoint/device.h"
#include "keenpoint/modes.h"

namespace keenpoint {

/// Calls `visit` with a zero of the C++ type that `type` names.
template <typename Visit>
constexpr decltype(auto) visit_type(PixelType type, Visit&& visit) {
  switch (type) {
    case PixelType::u16: return visit(std::uint16_t{});
    case PixelType::s16: return visit(std::int16_t{});
    case PixelType::u32: return visit(std::uint32_t{});
    case PixelType::s32: return visit(std::int32_t{});
    case PixelType::f32: return visit(float{});
    case PixelType::f64: return visit(double{});
    case PixelType::f16: return visit(Half{});
    case PixelType::bf16: return visit(BFloat16{});
    case PixelType::s64: return visit(std::int64_t{});
    default: return visit(std::uint8_t{});
  }
}

template <typename T>
consteval PixelType pixel_type_of() {
  for (int i = 0; i < kPixelTypeCount; ++i) {
    const auto is_t = [](auto zero) { return std::is_same_v<const decltype(zero), const T>; };
    if (visit_type(static_cast<PixelType>(i), is_t)) return static_cast<PixelType>(i);
  }
  throw "not a pixel type";  // NOLINT: stops the compilation
}

/// The bytes in one value.
constexpr int size_of(PixelType type) {
  return visit_type(type, [](auto zero) { return static_cast<int>(sizeof zero); });
}

/// The type as which a filter reads an image: f16, bf16 and f64 become f32.
constexpr PixelType working_type(PixelType type) {
  const bool is_converted =
      type == PixelType::f16 || type == PixelType::bf16 || type == PixelType::f64;
  return is_converted ? PixelType::f32 : type;
}

/// "u8", "f32" and so on.
std::string_view name_of(PixelType type);

struct Shape {
  int width = 0;
  int height = 0;
  int channels = 1;
  int batch = 1;  ///< The number of images.

  friend constexpr bool operator==(Shape, Shape) = default;
};

/// The bytes from one value to the next along each axis: of any sign and any alignment.
struct Strides {
  std::ptrdiff_t channel = 0;
  std::ptrdiff_t pixel = 0;
  std::ptrdiff_t row = 0;
  std::ptrdiff_t image = 0;

  /// Interleaved channels, with rows `row` bytes apart, or adjacent if it is 0.
  static Strides interleaved(PixelType type, Shape shape, std::ptrdiff_t row = 0);
  /// One whole channel after another, without gaps.
  static Strides planar(PixelType type, Shape shape);

  friend constexpr bool operator==(Strides, Strides) = default;
};

/// A batch of images of one size. The view is the whole image: nothing outside it is read or
/// written.
template <typename Void>
struct BasicImageView {
  BasicAddress<Void> data;  ///< The first channel of the first image's top left pixel.
  PixelType type = PixelType::u8;
  Shape shape;
  Strides strides;

  BasicImageView() = default;
  BasicImageView(BasicAddress<Void> address, PixelType pixel_type, Shape extent, Strides steps)
      : data(address), type(pixel_type), shape(extent), strides(steps) {}

  /// Views interleaved pixels whose rows are `row_stride` bytes apart, or adjacent if it is 0.
  template <typename T>
    requires std::is_convertible_v<T*, Void*>
  BasicImageView(T* pixels, Shape extent, std::ptrdiff_t row_stride = 0, Device device = {})
      : data{pixels, 0, device},
        type(pixel_type_of<T>()),
        shape(extent),
        strides(Strides::interleaved(type, extent, row_stride)) {}

  operator BasicImageView<const void>() const
    requires(!std::is_const_v<Void>)
  {
    return {data, type, shape, strides};
  }

  [[nodiscard]] Device device() const { return data.device; }

  /// The same rectangle of every image.
  [[nodiscard]] BasicImageView crop(int x, int y, int width, int height) const;
  /// One image of the batch.
  [[nodiscard]] BasicImageView image(int index) const;
  /// One channel of every image.
  [[nodiscard]] BasicImageView channel(int index) const;

  /// The first value of a row. OpenCL memory has no pointers.
  template <typename T>
  [[nodiscard]] auto* row(int y, int image_index = 0) const {
    using Value = std::conditional_t<std::is_const_v<Void>, const T, T>;
    return (data + (y * strides.row + image_index * strides.image)).template as<Value>();
  }
};
using ImageView = BasicImageView<const void>;
using MutableImageView = BasicImageView<void>;

/// Owns a batch of uninitialised images, interleaved and without padding. Copies share the pixels.
class Image : public MutableImageView {
 public:
  Image() = default;
  Image(PixelType pixel_type, Shape extent, Device device = {});

 private:
  Buffer buffer_;
};

/// Copies pixels between any two layouts, within the context's device or between it and the host.
void copy(Context& context, const ImageView& from, const MutableImageView& to);

/// A finished copy of `image` on `device`.
Image copy_to(const ImageView& image, Device device);

}  // namespace keenpoint
