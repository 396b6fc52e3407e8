#include "pictures/bilevel_png.h"

#include <png.h>

#include <bit>
#include <csetjmp>
#include <cstdint>
#include <cstring>
#include <new>
#include <vector>

#include "keenpoint/limits.h"

namespace keenpoint::cli {
namespace {

// The first pixel goes to the highest bit. Each pixel is masked to its own bit, and the product
// sums them in the top byte.
png_byte pack(const std::uint8_t* pixels, int count) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, pixels, count);
  return (word & 0x0102040810204080) * 0x0101010101010101 >> 56;
}

void pack_row(const std::uint8_t* pixels, int width, png_byte* bits) {
  for (; width >= 8; width -= 8, pixels += 8) *bits++ = pack(pixels, 8);
  if (width > 0) *bits = pack(pixels, width);
}

struct Encoder {
  Encoder() = default;
  Encoder(const Encoder&) = delete;
  Encoder& operator=(const Encoder&) = delete;
  ~Encoder() { png_destroy_write_struct(&png, &info); }

  static void append(png_structp png, png_bytep piece, std::size_t size) {
    static_cast<std::string*>(png_get_io_ptr(png))->append(reinterpret_cast<char*>(piece), size);
  }

  bool encode(const ImageView& image, const std::string& settings) {
    if (info == nullptr) return false;
    if (setjmp(png_jmpbuf(png)) != 0) return false;
    png_set_write_fn(png, &bytes, append, [](png_structp) {});
    png_set_user_limits(png, kMaxSide, kMaxSide);
    png_set_IHDR(png, info, image.shape.width, image.shape.height, 1, PNG_COLOR_TYPE_GRAY,
                 PNG_INTERLACE_NONE, PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    png_text comment{};
    comment.compression = PNG_TEXT_COMPRESSION_NONE;
    comment.key = const_cast<char*>("keenpoint");
    comment.text = const_cast<char*>(settings.c_str());
    png_set_text(png, info, &comment, 1);
    png_set_compression_level(png, 1);
    png_write_info(png, info);
    row.resize((image.shape.width + 7) / 8);
    for (int y = 0; y < image.shape.height; ++y) {
      pack_row(image.row<std::uint8_t>(y), image.shape.width, row.data());
      png_write_row(png, row.data());
    }
    png_write_end(png, nullptr);
    return true;
  }

  png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
  png_infop info = png_create_info_struct(png);
  std::vector<png_byte> row;
  std::string bytes;
};

}  // namespace

std::string encode_bilevel_png(const ImageView& image, const std::string& settings) {
  Encoder encoder;
  // It writes to memory, so nothing else can go wrong.
  if (!encoder.encode(image, settings)) throw std::bad_alloc();
  return std::move(encoder.bytes);
}

}  // namespace keenpoint::cli
