#include "pictures/read.h"

#include <sys/stat.h>

#include <algorithm>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <memory>
#include <optional>
#include <stdexcept>
#include <string_view>
#include <system_error>

#include "file.h"
#include "pictures/jpeg_luma.h"
#include "pictures/libvips.h"
#include "text.h"

namespace keenpoint::cli {
namespace {

using vips::VImage;
using vips::VSource;

// A source that can be read more than once. libvips is not given the name, since it would read
// options out of brackets in it.
VSource open_source(const std::filesystem::path& path) {
  try {
    const File file = File::to_read(path);
    struct stat status{};
    fstat(file.descriptor(), &status);
    if (S_ISDIR(status.st_mode)) throw std::runtime_error("it is a folder");
    if (S_ISREG(status.st_mode) && status.st_size == 0) throw std::runtime_error("it is empty");
    VSource source(nullptr);
    with_vips([&] {
      source = VSource::new_from_descriptor(file.descriptor());
      const bool is_pipe = !S_ISREG(status.st_mode);
      if (is_pipe && vips_source_map(source.get_source(), nullptr) == nullptr) throw vips::VError();
    });
    return source;
  } catch (const std::system_error& error) {
    throw std::runtime_error(error.code().message());
  }
}

// libvips leaves BMP to ImageMagick, which decodes all of a file to learn its size.
std::optional<Shape> size_if_bmp(const VSource& source) {
  constexpr int kHeaderBytes = 26;
  constexpr int kOldestVersion = 12;  // Its sides have two bytes, and those of later ones four.
  const unsigned char* header = vips_source_sniff(source.get_source(), kHeaderBytes);
  if (header == nullptr || header[0] != 'B' || header[1] != 'M') return std::nullopt;
  const auto side_at = [&](int offset, auto side) {
    std::memcpy(&side, header + offset, sizeof side);
    // A negative height means that the top row comes first.
    return static_cast<int>(std::min<std::int64_t>(std::abs(std::int64_t{side}), INT_MAX));
  };
  if (header[14] == kOldestVersion) {
    return Shape{side_at(18, std::uint16_t{}), side_at(20, std::uint16_t{})};
  }
  return Shape{side_at(18, std::int32_t{}), side_at(22, std::int32_t{})};
}

VImage open_header(const VSource& source, const ReadOptions& options) {
  if (const auto size = size_if_bmp(source)) {
    check_size(*size, options);
    std::size_t length = 0;
    const void* bytes = vips_source_map(source.get_source(), &length);
    if (bytes == nullptr) throw vips::VError();
    return VImage::new_from_buffer(bytes, length, "");
  }
  VImage header = VImage::new_from_source(
      source, "",
      VImage::option()->set("fail_on", VIPS_FAIL_ON_ERROR)->set("access", VIPS_ACCESS_SEQUENTIAL));
  check_size({header.width(), header.height()}, options);
  return header;
}

bool has_luma(const VImage& header) {
  return header.get_typeof(VIPS_META_LOADER) != 0 &&
         std::string_view(header.get_string(VIPS_META_LOADER)).starts_with("jpegload") &&
         header.interpretation() != VIPS_INTERPRETATION_CMYK;
}

Image decode_luma(const VSource& source) {
  VipsSource* stream = source.get_source();
  const gint64 length = vips_source_length(stream);
  if (length < 0 || vips_source_rewind(stream) != 0) throw vips::VError();
  // Read and not mapped, since a mapped file that shrinks ends the program.
  const auto bytes = std::make_unique_for_overwrite<unsigned char[]>(length);
  gint64 filled = 0;
  while (const gint64 count = vips_source_read(stream, bytes.get() + filled, length - filled)) {
    if (count < 0) throw vips::VError();
    filled += count;
  }
  return decode_jpeg_luma({bytes.get(), static_cast<std::size_t>(filled)});
}

Image decode(VImage image) {
  const VipsInterpretation space = image.interpretation();
  if (space == VIPS_INTERPRETATION_CMYK || space == VIPS_INTERPRETATION_LAB ||
      space == VIPS_INTERPRETATION_LABQ || space == VIPS_INTERPRETATION_LABS) {
    image = image.colourspace(VIPS_INTERPRETATION_sRGB);
  }
  return render(image.extract_band(0, VImage::option()->set("n", image.bands() < 3 ? 1 : 3)));
}

Image turn(const Image& stored, int orientation) {
  if (orientation == 1) return stored;
  VImage tagged = wrap(stored).copy();
  tagged.set(VIPS_META_ORIENTATION, orientation);
  return render(tagged.autorot());
}

double focal_length_35mm(const VImage& header) {
  constexpr const char* kField = "exif-ifd2-FocalLengthIn35mmFilm";
  return header.get_typeof(kField) == 0 ? 0 : std::strtod(header.get_string(kField), nullptr);
}

}  // namespace

Picture read_picture(const std::filesystem::path& path, const ReadOptions& options) {
  const VSource source = open_source(path);
  Picture picture;
  with_vips([&] {
    const VImage header = open_header(source, options);
    const int orientation = options.upright ? vips_image_get_orientation(header.get_image()) : 1;
    const bool is_luma = options.planes != Planes::colour && has_luma(header);
    picture.pixels = turn(is_luma ? decode_luma(source) : decode(header), orientation);
    if (options.planes != Planes::luma) {
      picture.colour = is_luma ? turn(decode(header), orientation) : picture.pixels;
    }
    picture.focal_length_35mm = focal_length_35mm(header);
  });
  return picture;
}

Image read_mask(const std::filesystem::path& path, ReadOptions options) {
  try {
    options.planes = Planes::colour;
    const Image colour = read_picture(path, options).colour;
    Image mask;
    with_vips([&] { mask = render((wrap(colour) != 0).bandor()); });
    return mask;
  } catch (const std::exception& error) {
    throw std::runtime_error("cannot read the mask " + path.string() + ": " + cause_of(error));
  }
}

void check_size(Shape shape, const ReadOptions& options) {
  if (std::int64_t{shape.width} * shape.height <= options.max_pixels) return;
  throw std::runtime_error("the image is " + size_text(shape) + "; --max-pixels allows " +
                           std::to_string(options.max_pixels));
}

std::string size_text(Shape shape) {
  return std::to_string(shape.width) + "x" + std::to_string(shape.height);
}

}  // namespace keenpoint::cli
