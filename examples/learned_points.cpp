// Prints the best SuperPoint keypoint of a made-up picture. The argument is a safetensors file.

#include <cstdint>
#include <print>
#include <vector>

#include <keenpoint/keenpoint.h>

int main(int argc, char** argv) {
  if (argc != 2) {
    std::println(stderr, "usage: learned_points WEIGHTS");
    return 2;
  }
  std::vector<std::uint8_t> pixels(64 * 64, 30);
  for (int y = 20; y < 64; ++y) {
    for (int x = 40; x < 64; ++x) pixels[y * 64 + x] = 220;
  }
  const keenpoint::ImageView image(pixels.data(), {.width = 64, .height = 64});

  const keenpoint::SuperPoint weights(argv[1]);
  const keenpoint::Keypoints points =
      keenpoint::superpoint(weights, image, {.selection = {.max_points = 1}});

  for (const auto [x, y] : points.xy) std::println("{} {}", x, y);
  std::println("{} descriptor values", points.descriptors.size());
}
