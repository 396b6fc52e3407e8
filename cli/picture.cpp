#include "picture.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <stdexcept>
#include <vips/vips8>

namespace keenpoint::cli {
namespace {

using vips::VImage;

// In the order of PixelType.
constexpr std::array kFormats{VIPS_FORMAT_UCHAR, VIPS_FORMAT_USHORT, VIPS_FORMAT_SHORT,
                              VIPS_FORMAT_UINT,  VIPS_FORMAT_INT,    VIPS_FORMAT_FLOAT,
                              VIPS_FORMAT_DOUBLE};

// Runs `work`, and words any failure as "cannot <action>: <cause>".
template <typename Work>
auto with_vips(const std::string& action, const Work& work) {
  static const int failed = VIPS_INIT("keenpoint");
  try {
    if (failed != 0) throw vips::VError();
    return work();
  } catch (const std::bad_alloc&) {
    throw;
  } catch (const std::exception& error) {
    std::string cause = error.what();
    cause.erase(cause.find_last_not_of('\n') + 1);
    std::ranges::replace(cause, '\n', ' ');
    throw std::runtime_error("cannot " + action + ": " + cause);
  }
}

std::size_t bytes_of(const ImageView& image) { return image.strides.image; }

// The image has no gaps, and outlives the result.
VImage wrap(const ImageView& image) {
  const Shape shape = image.shape;
  const bool is_deep = image.type == PixelType::u16;
  const VipsInterpretation grey = is_deep ? VIPS_INTERPRETATION_GREY16 : VIPS_INTERPRETATION_B_W;
  const VipsInterpretation colour = is_deep ? VIPS_INTERPRETATION_RGB16 : VIPS_INTERPRETATION_sRGB;
  return VImage::new_from_memory(const_cast<std::byte*>(image.row<std::byte>(0)), bytes_of(image),
                                 shape.width, shape.height, shape.channels,
                                 kFormats[static_cast<int>(image.type)])
      .copy(VImage::option()->set("interpretation", shape.channels == 3 ? colour : grey));
}

// The size is checked against the limits before any pixel is decoded.
Image render(const VImage& source) {
  const auto* format = std::ranges::find(kFormats, source.format());
  if (format == kFormats.end()) {
    throw std::runtime_error(std::string("its pixels are ") +
                             vips_enum_nick(VIPS_TYPE_BAND_FORMAT, source.format()));
  }
  Image image(static_cast<PixelType>(format - kFormats.begin()),
              {source.width(), source.height(), source.bands()});
  source.write(VImage::new_from_memory(image.data.base, bytes_of(image), source.width(),
                                       source.height(), source.bands(), source.format()));
  return image;
}

VImage open_picture(const std::filesystem::path& path) {
  if (std::filesystem::is_directory(path)) throw std::runtime_error("it is a folder");
  // Through a source, since libvips would read options out of brackets in a file's name.
  VImage image = VImage::new_from_source(vips::VSource::new_from_file(path.c_str()), "",
                                         VImage::option()->set("fail_on", VIPS_FAIL_ON_TRUNCATED))
                     .autorot();
  const VipsInterpretation space = image.interpretation();
  if (space == VIPS_INTERPRETATION_CMYK || space == VIPS_INTERPRETATION_LAB ||
      space == VIPS_INTERPRETATION_LABQ || space == VIPS_INTERPRETATION_LABS) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  return image.extract_band(0, VImage::option()->set("n", image.bands() < 3 ? 1 : 3));
}

void check_format_holds(const ImageView& image, const std::string& ending) {
  const bool is_deep_grey = image.type == PixelType::u16;
  if (image.type == PixelType::u8 || ending == ".tif" || ending == ".tiff" ||
      (is_deep_grey && ending == ".png")) {
    return;
  }
  throw std::runtime_error("the result is " + std::string(name_of(image.type)) +
                           "; allowed: a name that ends in " +
                           (is_deep_grey ? ".png or .tif" : ".tif"));
}

}  // namespace

Image read_picture(const std::filesystem::path& path) {
  return with_vips("read " + path.string(), [&] { return render(open_picture(path)); });
}

Image read_mask(const std::filesystem::path& path) {
  return with_vips("read " + path.string(),
                   [&] { return render((open_picture(path) != 0).bandor()); });
}

Image to_8_bits(const ImageView& picture) {
  return with_vips("reduce the picture", [&] { return render(wrap(picture).msb()); });
}

std::string encode(const ImageView& image, const std::filesystem::path& path) {
  return with_vips("write " + path.string(), [&] {
    std::string ending = path.extension();
    std::ranges::transform(ending, ending.begin(), g_ascii_tolower);
    if (ending.empty())
      throw std::runtime_error("it has no ending, such as .png, to name a format");
    check_format_holds(image, ending);
    const vips::VTarget target = vips::VTarget::new_to_memory();
    wrap(image).write_to_target(ending.c_str(), target);
    const VipsArea* bytes = VIPS_AREA(target.get_target()->blob);
    return std::string(static_cast<const char*>(bytes->data), bytes->length);
  });
}

Image draw_points(const ImageView& picture, const Keypoints& points) {
  const Shape shape{picture.shape.width, picture.shape.height};
  const Image dots(PixelType::u8, shape);
  std::fill_n(dots.row<std::uint8_t>(0), bytes_of(dots), 0);
  for (const Point point : points.xy) {
    dots.row<std::uint8_t>(static_cast<int>(point.y))[static_cast<int>(point.x)] = 255;
  }

  return with_vips("draw the points", [&] {
    // Large enough to see when the picture is fitted to a screen.
    const int radius = std::clamp(std::max(shape.width, shape.height) / 400, 3, 10);
    const double half_stroke = radius / 6.0;
    const int reach = radius + static_cast<int>(half_stroke);
    std::vector<double> ring;
    for (int y = -reach; y <= reach; ++y) {
      for (int x = -reach; x <= reach; ++x) {
        // To a dilation 255 is set and 128 does not matter.
        ring.push_back(std::abs(std::hypot(x, y) - radius) <= half_stroke ? 255 : 128);
      }
    }
    const int side = 2 * reach + 1;
    const VImage rings = wrap(dots)
                             .embed(reach, reach, shape.width + side, shape.height + side)
                             .morph(VImage::new_matrix(side, side, ring.data(), side * side),
                                    VIPS_OPERATION_MORPHOLOGY_DILATE)
                             .crop(reach, reach, shape.width, shape.height);
    const VImage colour = wrap(picture).colourspace(VIPS_INTERPRETATION_sRGB);
    return render(rings.ifthenelse(std::vector<double>{0, 255, 80}, colour));
  });
}

}  // namespace keenpoint::cli
