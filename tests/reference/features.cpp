#include "reference/features.h"

#include <array>
#include <numbers>

#include "reference/selection.h"
#include "reference/stages.h"
#include "rules/orb_pattern.h"

namespace keenpoint::reference {
namespace {

using Level = Grid<std::int64_t>;

std::int64_t mirrored(const Level& level, int x, int y) {
  const auto fold = [](int index, int size) {
    const int period = std::max(2 * size - 2, 1);
    const int turn = std::abs(index) % period;
    return std::min(turn, period - turn);
  };
  return level.at(fold(x, level.width), fold(y, level.height));
}

std::int64_t blurred(const Level& level, int x, int y) {
  constexpr std::array kDown{9, 17, 24, 28, 24, 17, 9};
  const auto column = [&](int dx) {
    std::int64_t sum = 0;
    for (int i = 0; i < 7; ++i) sum += kDown[i] * mirrored(level, x + dx, y + i - 3);
    return sum;
  };
  const auto pair = [&](int dx, int weight) { return (column(-dx) + column(dx)) * weight / 32768; };
  return (column(0) * 7082 / 32768 + pair(1, 6249) + pair(2, 4295) + pair(3, 2299) + 66) / 128;
}

double between_pixels(const Grid<float>& image, double x, double y) {
  double sum = 0;
  for (const double row : {std::floor(y), std::floor(y) + 1}) {
    for (const double column : {std::floor(x), std::floor(x) + 1}) {
      sum += (1 - std::abs(x - column)) * (1 - std::abs(y - row)) *
             image.at(std::clamp(static_cast<int>(column), 0, image.width - 1),
                      std::clamp(static_cast<int>(row), 0, image.height - 1));
    }
  }
  return sum;
}

}  // namespace

Keypoints orb_points(const Grey& image, const OrbOptions& options, const Surroundings& around) {
  Selection selection = options.selection;
  selection.max_points = selection.max_points.value_or(1000);
  selection.border = std::max(selection.border.value_or(31), 19);
  const auto levels =
      pyramid(widened(image), options.levels, options.scale, 2 * *selection.border + 1);
  Detector detector{.levels = {}, .find = {}, .scale = options.scale, .gives_levels = true};
  for (const Level& level : levels) detector.levels.push_back(level.shape());
  detector.find = [&](int level, std::optional<double> fallback, const Grey& /*allowed*/) {
    const Grid<float> response =
        Stages<std::int64_t>::corner_response(levels[level], {.block = 7}, 255);
    const FastOptions plain{.threshold = fallback.value_or(options.threshold),
                            .ties = options.ties};
    std::vector<Candidate> corners;
    for (const Point point : Detectors<std::int64_t>::fast(levels[level], plain, {}).xy) {
      const auto x = static_cast<int>(point.x);
      const auto y = static_cast<int>(point.y);
      corners.push_back({x, y, response.at(x, y)});
    }
    return corners;
  };
  return select(detector, selection, around);
}

double orb_angle(const Level& level, int x, int y) {
  constexpr std::array kHalfWidths{15, 15, 15, 15, 14, 14, 14, 13, 13, 12, 11, 10, 9, 8, 6, 3};
  double along_x = 0;
  double along_y = 0;
  for (int v = -15; v <= 15; ++v) {
    for (int u = -kHalfWidths[std::abs(v)]; u <= kHalfWidths[std::abs(v)]; ++u) {
      along_x += static_cast<double>(u * mirrored(level, x + u, y + v));
      along_y += static_cast<double>(v * mirrored(level, x + u, y + v));
    }
  }
  return std::fmod(std::atan2(along_y, along_x) * 180 / std::numbers::pi + 360, 360);
}

std::string orb_bits(const Level& level, int x, int y, double angle) {
  const double cosine = std::cos(angle * std::numbers::pi / 180);
  const double sine = std::sin(angle * std::numbers::pi / 180);
  std::string bits;
  for (const rules::OrbPair pair : rules::kOrbPattern) {
    bool is_sure = true;
    const auto nearest = [&](double value) {
      is_sure = is_sure && std::abs(value - std::nearbyint(value)) < 0.49999;
      return static_cast<int>(std::nearbyint(value));
    };
    const auto sample = [&](double u, double v) {
      return blurred(level, x + nearest(u * cosine - v * sine), y + nearest(u * sine + v * cosine));
    };
    const bool is_darker = sample(pair.u1, pair.v1) < sample(pair.u2, pair.v2);
    bits += is_sure ? (is_darker ? '1' : '0') : '?';
  }
  return bits;
}

std::optional<Point> refine(const Grid<float>& image, Point start, int radius) {
  const auto is_inside = [&](double x, double y) {
    return x >= 0 && y >= 0 && x < image.width && y < image.height;
  };
  double x = start.x;
  double y = start.y;
  for (int step = 0; is_inside(x, y); ++step) {
    if (step == 20) return std::nullopt;
    double xx = 0;
    double xy = 0;
    double yy = 0;
    double pull_x = 0;
    double pull_y = 0;
    for (int v = -radius; v <= radius; ++v) {
      for (int u = -radius; u <= radius; ++u) {
        const double weight = std::exp(-1.0 * (u * u + v * v) / (radius * radius));
        const double gx =
            between_pixels(image, x + u + 1, y + v) - between_pixels(image, x + u - 1, y + v);
        const double gy =
            between_pixels(image, x + u, y + v + 1) - between_pixels(image, x + u, y + v - 1);
        xx += weight * gx * gx;
        xy += weight * gx * gy;
        yy += weight * gy * gy;
        pull_x += weight * gx * (gx * u + gy * v);
        pull_y += weight * gy * (gx * u + gy * v);
      }
    }
    const double dx = (yy * pull_x - xy * pull_y) / (xx * yy - xy * xy);
    const double dy = (xx * pull_y - xy * pull_x) / (xx * yy - xy * xy);
    if (!is_inside(x + dx, y + dy)) break;
    x = static_cast<float>(x + dx);
    y = static_cast<float>(y + dy);
    if (std::hypot(dx, dy) <= 0.01) break;
  }
  const bool is_near = std::abs(x - start.x) <= radius && std::abs(y - start.y) <= radius;
  return is_near ? Point{static_cast<float>(x), static_cast<float>(y)} : start;
}

}  // namespace keenpoint::reference
