#include "pictures/draw.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>
#include <utility>
#include <vector>

#include "pictures/libvips.h"

namespace keenpoint::cli {
namespace {

constexpr std::array<std::uint8_t, 3> kGreen{0, 255, 80};

// Enough for ORB's usual pyramid, and a bound on the work for any other.
constexpr double kMostGrowth = 8;

using Offsets = std::vector<std::pair<int, int>>;

Offsets ring_of(double radius, double half_stroke) {
  const int reach = static_cast<int>(radius + half_stroke);
  Offsets offsets;
  for (int y = -reach; y <= reach; ++y) {
    for (int x = -reach; x <= reach; ++x) {
      if (std::abs(std::hypot(x, y) - radius) <= half_stroke) offsets.emplace_back(x, y);
    }
  }
  return offsets;
}

void paint(const Image& canvas, double at_x, double at_y) {
  const double x = std::round(at_x);
  const double y = std::round(at_y);
  if (x < 0 || y < 0 || x >= canvas.shape.width || y >= canvas.shape.height) return;
  std::ranges::copy(kGreen, canvas.row<std::uint8_t>(static_cast<int>(y)) +
                                static_cast<std::size_t>(x) * kGreen.size());
}

}  // namespace

Image draw_points(const ImageView& picture, const Features& features) {
  Image canvas;
  with_vips([&] {
    const vips::VImage bytes =
        picture.type == PixelType::u8 ? wrap(picture) : wrap(picture).scale();
    canvas = render(bytes.bands() == 1 ? bytes.bandjoin(bytes).bandjoin(bytes) : bytes);
  });
  // Large enough to see when the picture is fitted to a screen.
  const int least = std::clamp(std::max(canvas.shape.width, canvas.shape.height) / 400, 3, 10);
  std::map<double, Offsets> rings;
  const Keypoints& points = features.points;
  for (std::size_t i = 0; i < points.size(); ++i) {
    const double x = std::round(points.xy[i].x);
    const double y = std::round(points.xy[i].y);
    const double radius = least * std::min(features.growth(i), kMostGrowth);
    Offsets& ring = rings[radius];
    if (ring.empty()) ring = ring_of(radius, least / 6.0);
    for (const auto& [dx, dy] : ring) paint(canvas, x + dx, y + dy);
    if (points.angle.empty()) continue;
    const double angle = features.radians(i);
    for (int step = 0; step < radius; ++step) {
      paint(canvas, x + step * std::cos(angle), y + step * std::sin(angle));
    }
  }
  return canvas;
}

}  // namespace keenpoint::cli
