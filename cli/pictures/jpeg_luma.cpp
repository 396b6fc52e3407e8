#include "pictures/jpeg_luma.h"

#include <array>
#include <csetjmp>
#include <cstdio>
#include <stdexcept>

// In this order, and after <cstdio>.
#include <jpeglib.h>

#include <jerror.h>

namespace keenpoint::cli {
namespace {

struct Decoder {
  Decoder() {
    state.err = jpeg_std_error(&errors);
    state.client_data = this;
    errors.error_exit = fail;
    errors.emit_message = fail_if_pixels_are_lost;
  }
  Decoder(const Decoder&) = delete;
  Decoder& operator=(const Decoder&) = delete;
  ~Decoder() { jpeg_destroy_decompress(&state); }

  [[noreturn]] static void fail(j_common_ptr common) {
    auto& self = *static_cast<Decoder*>(common->client_data);
    self.errors.format_message(common, self.cause.data());
    std::longjmp(self.on_failure, 1);
  }

  // libjpeg would fill them with grey. Its other warnings are of quirks that many cameras have.
  static void fail_if_pixels_are_lost(j_common_ptr common, int /*level*/) {
    const int code = common->err->msg_code;
    if (code == JWRN_JPEG_EOF || code == JWRN_HIT_MARKER || code == JWRN_HUFF_BAD_CODE ||
        code == JWRN_MUST_RESYNC) {
      fail(common);
    }
  }

  bool decode(std::span<const unsigned char> bytes) {
    if (setjmp(on_failure) != 0) return false;
    jpeg_create_decompress(&state);
    jpeg_mem_src(&state, bytes.data(), bytes.size());
    jpeg_read_header(&state, TRUE);
    state.out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(&state);
    luma = Image(PixelType::u8,
                 {static_cast<int>(state.output_width), static_cast<int>(state.output_height)});
    while (state.output_scanline < state.output_height) {
      JSAMPROW row = luma.row<JSAMPLE>(static_cast<int>(state.output_scanline));
      jpeg_read_scanlines(&state, &row, 1);
    }
    return true;
  }

  jpeg_decompress_struct state{};
  jpeg_error_mgr errors{};
  std::jmp_buf on_failure{};
  std::array<char, JMSG_LENGTH_MAX> cause{};
  Image luma;
};

}  // namespace

Image decode_jpeg_luma(std::span<const unsigned char> bytes) {
  Decoder decoder;
  if (!decoder.decode(bytes)) throw std::runtime_error(decoder.cause.data());
  return decoder.luma;
}

}  // namespace keenpoint::cli
