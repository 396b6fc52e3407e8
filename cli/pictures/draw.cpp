#include "pictures/draw.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>
#include <vector>

#include "pictures/libvips.h"

namespace keenpoint::cli {
namespace {

constexpr std::array<std::uint8_t, 3> kGreen{0, 255, 80};

// Large enough to see when the picture is fitted to a screen.
std::vector<std::pair<int, int>> ring_for(Shape shape) {
  const int radius = std::clamp(std::max(shape.width, shape.height) / 400, 3, 10);
  const double half_stroke = radius / 6.0;
  const int reach = radius + static_cast<int>(half_stroke);
  std::vector<std::pair<int, int>> offsets;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      if (std::abs(std::hypot(x, y) - radius) <= half_stroke) offsets.emplace_back(x, y);
    }
  }
  return offsets;
}

}  // namespace

Image draw_points(const ImageView& picture, const Keypoints& points) {
  Image canvas;
  with_vips([&] {
    const vips::VImage bytes =
        picture.type == PixelType::u8 ? wrap(picture) : wrap(picture).scale();
    canvas = render(bytes.bands() == 1 ? bytes.bandjoin(bytes).bandjoin(bytes) : bytes);
  });
  const auto ring = ring_for(canvas.shape);
  for (const Point point : points.xy) {
    for (const auto& [dx, dy] : ring) {
      const int x = static_cast<int>(std::lround(point.x)) + dx;
      const int y = static_cast<int>(std::lround(point.y)) + dy;
      if (x < 0 || y < 0 || x >= canvas.shape.width || y >= canvas.shape.height) continue;
      std::ranges::copy(kGreen, canvas.row<std::uint8_t>(y) + x * kGreen.size());
    }
  }
  return canvas;
}

}  // namespace keenpoint::cli
