// The chunks are written here because libpng compresses with zlib, which takes longer than Canny.

#include "pictures/bilevel_png.h"

#include <libdeflate.h>

#include <bit>
#include <cstdint>
#include <cstring>
#include <memory>
#include <new>
#include <string_view>

namespace keenpoint::cli {
namespace {

using namespace std::string_literals;

constexpr int kFastest = 1;
constexpr std::size_t kMostInAChunk = 1 << 20;

// The first pixel goes to the highest bit. Each pixel is masked to its own bit, and the product
// sums them in the top byte.
char pack(const std::uint8_t* pixels, int count) {
  static_assert(std::endian::native == std::endian::little);
  std::uint64_t word = 0;
  std::memcpy(&word, pixels, count);
  return static_cast<char>((word & 0x0102040810204080) * 0x0101010101010101 >> 56);
}

void pack_row(const std::uint8_t* pixels, int width, char* bits) {
  for (; width >= 8; width -= 8, pixels += 8) *bits++ = pack(pixels, 8);
  if (width > 0) *bits = pack(pixels, width);
}

// Each row starts with a 0, for no filter.
std::string rows_of(const ImageView& image) {
  const std::size_t row_bytes = 1 + (image.shape.width + 7) / 8;
  std::string rows(row_bytes * image.shape.height, '\0');
  for (int y = 0; y < image.shape.height; ++y) {
    pack_row(image.row<std::uint8_t>(y), image.shape.width, &rows[y * row_bytes + 1]);
  }
  return rows;
}

std::string compressed(std::string_view bytes) {
  const std::unique_ptr<libdeflate_compressor, decltype(&libdeflate_free_compressor)> compressor(
      libdeflate_alloc_compressor(kFastest), libdeflate_free_compressor);
  if (!compressor) throw std::bad_alloc();
  std::string out(libdeflate_zlib_compress_bound(compressor.get(), bytes.size()), '\0');
  out.resize(libdeflate_zlib_compress(compressor.get(), bytes.data(), bytes.size(), out.data(),
                                      out.size()));
  return out;
}

std::string big_endian(std::uint32_t number) {
  const auto byte = [&](int shift) { return static_cast<char>(number >> shift); };
  return {byte(24), byte(16), byte(8), byte(0)};
}

void append_chunk(std::string& file, const char* type, std::string_view data) {
  file += big_endian(data.size());
  const std::size_t start = file.size();
  file.append(type).append(data);
  file += big_endian(libdeflate_crc32(0, &file[start], file.size() - start));
}

}  // namespace

std::string encode_bilevel_png(const ImageView& image, const std::string& settings) {
  const std::string one_bit_of_grey = "\1\0\0\0\0"s;
  std::string file = "\x89PNG\r\n\x1A\n";
  append_chunk(file, "IHDR",
               big_endian(image.shape.width) + big_endian(image.shape.height) + one_bit_of_grey);
  append_chunk(file, "tEXt", "keenpoint\0"s + settings);
  const std::string data = compressed(rows_of(image));
  for (std::size_t start = 0; start < data.size(); start += kMostInAChunk) {
    append_chunk(file, "IDAT", std::string_view(data).substr(start, kMostInAChunk));
  }
  append_chunk(file, "IEND", "");
  return file;
}

}  // namespace keenpoint::cli
