#include "pictures/libvips.h"

#include <algorithm>
#include <array>
#include <mutex>
#include <shared_mutex>
#include <stdexcept>
#include <string>
#include <utility>

namespace keenpoint::cli {
namespace {

using vips::VImage;

// In the order of PixelType.
constexpr std::array kFormats{VIPS_FORMAT_UCHAR, VIPS_FORMAT_USHORT, VIPS_FORMAT_SHORT,
                              VIPS_FORMAT_UINT,  VIPS_FORMAT_INT,    VIPS_FORMAT_FLOAT,
                              VIPS_FORMAT_DOUBLE};

void start_vips() {
  // Its warnings, mostly about metadata, do not name the file.
  g_log_set_handler(
      "VIPS", G_LOG_LEVEL_WARNING, [](const char*, GLogLevelFlags, const char*, void*) {}, nullptr);
  if (VIPS_INIT("keenpoint") != 0) throw std::runtime_error(vips_error_buffer());
  // Each image is seen once, and has a thread to itself.
  vips_cache_set_max(0);
  vips_concurrency_set(1);
}

}  // namespace

void with_vips(const std::function<void()>& work) {
  static std::once_flag started;
  std::call_once(started, start_vips);

  // All threads write their errors to one buffer. So work that fails is repeated with no other
  // running, to learn its own cause.
  static std::shared_mutex error_buffer;
  try {
    const std::shared_lock with_others(error_buffer);
    work();
  } catch (const vips::VError&) {
    const std::unique_lock alone(error_buffer);
    vips_error_clear();
    try {
      work();
    } catch (const vips::VError& error) {
      const std::string causes = error.what();
      throw std::runtime_error(causes.empty() ? "it is damaged"
                                              : causes.substr(0, causes.find('\n')));
    }
  }
}

VImage wrap(const ImageView& image) {
  const Shape shape = image.shape;
  const bool is_deep = image.type == PixelType::u16;
  const VipsInterpretation grey = is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  const VipsInterpretation colour = is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  return VImage::new_from_memory(const_cast<std::byte*>(image.row<std::byte>(0)),
                                 image.strides.image, shape.width, shape.height, shape.channels,
                                 kFormats[std::to_underlying(image.type)])
      .copy(VImage::option()->set("interpretation", shape.channels == 3 ? colour : grey));
}

Image render(const VImage& source) {
  const auto* format = std::ranges::find(kFormats, source.format());
  if (format == kFormats.end()) {
    throw std::runtime_error(std::string("its pixels are ") +
                             vips_enum_nick(VIPS_TYPE_BAND_FORMAT, source.format()));
  }
  Image image(static_cast<PixelType>(format - kFormats.begin()),
              {source.width(), source.height(), source.bands()});
  source.write(VImage::new_from_memory(image.data.base, image.strides.image, source.width(),
                                       source.height(), source.bands(), source.format()));
  return image;
}

}  // namespace keenpoint::cli
