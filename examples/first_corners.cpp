// The corners of a square, in one call.

#include <keenpoint/keenpoint.h>
#include <algorithm>
#include <cstdint>
#include <print>
#include <vector>

int main() {
  std::vector<std::uint8_t> pixels(4096);
  for (std::size_t y = 16; y < 48; ++y) std::fill_n(&pixels[y * 64 + 16], 32, 255);

  const keenpoint::ImageView image(pixels.data(), {.width = 64, .height = 64});
  const keenpoint::Keypoints points = keenpoint::fast(image, {.threshold = 20});
  for (const auto [x, y] : points.xy) std::println("{} {}", x, y);
}
