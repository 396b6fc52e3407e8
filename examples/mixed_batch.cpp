// ORB on images of several sizes, as one batch. The argument names the device, such as cuda:0.

#include <keenpoint/keenpoint.h>
#include <algorithm>
#include <cstdint>
#include <print>
#include <vector>

namespace kp = keenpoint;

kp::Image with_square(int side) {
  kp::Image image(kp::PixelType::u8, {.width = side, .height = side});
  for (int y = 0; y < side; ++y) {
    std::fill_n(image.row<std::uint8_t>(y), side, 0);
    if (y >= 40 && y < side - 40) std::fill_n(image.row<std::uint8_t>(y) + 40, side - 80, 255);
  }
  return image;
}

int main(int argc, char** argv) {
  kp::Context context(kp::Device::parse(argc > 1 ? argv[1] : "cpu"));
  const std::vector images{with_square(100), with_square(200), with_square(300)};

  std::vector<kp::Keypoints> lists(images.size());
  kp::run_batch(context, images.size(),
                [&](kp::Context& on, std::size_t i) { kp::orb(on, images[i], lists[i]); });

  for (const kp::Keypoints& points : lists) std::println("{} points", points.size());
}
